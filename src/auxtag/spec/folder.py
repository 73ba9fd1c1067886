"""A model folder: `model.json` and the safetensors file that it names. Loading runs no code.

The weights' name holds their checksum and `model.json` is replaced last, so the folder holds one
whole model at every moment.
"""

import hashlib
import io
import json
import mmap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, Field, SkipValidation, ValidationError

from auxtag.exceptions import AuxtagError
from auxtag.migrations import open_record
from auxtag.outputs import FolderKind, holds
from auxtag.records import write_atomically, write_record
from auxtag.runtime.features import Feature
from auxtag.runtime.lookups.base import Lookup
from auxtag.runtime.lookups.kinds import LOOKUPS
from auxtag.runtime.tokeniser import LANGUAGE, Tokeniser, stored_tokeniser
from auxtag.runtime.vocabulary import Vocabulary
from auxtag.spec.card import Card
from auxtag.spec.concealing import concealed
from auxtag.spec.config import Architecture, Task
from auxtag.switching import remove_unused

FORMAT_VERSION = 4
DESCRIPTION = "model.json"
BUNDLE = "encoder"
PREVIOUS = "previous"
WORK = ".auxtag-work"
"""The folder in which `train` keeps its steps until it has saved the model."""
_ANY_WEIGHTS = "weights-" + "[0-9a-f]" * 16 + ".safetensors"
# Weights are written first. A model is two files, so it can lie beside a pipeline's hidden ones.
MODEL_FOLDER = FolderKind(
    name="model",
    marker=DESCRIPTION,
    version=FORMAT_VERSION,
    beside=(_ANY_WEIGHTS, ".*"),
    drafts=".*.tmp",  # Those in WORK are another process's.
)
_REMEDY = "copy or train it again"
_MAPPED = 1 << 24


class Model(BaseModel, arbitrary_types_allowed=True):
    """All that a model folder holds."""

    architecture: Architecture
    tasks: list[Task] = Field(min_length=1)
    alphabet: str
    features: dict[Feature, dict[int, int]]
    """The row for the key of each value of each feature."""
    blueprint: dict[str, str] = {}
    """The blueprint of a fine-tuned encoder, which then needs no download."""
    lookups: list[str] = []
    """The kind of each lookup. The arrays of the first are called `lookup0.NAME`."""
    splitting: str | dict[str, Any] = LANGUAGE
    """How running text is cut: a tokeniser's name, or rules."""
    card: Card | None = None
    arrays: SkipValidation[dict[str, NDArray[Any]]] = Field(exclude=True)

    def vocabulary(self) -> Vocabulary:
        """Build the numbering of the features and characters that the network knows."""
        rows = {name: self.features[name] for name in self.architecture.features}
        return Vocabulary(rows=rows, alphabet=self.alphabet)

    def tokeniser(self) -> Tokeniser:
        """Give the tokeniser that cuts running text as the training data was cut."""
        return stored_tokeniser(self.splitting)

    def with_bias(self, outside_bias: float) -> Self:
        """Give the main task another bias. The card loses its scores, which were of the old one."""
        main, *others = self.tasks
        outside_bias = main.labelling.with_bias(outside_bias).outside_bias
        if outside_bias == main.outside_bias:
            return self
        main = main.model_copy(update={"outside_bias": outside_bias})
        card = self.card and self.card.model_copy(update={"scores": {}})
        return self.model_copy(update={"tasks": [main, *others], "card": card})

    def part(self, prefix: str) -> dict[str, NDArray[Any]]:
        """Give the arrays called `prefix.NAME`, by NAME."""
        start = f"{prefix}."
        return {k.removeprefix(start): a for k, a in self.arrays.items() if k.startswith(start)}

    def built_lookups(self) -> list[Lookup]:
        """Build each lookup from its arrays."""
        kinds = enumerate(self.lookups)
        return [LOOKUPS[kind].from_arrays(self.part(f"lookup{place}")) for place, kind in kinds]


