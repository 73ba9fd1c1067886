"""What the integers of a Hugging Face data set stand for, which it keeps apart from the data."""

import json
from collections.abc import Sequence
from pathlib import Path

from auxtag.exceptions import AuxtagError

INFO_FILE = "dataset_info.json"
UNLABELLED = (None, -1, -100)


class ClassNames:
    """The names of each column's classes.

    They come from the user, else from a file's own metadata, else from the description beside it.
    """

    def __init__(self, path: str | Path, metadata: bytes | None = None) -> None:
        self.path = Path(path)
        self.metadata = metadata
        self.known: dict[str, Sequence[str]] = {}

    def of(self, key: str) -> Sequence[str]:
        """Give the names of a column's classes, or none if they are not known."""
        if key not in self.known:
            info = self.path.parent / INFO_FILE
            names = _names(self.metadata, key, self.path) if self.metadata else ()
            if not names and self.path.is_file() and info.is_file():
                names = _names(info.read_bytes(), key, info)
            self.known[key] = names
        return self.known[key]

    def label(self, value: int, key: str, place: str) -> str:
        """Name the class `value` of the column `key`. An error says that it stands at `place`."""
        names = self.of(key)
        if not names:
            raise AuxtagError(
                f"{place}: {key!r} holds numbers, which do not tell spans or the outside label; "
                f"put the dataset's {INFO_FILE} beside the file, or name them in order with "
                "auxtag convert FILE --names O,B-PER,..."
            )
        if not 0 <= value < len(names):
            raise AuxtagError(
                f"{place}: {key!r} holds {value}, but its names cover 0 to {len(names) - 1}; "
                "give the names that belong to this file"
            )
        return names[value]


def _names(description: bytes, key: str, path: Path) -> Sequence[str]:
    """Read the names of a feature that is a `ClassLabel`, or a list of them."""
    try:
        info = json.loads(description)
        feature = info.get("info", info)["features"][key]
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        names = feature["names"]
    except (ValueError, RecursionError) as error:
        raise AuxtagError(f"{path}: is not JSON ({error}); export it again") from None
    except (LookupError, TypeError, AttributeError):
        return ()
    if not (isinstance(names, list) and all(isinstance(name, str) and name for name in names)):
        raise AuxtagError(f"{path}: expected the names of {key!r} as a list of strings; fix them")
    return names
