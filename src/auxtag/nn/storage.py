"""A model folder: `model.json` and the safetensors file that it names. Loading runs no code.

The weights' name holds their checksum and `model.json` is replaced last, so the folder holds one
whole model at every moment.
"""

import hashlib
from pathlib import Path

import safetensors.torch
from pydantic import BaseModel, Field, ValidationError
from torch import Tensor

from auxtag.errors import AuxtagError
from auxtag.nn.embedder import Pretrained
from auxtag.nn.fine_tuned import FineTunedNetwork
from auxtag.nn.network import Network
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.nn.pretrained.vectors import VectorTable
from auxtag.nn.recurrent import RecurrentNetwork
from auxtag.records import claim_folder, read_record, write_atomically, write_record
from auxtag.spec.config import Architecture, Feature, Task
from auxtag.spec.vocabulary import Vocabulary

FORMAT_VERSION = 2
_DESCRIPTION, _VECTORS = "model.json", "vectors."
_ANY_WEIGHTS = "weights-" + "[0-9a-f]" * 16 + ".safetensors"


class _Description(BaseModel):
    weights: str = Field(pattern=r"^weights-[0-9a-f]{16}\.safetensors$")
    architecture: Architecture
    tasks: list[Task] = Field(min_length=1)
    alphabet: str
    features: dict[Feature, dict[str, int]]
    blueprint: dict[str, str] = {}
    """Of a fine-tuned encoder, which then needs no download."""


def claim_model_folder(folder: Path) -> None:
    claim_folder(folder, _DESCRIPTION, kind="model", version=FORMAT_VERSION, drafts=_ANY_WEIGHTS)


def holds_model(folder: Path) -> bool:
    return (folder / _DESCRIPTION).is_file()


def save_network(network: Network, folder: Path) -> None:
    claim_model_folder(folder)
    tensors, blueprint = {k: v.cpu().contiguous() for k, v in network.state_dict().items()}, {}
    if isinstance(network, FineTunedNetwork):
        blueprint = hub.blueprint(hub.Parts(network.pretrained.model, network.pretrained.tokenizer))
    elif isinstance(network, RecurrentNetwork) and (vectors := network.pretrained.vectors):
        tensors |= {_VECTORS + name: tensor for name, tensor in vectors.tensors().items()}
    weights = safetensors.torch.save(tensors)
    description = _Description(
        weights=_name(weights),
        architecture=network.architecture,
        tasks=list(network.tasks.values()),
        alphabet=network.vocabulary.alphabet,
        features=network.vocabulary.rows,
        blueprint=blueprint,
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
            f"best/ folder of a finished study{hint}"
        )
    remedy = "copy or train it again"
    record = read_record(folder / _DESCRIPTION, kind="model", version=FORMAT_VERSION, remedy=remedy)
    damaged = AuxtagError(f"{folder}: the model is incomplete or was altered; {remedy}")
    try:
        description = _Description.model_validate(record)
        weights = (folder / description.weights).read_bytes()
        if _name(weights) != description.weights:
            raise damaged
        tensors = safetensors.torch.load(weights)
        names = [name for name in tensors if name.startswith(_VECTORS)]
        vectors = {name.removeprefix(_VECTORS): tensors.pop(name) for name in names}
        network = _build(description, vectors, folder)
        network.load_state_dict(tensors)
    except (ValidationError, FileNotFoundError, KeyError, RuntimeError) as error:
        raise damaged from error
    return network


def _build(description: _Description, vectors: dict[str, Tensor], folder: Path) -> Network:
    architecture, encoder = description.architecture, description.architecture.encoder
    features = {name: description.features[name] for name in architecture.features}
    vocabulary, tasks = Vocabulary(rows=features, alphabet=description.alphabet), description.tasks
    if encoder and architecture.tune_encoder:
        parts = hub.rebuild(encoder, description.blueprint)
        return FineTunedNetwork(
            architecture=architecture, vocabulary=vocabulary, tasks=tasks, parts=parts
        )
    own = folder / "encoder" if (folder / "encoder").is_dir() else None
    pretrained = Pretrained(
        vectors=VectorTable.from_tensors(vectors) if vectors else None,
        encoder=FrozenEncoder(encoder, folder=own) if encoder else None,
    )
    return RecurrentNetwork(
        architecture=architecture, vocabulary=vocabulary, tasks=tasks, pretrained=pretrained
    )


def _name(weights: bytes) -> str:
    return f"weights-{hashlib.sha256(weights).hexdigest()[:16]}.safetensors"
