"""Between a network and the model that a folder holds."""

from pathlib import Path
from typing import Any

import torch

from auxtag.nn.bundling import bundle_in
from auxtag.nn.embedder import Pretrained
from auxtag.nn.fine_tuned import FineTunedNetwork
from auxtag.nn.network import Network
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.nn.pretrained.vectors import VectorTable
from auxtag.nn.recurrent import RecurrentNetwork
from auxtag.spec.folder import Model, naming_damage, read_model, write_model

_VECTORS = "vectors."


def save_network(network: Network, folder: Path) -> None:
    arrays = {name: w.contiguous().numpy(force=True) for name, w in network.state_dict().items()}
    blueprint = {}
    if isinstance(network, FineTunedNetwork):
        blueprint = hub.blueprint(hub.Parts(network.pretrained.model, network.pretrained.tokenizer))
    elif isinstance(network, RecurrentNetwork) and (vectors := network.pretrained.vectors):
        arrays |= {_VECTORS + name: array for name, array in vectors.arrays().items()}
    model = Model(
        architecture=network.architecture,
        tasks=list(network.tasks.values()),
        alphabet=network.vocabulary.alphabet,
        features=network.vocabulary.rows,
        blueprint=blueprint,
        arrays=arrays,
    )
    write_model(model, folder)


def load_network(folder: Path) -> Network:
    model = read_model(folder)
    network: Network
    arrays, encoder = dict(model.arrays), model.architecture.encoder
    names = [name for name in arrays if name.startswith(_VECTORS)]
    vectors = {name.removeprefix(_VECTORS): arrays.pop(name) for name in names}
    with naming_damage(folder):
        shared: dict[str, Any] = {"architecture": model.architecture, "tasks": model.tasks}
        shared["vocabulary"] = model.vocabulary()
        if encoder and model.architecture.tune_encoder:
            network = FineTunedNetwork(**shared, parts=hub.rebuild(encoder, model.blueprint))
        else:
            pretrained = Pretrained(
                vectors=VectorTable.from_arrays(vectors) if vectors else None,
                encoder=FrozenEncoder(encoder, folder=bundle_in(folder)) if encoder else None,
            )
            network = RecurrentNetwork(**shared, pretrained=pretrained)
        network.load_state_dict({name: torch.from_numpy(a) for name, a in arrays.items()})
    return network
