"""A file's bytes, also out of `.gz`, `.bz2`, `.xz` or `.zip`."""

import bz2
import gzip
import io
import lzma
import re
import textwrap
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from auxtag.exceptions import AuxtagError

PACKED = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zip": "zip"}

_OPENERS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX/)|/$")


def on_disk(path: str | Path) -> Path:
    """The zip file, for a path such as `glove.zip/50d.txt`; or else the path itself."""
    zips = (p for p in Path(path).parents if p.suffix.lower() == ".zip" and zipfile.is_zipfile(p))
    return next(zips, Path(path))


def unpacked(path: str | Path) -> Path:
    """The name without the suffix of its packing."""
    return Path(path).with_suffix("") if Path(path).suffix.lower() in PACKED else Path(path)


@contextmanager
def open_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    """By the suffix. A zip file holds one file, or else the path goes on to name one in it."""
    stored = on_disk(path)
    suffix = stored.suffix.lower()
    try:
        with ExitStack() as stack:
            if suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(stored))
                yield stack.enter_context(_member(archive, stored, Path(path)))
            else:
                yield stack.enter_context(_OPENERS.get(suffix, open)(stored, "rb"))
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if suffix in PACKED and not getattr(error, "errno", None):
            raise AuxtagError(
                f"{stored}: not a whole {PACKED[suffix]} file ({error}); download or pack it again"
            ) from None
        cause = getattr(error, "strerror", None) or error
        raise AuxtagError(f"{path}: {cause}; give the path of a readable file") from None


def pack(content: bytes, path: Path) -> bytes:
    """What `open_bytes` reads back from a file of this name. It holds no time of day."""
    match path.suffix.lower():
        case ".gz":
            return gzip.compress(content, mtime=0)
        case ".bz2":
            return bz2.compress(content)
        case ".xz":
            return lzma.compress(content)
        case ".zip":
            with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
                archive.writestr(zipfile.ZipInfo(path.stem), content, zipfile.ZIP_DEFLATED)
            return file.getvalue()
    return content


def _member(archive: zipfile.ZipFile, stored: Path, path: Path) -> IO[bytes]:
    names = [name for name in archive.namelist() if not _HIDDEN.search(name)]
    if not names:
        raise AuxtagError(f"{stored}: holds no file")
    wanted = [name for name in names if path in (stored, stored / name)]
    if len(wanted) != 1:
        raise AuxtagError(
            f"{stored}: holds {textwrap.shorten(', '.join(names), 200)}; unpack it, or name one "
            f"of them, as in {stored / names[0]}"
        )
    try:
        return archive.open(wanted[0])
    except RuntimeError as error:  # A password, or a method that Python lacks.
        raise AuxtagError(f"{stored}: cannot be opened ({error}); unpack it first") from None
