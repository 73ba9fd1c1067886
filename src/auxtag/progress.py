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
    """The progress of one piece of work, with an estimate of the time left.

    Its clock starts at the first `advance_to`, so earlier work does not count as its pace.
    """

    def __init__(self, bar: Progress, description: str, *, note_seconds: float) -> None:
        self._bar = bar
        self._task = bar.add_task(description, total=1, left="")
        self._description = description
        self._note_seconds = note_seconds
        self._start: tuple[float, float] | None = None
        self._noted = time.monotonic()
        self._left = ""

    def advance_to(self, fraction: float) -> None:
        """Show that this share of the work, from 0 to 1, is done."""
        now = time.monotonic()
        if self._start is None:
            self._start = (now, fraction)
        began, first = self._start
        if fraction > first:
            seconds_left = (now - began) * (1 - fraction) / (fraction - first)
            self._left = f"{spelt(seconds_left)} left"
        self._bar.update(self._task, completed=fraction, left=self._left)
        is_note_due = now - self._noted >= self._note_seconds
        if self._bar.disable and is_note_due and first < fraction < 1:
            self.note(f"{self._description}: {fraction:.0%}")

    def note(self, message: str) -> None:
        """Log a message, followed by the time left if that is known."""
        self._noted = time.monotonic()
        logger.info("%s", f"{message}; {self._left}" if self._left else message)

    def close(self) -> None:
        """Take this meter's bar off the display."""
        self._bar.remove_task(self._task)


@contextmanager
def metering(description: str, *, note_seconds: float = math.inf) -> Iterator[Meter]:
    """Show a meter for the length of a block. Meters can be nested.

    Args:
        description: What the meter calls the work.
        note_seconds: The time between log lines, where no bar can be shown.
    """
    outer = _shown.get()
    with nullcontext(outer) if outer else _new_bar() as bar:
        meter = Meter(bar, description, note_seconds=note_seconds)
        token = _shown.set(bar)
        try:
            yield meter
        finally:
            _shown.reset(token)
            meter.close()


def _new_bar() -> Progress:
    console = Console(stderr=True)
    # A worker's bar would draw over that of its study.
    is_worker = multiprocessing.parent_process() is not None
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
