"""Where data comes from: a file, a packed file, a folder or `-`, and its bytes as lines."""

import codecs
import io
import os.path
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Protocol, TypeVar

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.lines import BLANKS, BOM
from auxtag.formats.plumbing.packed import on_disk, open_bytes, unpacked
from auxtag.runtime import limits
from auxtag.runtime.tokeniser import Tokeniser

T = TypeVar("T")

NOT_TEXT = re.compile("[\0\udc80-\udcff]")
"""A NUL, or what stands for a byte that could not be decoded."""
_BINARY = (".xlsx", ".xlsm", ".parquet", ".arrow", ".spacy")


@dataclass(eq=False)
class Source:
    """A file, a folder or `-` for standard input, with what the user said about it.

    A format reads it once, through `peek` and `lines`, and only as far as needed.
    """

    path: str | Path
    encoding: str = "utf-8"
    """A name, or entries such as `old.conll=latin-1` between commas."""
    column: str | None = None
    """What follows the path in `FILE:COLUMN`."""
    _: KW_ONLY
    tokeniser: Tokeniser | None = None
    """Given where the file may be running text."""
    keep_docstart: bool = False
    content: Iterable[str] | None = None
    """Lines to read in place of the file's."""
    is_lenient: bool = False
    """Whether a bad line is passed on, for the reader to name as the fault of one document."""

    def __post_init__(self) -> None:
        self.name = "standard input" if self.path == "-" else str(self.path)
        """What messages call it."""
        self._lines = None if self.content is None else iter(self.content)

    @classmethod
    def parse(cls, given: str | Path, encoding: str = "utf-8") -> "Source":
        """Read `PATH[:COLUMN]`. Text that is an existing path is that path, whatever it holds."""
        text = str(given)
        colons = [match.start() for match in re.finditer(":", text)]
        for end in (len(text), *reversed(colons)):
            path = text[:end]
            column = text[end + 1 :] or None
            if path == "-":
                return cls(path, encoding, column)
            found = Path(os.path.expanduser(path))
            if path and cls(found).exists:
                return cls(str(found.resolve() if str(found) == "-" else found), encoding, column)
        return cls(text, encoding)

    def at(self, path: str | Path) -> "Source":
        """Give another file, or this one afresh, to be read in the same way."""
        return replace(self, path=path, content=None, is_lenient=False)

    @property
    def exists(self) -> bool:
        """Whether its file or folder is there.

        A name within a zip file is checked when that is opened. It holds no colon.
        """
        if self.path in ("-", ""):
            return self.path == "-"
        stored = on_disk(self.path)
        return os.path.exists(stored) and ":" not in str(Path(self.path).relative_to(stored))

    @property
    def is_folder(self) -> bool:
        """Whether its path is that of a folder that exists."""
        return self.path != "-" and self.exists and Path(self.path).is_dir()

    @property
    def has_lines(self) -> bool:
        """Whether it is neither a folder nor a binary format."""
        return not self.is_folder and Path(self.path).suffix.lower() not in _BINARY

    @property
    def title(self) -> str:
        """The folder's name or the file's stem, with the column if one was named."""
        path = Path(self.path)
        if self.is_folder:
            stem = path.resolve().name if path.name in ("", "..") else path.name
        else:
            stem = "stdin" if self.path == "-" else unpacked(path).stem
        stem = stem.encode(errors="backslashreplace").decode()  # A file name need not be UTF-8.
        return f"{stem}:{self.column}" if self.column else stem

    def peek(self) -> Iterator[str]:
        """Give the lines from the first on. Those that are taken stay in memory for `lines`."""
        if self.content is None and not self.has_lines:
            return iter(())
        self._lines, ahead = tee(self.lines())
        return ahead

    def first_line(self) -> str:
        """Peek at the first line that is not blank, without its indentation."""
        return next(filter(None, (line.lstrip(BLANKS + BOM) for line in self.peek())), "")

    def lines(self) -> Iterator[str]:
        """Give the lines that are not yet read, with their ends and any byte-order mark."""
        if self._lines is None:
            self._lines = replace(self).stream()  # The copy keeps this from being a cycle.
        return self._lines

    def make_strict(self) -> None:
        """Let a bad line be an error again. Call it while lines have only been peeked at."""
        if self.is_lenient and self._lines is not None:
            self._lines = self.at(self.path)._checked(self._lines)
        self.is_lenient = False

    def fault_in(self, text: str) -> str:
        """Say why some of the file is not text, if it is not."""
        signs = set(NOT_TEXT.findall(text))
        if signs == {"\0"}:
            return "has a NUL character, which is no text; remove it"
        return self._not_text() if signs else ""

    def stream(self, *, cut: bool = False) -> Iterator[str]:
        """Open the file anew. With `cut`, a line over the limit comes in parts, and is no error."""
        if self.is_folder:
            raise AuxtagError(
                f"{self.name}: is a folder, but not of brat's files or of a Hugging Face data set; "
                "keep one file a split, or name a file"
            )
        codec, is_shared = self._codec()
        lines = self._decoded(codec, cut)
        if not self.is_lenient:
            lines = self._checked(lines)
        if is_shared and not codecs.lookup(codec).name.startswith("utf"):
            lines = self._unless_utf_8(lines, codec)
        yield from lines

    def _codec(self) -> tuple[str, bool]:
        """Find the file's own encoding, or its nearest folder's, and tell if others share it."""
        given = {}
        for entry in self.encoding.split(","):
            path, _, codec = entry.strip().rpartition("=")
            try:
                "a".encode(codec)
            except (LookupError, ValueError):
                raise AuxtagError(
                    f"unknown encoding {codec!r}; give --encoding a name such as latin-1 or "
                    "utf-16, or FILE=latin-1 for one file or folder"
                ) from None
            given[path.strip()] = codec
        file = Path(self.path).absolute()
        for place in (file, *file.parents):
            for path, codec in given.items():
                if path and _is_called(place, path):
                    return codec, place != file
        return given.get("", "utf-8"), True

    def _decoded(self, codec: str, cut: bool) -> Iterator[str]:
        """Give the file's lines, with a surrogate for each byte that cannot be decoded."""
        number = 0
        longest = limits.LINE_CHARACTERS
        with nullcontext(sys.stdin.buffer) if self.path == "-" else open_bytes(self.path) as file:
            stream = io.TextIOWrapper(file, codec, errors="surrogateescape", newline="")
            try:
                for number, line in enumerate(iter(partial(stream.readline, longest + 1), ""), 1):
                    if len(line) > longest and not cut:
                        raise AuxtagError(
                            f"{self.name}, line {number}: is longer than the limit of "
                            f"{longest:,} characters; write a token or a sentence a line"
                        )
                    yield line
            except UnicodeError as error:
                read = b"?"
                if isinstance(error, UnicodeDecodeError):  # A block of lines is decoded at once.
                    read = error.object[: error.start + 1]
                number += len(read.splitlines())
                raise AuxtagError(f"{self.name}, line {number}: {self._not_text()}") from None
            finally:
                stream.detach()  # Leaves standard input open.

    def _checked(self, lines: Iterable[str]) -> Iterator[str]:
        """Pass lines on until one is not text. A NUL in the first is a sign of another encoding."""
        for number, line in enumerate(lines, 1):
            if NOT_TEXT.search(line):
                fault = self.fault_in(line) if number > 1 else self._not_text()
                raise AuxtagError(f"{self.name}, line {number}: {fault}")
            yield line

    def _not_text(self) -> str:
        codec, _ = self._codec()
        own = "" if self.path == "-" else f"{Path(self.path).name}="
        return (
            f"these bytes are not {codec} text; unpack or save it as UTF-8 text, or name its "
            f"encoding, as in --encoding {own}cp1252 (or utf-16)"
        )

    def _unless_utf_8(self, lines: Iterable[str], codec: str) -> Iterator[str]:
        """Pass lines on, and then refuse the file if it goes beyond ASCII and is all UTF-8."""
        is_ascii = is_utf_8 = True
        for line in lines:
            written = line.encode(codec, "replace")
            is_ascii &= written.isascii()
            is_utf_8 &= written.decode(errors="ignore").encode() == written
            yield line
        if is_utf_8 and not is_ascii:
            raise AuxtagError(
                f"{self.name}: is UTF-8, which {codec} would garble; give an encoding for each "
                f"file or folder that needs one, as in --encoding old.conll={codec}"
            )


def as_source(given: str | Path | T, encoding: str = "utf-8") -> Source | T:
    """Make a `Source` of what a verb was given, unless it is one or is data in memory."""
    return Source.parse(given, encoding) if isinstance(given, str | Path) else given


class Locate(Protocol):
    """`as_source` as one verb calls it, for paths that are known only later."""

    def __call__(self, given: str | Path | T, /) -> Source | T: ...


def _is_called(place: Path, path: str) -> bool:
    """Compare by the whole path or by its end, so that a study file's names hold from anywhere."""
    given = Path(os.path.expanduser(path))
    return place.parts[-len(given.parts) :] == given.parts or given.resolve() == place.resolve()
