"""The Parquet or Arrow files of one split. `train-*-of-00002.parquet` stands for its shards."""

import re
from collections.abc import Iterable
from pathlib import Path

from auxtag.exceptions import AuxtagError

_SUFFIXES = (".parquet", ".arrow")
_SHARD = re.compile(r"(?P<stem>.+)-(\d+|\*)-of-(?P<count>\d+)(-[0-9a-f]+)?(?P<suffix>\.\w+)")


def is_arrow_file(path: Path) -> bool:
    """Tell whether a path has the suffix of Parquet or of Arrow."""
    return path.suffix.lower() in _SUFFIXES


def with_shards_joined(files: Iterable[Path]) -> list[Path]:
    """List files with one path in place of all shards of a split."""
    return list(dict.fromkeys(map(_whole, files)))


def table_files(path: str | Path) -> list[Path]:
    """Find the Parquet or Arrow files that a path stands for, if any.

    Args:
        path: A file, a folder, or a path that `with_shards_joined` gives.
    """
    is_folder = path != "-" and Path(path).is_dir()
    path = Path(path)
    if is_folder:
        # `datasets` leaves the results of `map` beside the data.
        kept = (f for f in sorted(path.iterdir()) if not f.name.startswith((".", "cache-")))
        return [
            file
            for whole in with_shards_joined(filter(is_arrow_file, kept))
            for file in table_files(whole)
        ]
    if not is_arrow_file(path):
        return []
    shard = _SHARD.fullmatch(path.name) if "*" in path.name else None
    if not shard:
        return [path]
    files = [file for file in sorted(path.parent.iterdir()) if _whole(file) == path]
    if len(files) != int(shard["count"]):
        raise AuxtagError(
            f"{path}: expected {int(shard['count'])} shards, but there are {len(files)}; "
            "download the data set again, or name one file"
        )
    return files


def _whole(file: Path) -> Path:
    """Give the path that stands for all shards of a file's split, or else the file."""
    shard = _SHARD.fullmatch(file.name)
    if not (is_arrow_file(file) and shard) or int(shard["count"]) == 1:
        return file
    return file.with_name(f"{shard['stem']}-*-of-{shard['count']}{shard['suffix']}")