def holds_model(folder: Path) -> bool:
    """Tell whether a folder has a model's description."""
    return (folder / DESCRIPTION).is_file()


def bundle_in(folder: Path) -> Path | None:
    """Find a model's own copy of its frozen encoder. A previous model shares its successor's."""
    folder = folder.resolve()
    places = [folder / BUNDLE]
    if folder.name == PREVIOUS and holds_model(folder.parent):
        places.append(folder.parent / BUNDLE)
    return next(filter(Path.is_dir, places), None)


def write_model(
    model: Model,
    folder: Path,
    *,
    first: Callable[[], None] | None = None,
    then: Callable[[], None] | None = None,
) -> None:
    """Write a model to its folder, in place of any earlier one.

    Args:
        model: The model.
        folder: Its folder.
        first: Is called before the model is written, while no other process may write there.
        then: Is called after the model is written, under the same lock.
    """
    model = concealed(model)
    weights = safetensors.numpy.save(model.arrays)
    name = _name(io.BytesIO(weights))
    record = {"weights": name, **model.model_dump(mode="json")}
    with MODEL_FOLDER.claimed(folder):
        if first:
            first()
        if not ((folder / name).is_file() and holds(folder / name, weights)):  # It may be mapped.
            write_atomically(folder / name, weights)
        write_record(folder / DESCRIPTION, record, kind="model", version=FORMAT_VERSION)
        remove_unused(file for file in folder.glob(_ANY_WEIGHTS) if file.name != name)
        if then:
            then()


def read_description(folder: Path) -> dict[str, Any]:
    """Read a folder's `model.json`, in the current version of the format."""
    return open_record(folder / DESCRIPTION, kind="model", version=FORMAT_VERSION, remedy=_REMEDY)


def read_model(folder: Path) -> Model:
    """Read a model folder and check its weights, or say why it holds no sound model."""
    if not holds_model(folder):
        if (folder / WORK).is_dir():
            raise AuxtagError(
                f"{folder}: its training has not ended, so it holds no model yet; if that was "
                "stopped, the same `auxtag train` command carries on from there"
            )
        hint = f"; did you mean {folder / 'best'}?" if holds_model(folder / "best") else ""
        raise AuxtagError(
            f"{folder}: holds no {DESCRIPTION}; give the --out folder of `auxtag train`, or the "
            f"best/ folder of a finished study{hint}"
        )
    record = read_description(folder)
    with naming_damage(folder):
        try:
            files = {file.name: file for file in folder.glob(_ANY_WEIGHTS)}
            name = str(record["weights"])
            with files[name].open("rb") as file:
                if _name(file) != name:
                    raise KeyError(name)
                return Model.model_validate(record | {"arrays": _arrays(file)})
        except (KeyError, FileNotFoundError):
            if read_description(folder) == record:
                raise
    return read_model(folder)  # Another process has saved in the meantime.


@contextmanager
def naming_damage(folder: Path) -> Iterator[None]:
    """Report a failure in the block as a model whose parts do not fit each other."""
    try:
        yield
    except (ValidationError, KeyError, RuntimeError) as error:
        raise AuxtagError(f"{folder}: the model is incomplete or was altered; {_REMEDY}") from error


def _name(weights: io.BufferedIOBase) -> str:
    """Name a file of weights by its checksum."""
    return f"weights-{hashlib.file_digest(weights, 'sha256').hexdigest()[:16]}.safetensors"


def _arrays(file: io.BufferedReader) -> dict[str, NDArray[Any]]:
    """Read the weights. A large table stays on disk, and only the rows that are used get read."""
    content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    header_size = int.from_bytes(content[:8], "little")
    start = 8 + header_size
    arrays = {}
    with safetensors.safe_open(file.name, "numpy") as weights:
        for name, entry in json.loads(content[8:start]).items():
            first, last = entry["data_offsets"]
            if last - first > _MAPPED and entry["dtype"] == "F32":
                arrays[name] = np.ndarray(entry["shape"], "<f4", content, start + first)
            else:
                arrays[name] = weights.get_tensor(name)
    return arrays
