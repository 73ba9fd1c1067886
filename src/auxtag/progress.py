"""Progress with time left: a bar in a terminal or notebook, and log lines anywhere."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from auxtag.durations import spelt

logger = logging.getLogger(__name__)


class Meter:
    def __init__(self, bar: Progress, description: str) -> None:
        self._bar, self._task = bar, bar.add_task(description, total=1, left="")
        self._start, self._left = time.monotonic(), ""

    def advance_to(self, fraction: float) -> None:
        if fraction:
            seconds = (time.monotonic() - self._start) * (1 - fraction) / fraction
            self._left = f"{spelt(seconds)} left"
        self._bar.update(self._task, completed=fraction, left=self._left)

    def note(self, message: str) -> None:
        logger.info("%s; %s", message, self._left)


@contextmanager
def metering(description: str) -> Iterator[Meter]:
    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}"),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
        disable=not (console.is_terminal or console.is_jupyter),
    ) as bar:
        yield Meter(bar, description)
