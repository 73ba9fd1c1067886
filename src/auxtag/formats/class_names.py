"""The names behind integer labels, which Hugging Face datasets keep apart from the data."""

import json
from pathlib import Path

from auxtag.errors import AuxtagError

INFO_FILE = "dataset_info.json"


def read_class_names(folder: Path, key: str) -> tuple[str, ...]:
    """The names that the folder's `dataset_info.json` gives the list `key`, if it does."""
    path = folder / INFO_FILE
    if not path.is_file():
        return ()
    try:
        feature = json.loads(path.read_bytes())["features"][key]
        names = (feature[0] if isinstance(feature, list) else feature["feature"])["names"]
    except (ValueError, RecursionError) as error:
        raise AuxtagError(f"{path}: is not JSON ({error}); export it again") from None
    except (LookupError, TypeError):
        return ()
    if not (isinstance(names, list) and all(isinstance(name, str) and name for name in names)):
        raise AuxtagError(f"{path}: expected the names of {key!r} as a list of strings; fix them")
    return tuple(names)
