"""What `--encoding` says of a file: `latin-1` is for all, and `old.conll=latin-1` for one."""

import os.path
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from auxtag.exceptions import AuxtagError

_TELLING_LINES = 20


class Encoding(NamedTuple):
    name: str
    is_own: bool = False
    """Whether it was given for this very file, and not for its folder or for all."""

    @classmethod
    def of(cls, path: str | Path, option: str) -> "Encoding":
        """Of entries between commas, a file's own wins, then its nearest folder's."""
        entries = [entry.strip().rpartition("=") for entry in option.split(",")]
        for _, _, name in entries:
            _check(name)
        file = Path(path).absolute()
        for place in (file, *file.parents):
            for source, _, name in entries:
                if source and _names(source, place):
                    return cls(name, place is file)
        return cls(next((name for source, _, name in entries if not source), "utf-8"))

    def checked(self, lines: Iterable[str], file: str) -> Iterator[str]:
        """The lines, unless the first few that are not ASCII are all UTF-8 in disguise."""
        lines = iter(lines)
        if not self.is_own and "é".encode(self.name, "replace")[-2:] != "é".encode():
            disguised: list[tuple[int, str]] = []
            for number, line in enumerate(lines, 1):
                if not (line.isascii() or (written := line.encode(self.name, "replace")).isascii()):
                    try:
                        disguised.append((number, written.decode().strip()))
                    except UnicodeDecodeError:
                        disguised = []
                        yield line
                        break
                if len(disguised) == _TELLING_LINES:
                    break
                yield line
            if disguised:
                number, text = disguised[0]
                raise AuxtagError(
                    f"{file}, line {number}: {text[:40]!r} is UTF-8, which {self.name} would "
                    "garble; give an encoding for each file or folder that needs one, as in "
                    f"--encoding old.conll={self.name},corpora/old={self.name}"
                )
        yield from lines


def _names(source: str, place: Path) -> bool:
    """By its path or by that path's end, so that a study file's names hold from anywhere."""
    given = Path(os.path.expanduser(source.strip()))
    return place.parts[-len(given.parts) :] == given.parts or given.resolve() == place.resolve()


def _check(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise AuxtagError(
            f"unknown encoding {name!r}; give --encoding a name such as latin-1 or utf-16, or "
            "FILE=latin-1 for one file or folder"
        ) from None
