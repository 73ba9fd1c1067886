"""Progress with time left: a bar in a terminal or notebook, and log lines anywhere."""

import logging
import math
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from auxtag.durations import spelt

logger = logging.getLogger(__name__)

_shown: ContextVar[Progress | None] = ContextVar("shown", default=None)


class Meter:
    """Its clock starts at the first `advance_to`, so earlier work does not count as its pace."""

    def __init__(self, bar: Progress, description: str, *, note_seconds: float) -> None:
        self._bar, self._task = bar, bar.add_task(description, total=1, left="")
        self._description, self._note_seconds = description, note_seconds
        self._start: tuple[float, float] | None = None
        self._noted, self._left = time.monotonic(), ""

    def advance_to(self, fraction: float) -> None:
        now = time.monotonic()
        began, first = self._start = self._start or (now, fraction)
        if fraction > first:
            self._left = f"{spelt((now - began) * (1 - fraction) / (fraction - first))} left"
        self._bar.update(self._task, completed=fraction, left=self._left)
        if self._bar.disable and now - self._noted >= self._note_seconds and first < fraction < 1:
            self.note(f"{self._description}: {fraction:.0%}")

    def note(self, message: str) -> None:
        self._noted = time.monotonic()
        logger.info("%s", f"{message}; {self._left}" if self._left else message)

    def close(self) -> None:
        self._bar.remove_task(self._task)


@contextmanager
def metering(description: str, *, note_seconds: float = math.inf) -> Iterator[Meter]:
    """Where no bar can be shown, it logs a line every `note_seconds`. Meters can be nested."""
    outer = _shown.get()
    with nullcontext(outer) if outer else _new_bar() as bar:
        meter, token = Meter(bar, description, note_seconds=note_seconds), _shown.set(bar)
        try:
            yield meter
        finally:
            _shown.reset(token)
            meter.close()


def _new_bar() -> Progress:
    console = Console(stderr=True)
    is_worker = multiprocessing.parent_process() is not None  # which would draw over its study's
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}"),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
        disable=is_worker or not (console.is_terminal or console.is_jupyter),
    )
