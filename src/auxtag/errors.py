"""The one exception that auxtag raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager


class AuxtagError(Exception):
    """A mistake in the user's files or settings; the message gives place, cause and remedy."""


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the import of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise AuxtagError(
            f"{purpose} needs {error.name}, which is not installed; run "
            f'python -m pip install "auxtag[{extra}]"'
        ) from None
