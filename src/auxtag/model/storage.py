"""A model folder: `model.json` and the safetensors file that it names. Loading runs no code.

The weights' name holds their checksum and `model.json` is replaced last, so the folder holds one
whole model at every moment.
"""

import hashlib
from pathlib import Path

import safetensors.torch
from pydantic import BaseModel, Field, ValidationError

from auxtag.errors import AuxtagError
from auxtag.model.config import Architecture, Feature, Task
from auxtag.model.network import Network
from auxtag.model.vocabulary import Vocabulary
from auxtag.records import claim_folder, read_record, write_atomically, write_record

FORMAT_VERSION = 2
_DESCRIPTION = "model.json"
_ANY_WEIGHTS = "weights-" + "[0-9a-f]" * 16 + ".safetensors"


class _Description(BaseModel):
    weights: str = Field(pattern=r"^weights-[0-9a-f]{16}\.safetensors$")
    architecture: Architecture
    tasks: list[Task] = Field(min_length=1)
    alphabet: str
    features: dict[Feature, dict[str, int]]


def claim_model_folder(folder: Path) -> None:
    claim_folder(folder, _DESCRIPTION, kind="model", version=FORMAT_VERSION, drafts=_ANY_WEIGHTS)


def holds_model(folder: Path) -> bool:
    return (folder / _DESCRIPTION).is_file()


def save_network(network: Network, folder: Path) -> None:
    claim_model_folder(folder)
    weights = safetensors.torch.save({k: v.cpu() for k, v in network.state_dict().items()})
    description = _Description(
        weights=_name(weights),
        architecture=network.architecture,
        tasks=list(network.tasks.values()),
        alphabet=network.vocabulary.alphabet,
        features=network.vocabulary.rows,
    )
    write_atomically(folder / description.weights, weights)
    record = description.model_dump(mode="json")
    write_record(folder / _DESCRIPTION, record, kind="model", version=FORMAT_VERSION)
    for file in folder.glob(_ANY_WEIGHTS):
        if file.name != description.weights:
            file.unlink()


def load_network(folder: Path) -> Network:
    if not holds_model(folder):
        hint = f"; did you mean {folder / 'best'}?" if holds_model(folder / "best") else ""
        raise AuxtagError(
            f"{folder}: holds no {_DESCRIPTION}; give the --out folder of `auxtag train`, or the "
            f"best/ folder of a study{hint}"
        )
    record = read_record(folder / _DESCRIPTION, kind="model", version=FORMAT_VERSION)
    damaged = AuxtagError(
        f"{folder}: the model is incomplete or was altered; copy or train it again"
    )
    try:
        description = _Description.model_validate(record)
        weights = (folder / description.weights).read_bytes()
        if _name(weights) != description.weights:
            raise damaged
        features = {name: description.features[name] for name in description.architecture.features}
        network = Network(
            architecture=description.architecture,
            vocabulary=Vocabulary(rows=features, alphabet=description.alphabet),
            tasks=description.tasks,
        )
        network.load_state_dict(safetensors.torch.load(weights))
    except (ValidationError, FileNotFoundError, KeyError, RuntimeError) as error:
        raise damaged from error
    return network


def _name(weights: bytes) -> str:
    return f"weights-{hashlib.sha256(weights).hexdigest()[:16]}.safetensors"
