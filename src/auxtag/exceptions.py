"""Common reasons for an `AuxtagError`."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from auxtag.runtime.errors import AuxtagError as AuxtagError
from auxtag.runtime.errors import half_character


class Unsuited(AuxtagError):
    """A task cannot go with an encoder or another task. A study's other systems are sound."""


def check_names(names: Iterable[str], known: Iterable[str], what: str) -> None:
    """Refuse a name that is not known, and suggest the nearest one.

    Args:
        names: The names that the user gave.
        known: The names that exist.
        what: What the message calls such a thing, such as `setting`.
    """
    known = sorted(known)
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name.lower(), known, n=1)
            remedy = f"did you mean {near[0]}?" if near else f"give {', '.join(known)}"
            raise AuxtagError(f"no {what} is called {name!r}; {remedy}")


@contextmanager
def needing_whole_characters() -> Iterator[None]:
    """Turn a failure to write the user's text as UTF-8 into an error that shows the place."""
    try:
        yield
    except UnicodeEncodeError as error:
        before = error.object[: error.start][-30:]
        raise half_character(error.object[error.start], f"after {before!r}: ") from None


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into an error that says what to install.

    Args:
        extra: The extra of auxtag that brings the dependency, such as `cluster`.
        purpose: What the message says needs it, such as `--scheduler`.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        raise AuxtagError(
            f"{purpose} needs {error.name}, which is not installed; run "
            f'python -m pip install "auxtag[{extra}]"'
        ) from None
