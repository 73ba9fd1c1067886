"""The rows of Parquet or Arrow files, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from auxtag.exceptions import AuxtagError, needing_extra
from auxtag.formats.plumbing.class_names import ClassNames
from auxtag.formats.plumbing.shards import table_files

_BATCH_ROWS = 1024
_PANDAS_INDEX = "__index_level_"


class ArrowTable:
    """The columns of text and numbers, or of lists of them. Images and the like are left out."""

    def __init__(self, path: str | Path) -> None:
        self.files = table_files(path)
        with _reading(self.files[0]) as (schema, _):
            self.names, self.lists = _columns(schema)
            self.classes = ClassNames(self.files[0], (schema.metadata or {}).get(b"huggingface"))
            self._schema = schema

    def rows(self) -> Iterator[dict[str, Any]]:
        """Give the rows of all the files in order, each by the names of its columns."""
        for file in self.files:
            with _reading(file) as (schema, batches):
                if set(schema.names) != set(self._schema.names):
                    raise AuxtagError(
                        f"{file}: has other columns than {self.files[0].name}; "
                        "keep one data set in a folder, or name one file"
                    )
                for batch in batches:
                    yield from batch.select(self.names).to_pylist()


@contextmanager
def _reading(path: Path) -> Iterator[tuple[Any, Iterator[Any]]]:
    """Open a file, and give its schema and its batches."""
    with needing_extra("parquet", f"{path}: reading it"):
        import pyarrow
        from pyarrow import ipc, parquet
    try:
        with path.open("rb") as file:
            if path.suffix.lower() == ".parquet":
                table = parquet.ParquetFile(file)
                names, _ = _columns(table.schema_arrow)
                yield table.schema_arrow, table.iter_batches(_BATCH_ROWS, columns=names)
            elif file.peek().startswith(b"ARROW1"):
                table = ipc.open_file(file)
                yield table.schema, map(table.get_batch, range(table.num_record_batches))
            else:
                stream = ipc.open_stream(file)
                yield stream.schema, iter(stream)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise AuxtagError(
            f"{path}: cannot be read as {path.suffix[1:].title()} ({cause}); download or save it "
            "again, in a clone with git lfs pull"
        ) from None


def _columns(schema: Any) -> tuple[list[str], list[str]]:
    """Name the columns that are read, and those among them that hold lists."""
    from pyarrow import types

    def is_plain(kind: Any) -> bool:
        checks = types.is_string, types.is_large_string, types.is_string_view, types.is_null
        numbers = types.is_integer, types.is_floating, types.is_boolean
        kind = kind.value_type if types.is_dictionary(kind) else kind
        return any(check(kind) for check in (*checks, *numbers))

    def is_list(kind: Any) -> bool:
        checks = types.is_list, types.is_large_list, types.is_fixed_size_list
        return any(check(kind) for check in checks) and is_plain(kind.value_type)

    own = [field for field in schema if not field.name.startswith(_PANDAS_INDEX)]
    lists = [field.name for field in own if is_list(field.type)]
    return [field.name for field in own if is_plain(field.type) or field.name in lists], lists
