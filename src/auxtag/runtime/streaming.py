"""Working through a long text a chunk at a time."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

logger = logging.getLogger(__name__)

T = TypeVar("T")
U = TypeVar("U")

# In a long chunk, many sentences have the same length; a short first one gives output at once.
FIRST_CHUNK, LARGEST_CHUNK = 2048, 20_000
SECONDS_BETWEEN_NOTES = 5.0


def chunks(
    items: Iterable[T],
    size: Callable[[T], int],
    *,
    first: int = FIRST_CHUNK,
    largest: int = LARGEST_CHUNK,
) -> Iterator[list[T]]:
    """Divide items into runs whose total size grows from `first` to `largest`."""
    chunk: list[T] = []
    total = 0
    limit = first
    for item in items:
        chunk.append(item)
        total += size(item)
        if total >= limit:
            yield chunk
            chunk = []
            total = 0
            limit = min(8 * limit, largest)
    if chunk:
        yield chunk


def with_progress(items: Iterable[T], what: str) -> Iterator[T]:
    """Pass items on, and log every few seconds how many of `what` have been taken."""
    noted = time.monotonic()
    for count, item in enumerate(items, 1):
        yield item
        if time.monotonic() - noted >= SECONDS_BETWEEN_NOTES:
            noted = time.monotonic()
            logger.info("%s %s so far", f"{count:,}", what)


def in_order(work: Callable[[T], U], items: Iterable[T], *, jobs: int) -> Iterator[U]:
    """Map `work` over items on `jobs` threads, and read no further ahead than keeps them busy."""
    if jobs == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(jobs) as pool:
        pending: deque[Future[U]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            while pending and (len(pending) > jobs or pending[0].done()):
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
