"""The one rule for what a command may replace, and the one way to write where a user says.

A command writes where there is nothing, or only its own earlier output. It claims the place
before its work, so that a refusal costs no time.
"""

import hashlib
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count, filterfalse
from pathlib import Path
from typing import TextIO

from auxtag.exceptions import AuxtagError
from auxtag.migrations import INHERITED_DRAFT, open_record
from auxtag.records import DRAFT, draft_prefix, fingerprint, naming, write_atomically

_LOCK = ".auxtag.lock"
_CLUTTER = re.compile(
    r"\.(git|gitignore|gitattributes|gitkeep|keep|ipynb_checkpoints|DS_Store|_.+|nfs\w+|lock)"
)
"""What git, Jupyter, file systems and locks put in a folder that counts as empty."""


def claim_file(
    path: Path,
    *,
    is_own: Callable[[Path], bool],
    overwrite: bool = False,
    refusal: str = "holds something else; give another --out, or --overwrite",
) -> None:
    """Refuse to replace what is not the command's own. An empty file holds nothing to lose.

    Args:
        path: Where the command is to write.
        is_own: Tells whether a file that is already there is the command's earlier output.
        overwrite: Whether any plain file may be replaced.
        refusal: What the error says after the path.
    """
    if _is_stream(path):
        return
    _check_parents(path)
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not a plain file"
        raise AuxtagError(f"{path}: is {kind}; give the name of a file")
    if path.exists() and path.stat().st_size and not (overwrite or is_own(path)):
        raise AuxtagError(f"{path}: {refusal}")


def holds(path: Path, content: bytes) -> bool:
    """Tell whether a file has exactly this content."""
    return path.stat().st_size == len(content) and path.read_bytes() == content


def has_receipt(path: Path) -> bool:
    """Tell whether the file is just as `write_file` left it, when that wrote a receipt."""
    receipt = _receipt(_target(path))
    if not receipt.is_file():
        return False
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return holds(receipt, digest.encode())


def write_file(path: Path, content: bytes, *, receipt: bool = False) -> None:
    """Write one claimed file, as `write_many` does.

    A `receipt` is a hidden checksum beside a file whose format has no room for a stamp.
    """
    write_many({path: content})
    if receipt and not _is_stream(path):
        write_atomically(_receipt(_target(path)), hashlib.sha256(content).hexdigest().encode())


def write_many(contents: Mapping[Path, bytes]) -> None:
    """Write claimed files. A symbolic link stays one, and a pipe or a device is fed."""
    targets = {path: _target(path) for path in contents if not _is_stream(path)}
    prefixes = tuple(map(draft_prefix, targets.values()))
    for folder in {target.parent for target in targets.values()}:
        remove_drafts(path for path in folder.glob(".*.tmp") if path.name.startswith(prefixes))
    for path, content in contents.items():
        if path in targets:
            write_atomically(targets[path], content)
        else:
            with naming(path), path.open("ab") as stream:
                stream.write(content)


def set_aside(path: Path) -> Path:
    """Rename a folder of unknown ownership to a free, numbered name, and return its new place."""
    places = (path.with_name(f"{path.name}-{number}") for number in count(1))
    free_place = next(filterfalse(os.path.lexists, places))
    return path.rename(free_place)


@dataclass(frozen=True, kw_only=True)
class FolderKind:
    """A command's own folders, which it knows by the record `marker`."""

    name: str
    marker: str
    version: int
    beside: tuple[str, ...] = ()
    """Patterns for what may be there without the marker."""
    drafts: str = "**/.*.tmp"
    """A pattern for where its one writer leaves drafts."""

    def check(self, folder: Path) -> None:
        """Refuse a folder that is neither new, empty nor of this kind."""
        _check_parents(folder)
        if not folder.exists():
            return
        if not folder.is_dir():
            raise AuxtagError(
                f"{folder}: is a file; give a new or empty folder for the {self.name}"
            )
        names = sorted(file.name for file in folder.iterdir())
        if (folder / self.marker).exists():
            open_record(folder / self.marker, kind=self.name, version=self.version)
            return
        stranger = next(filter(self._is_stranger, names), None)
        if stranger:
            raise AuxtagError(
                f"{folder}: is not empty and holds no auxtag {self.name}, but {stranger}; give a "
                "new or empty folder"
            )

    @contextmanager
    def claimed(self, folder: Path, *, wait: bool = True) -> Iterator[None]:
        """Check and create the folder, lock it against other writers, and remove old drafts.

        Args:
            folder: Where the command is to write.
            wait: Whether to wait for another writer. If not, this process is refused.
        """
        self.check(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / _LOCK, wait=wait, doing=f"writing a {self.name}"):
            self.check(folder)
            remove_drafts(folder.glob(self.drafts))
            yield

    def _is_stranger(self, name: str) -> bool:
        is_expected = any(fnmatchcase(name, pattern) for pattern in (_LOCK, *self.beside))
        return not (is_expected or _is_draft(name) or _CLUTTER.fullmatch(name))


@contextmanager
def locked(path: Path, *, wait: bool, doing: str) -> Iterator[None]:
    """Hold a lock, which the system drops if the process dies.

    Args:
        path: The lock's file, which is removed afterwards.
        wait: Whether to wait for another holder. If not, this process is refused.
        doing: What the refusal says that a holder does, such as `writing a study`.
    """
    from filelock import FileLock, Timeout

    try:
        with naming(path.parent):
            lock = FileLock(path, blocking=wait).acquire()
    except Timeout:
        raise AuxtagError(
            f"{path.parent}: another auxtag process is {doing} in it; wait for that to end, or "
            "give another --out"
        ) from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # On Windows, the lock removes its own file.
                path.unlink()


def _check_parents(path: Path) -> None:
    for file in filter(Path.is_file, path.parents):
        raise AuxtagError(f"{file}: is a file; move it away, or give another --out")


def _is_draft(name: str) -> bool:
    return bool(DRAFT.fullmatch(name) or INHERITED_DRAFT.fullmatch(name))


def remove_drafts(paths: Iterable[Path]) -> None:
    """Delete those of `paths` that a killed write left behind."""
    for draft in [path for path in paths if _is_draft(path.name)]:
        with suppress(OSError):
            if draft.is_dir():
                shutil.rmtree(draft)
            else:
                draft.unlink()


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def _receipt(path: Path) -> Path:
    return path.with_name(f".auxtag-{fingerprint(path.name)}.sha256")


def _is_stream(path: Path) -> bool:
    """Tell whether a path is a pipe, a device or a descriptor.

    `/dev/stdout` is a stream even where the shell has made it a file.
    """
    is_descriptor = path == Path("/dev/stdout") or path.parent == Path("/dev/fd")
    return is_descriptor or path.is_fifo() or path.is_char_device()


class _Output(io.TextIOWrapper):
    """Standard output, whose errors name it."""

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
    """Make sure that all that is printed arrives, or else that an error says why not.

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
