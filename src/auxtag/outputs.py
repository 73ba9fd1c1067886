"""The one rule for what a command may replace, and the one way to write where a user says.

A command writes where there is nothing, or only its own earlier output. It claims the place
before its work, so that a refusal costs no time.
"""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import TextIO

from auxtag.exceptions import AuxtagError
from auxtag.records import draft_prefix, naming, write_atomically


def claim_file(
    path: Path, *, is_own: Callable[[Path], bool], overwrite: bool | None = None
) -> None:
    """Refuse to replace what is not the command's own. `overwrite` is its flag, if it has one."""
    if _is_stream(path):
        return
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not a plain file"
        raise AuxtagError(f"{path}: is {kind}; give the name of a file")
    if path.exists() and path.stat().st_size and not (overwrite or is_own(path)):
        remedy = "move it away" if overwrite is None else "--overwrite"
        raise AuxtagError(f"{path}: holds something else; give another --out, or {remedy}")


def holds(path: Path, content: bytes) -> bool:
    return path.stat().st_size == len(content) and path.read_bytes() == content


def write_file(path: Path, content: bytes) -> None:
    """To a place that was claimed. A symbolic link stays one, and a pipe or a device is fed."""
    if _is_stream(path):
        with naming(path), path.open("ab") as stream:
            stream.write(content)
        return
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    with suppress(OSError):
        for draft in target.parent.glob(f"{draft_prefix(target)}*.tmp"):
            draft.unlink()
    write_atomically(target, content)


def _is_stream(path: Path) -> bool:
    """`/dev/stdout` is one even where the shell has made it a file."""
    is_descriptor = path == Path("/dev/stdout") or path.parent == Path("/dev/fd")
    return is_descriptor or path.is_fifo() or path.is_char_device()


class _Output(io.TextIOWrapper):
    def write(self, text: str) -> int:
        with naming("standard output"):
            return super().write(text)

    def flush(self) -> None:
        with naming("standard output"):
            super().flush()

    def close(self) -> None:
        with naming("standard output"):
            super().close()


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """Within it, all that is printed arrives, or else an error says why not.

    Python's own stream drops the rest of a short write under `PYTHONUNBUFFERED`.
    """
    given = sys.stdout
    if given is not sys.__stdout__ or not isinstance(given, io.TextIOWrapper):
        yield given
        return
    given.flush()
    output = _Output(
        open(given.fileno(), "wb", closefd=False),  # noqa: SIM115
        encoding=given.encoding,
        errors=given.errors,
        newline="",  # A tagged file keeps its own line ends.
        line_buffering=given.line_buffering or given.write_through,
    )
    with output, redirect_stdout(output):
        yield output
