"""The Parquet or Arrow files of one split. `train-*-of-00002.parquet` stands for its shards."""

import re
from collections.abc import Iterable
from pathlib import Path

from auxtag.exceptions import AuxtagError

_SUFFIXES = (".parquet", ".arrow")
_SHARD = re.compile(r"(?P<stem>.+)-(\d+|\*)-of-(?P<count>\d+)(-[0-9a-f]+)?(?P<suffix>\.\w+)")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def joined(files: Iterable[Path]) -> list[Path]:
    """With one path in place of all shards of a split."""
    return list(dict.fromkeys(map(_whole, files)))


def table_files(path: str | Path) -> list[Path]:
    """Of a file, of a folder, or of what `joined` gives; none if these are no tables."""
    is_folder, path = path != "-" and Path(path).is_dir(), Path(path)
    if is_folder:
        # `datasets` leaves the results of `map` beside the data.
        kept = (f for f in sorted(path.iterdir()) if not f.name.startswith((".", "cache-")))
        return [file for whole in joined(filter(is_table, kept)) for file in table_files(whole)]
    if not is_table(path):
        return []
    if "*" not in path.name or not (shard := _SHARD.fullmatch(path.name)):
        return [path]
    files = [file for file in sorted(path.parent.iterdir()) if _whole(file) == path]
    if len(files) != int(shard["count"]):
        raise AuxtagError(
            f"{path}: expected {int(shard['count'])} shards, but there are {len(files)}; "
            "download the data set again, or name one file"
        )
    return files


def _whole(file: Path) -> Path:
    shard = _SHARD.fullmatch(file.name)
    if not (is_table(file) and shard) or int(shard["count"]) == 1:
        return file
    return file.with_name(f"{shard['stem']}-*-of-{shard['count']}{shard['suffix']}")
