"""Converting between a network and the model that a folder holds."""

from itertools import product
from pathlib import Path
from typing import Any

import torch

from auxtag.nn.embedder import Pretrained
from auxtag.nn.fine_tuned import FineTunedNetwork
from auxtag.nn.network import Network
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.nn.recurrent import RecurrentNetwork
from auxtag.runtime.lookups.kinds import kind_of
from auxtag.runtime.lookups.vectors import FileVectors
from auxtag.spec.building import parts_for
from auxtag.spec.concealing import concealed
from auxtag.spec.folder import Model, bundle_in, naming_damage, read_model


def model_of(network: Network) -> Model:
    """Gather all that a folder holds of a network, with the graphs on which it tags."""
    arrays = {name: w.contiguous().numpy(force=True) for name, w in network.state_dict().items()}
    blueprint: dict[str, str] = {}
    kinds = []
    if isinstance(network, FineTunedNetwork):
        parts = hub.EncoderParts(network.pretrained.model, network.pretrained.tokenizer)
        blueprint = hub.blueprint(parts)
    elif isinstance(network, RecurrentNetwork):
        vectors = network.pretrained.vectors
        if vectors:
            arrays |= {f"vectors.{name}": array for name, array in vectors.arrays().items()}
        for place, lookup in enumerate(network.pretrained.lookups):
            arrays |= {f"lookup{place}.{name}": array for name, array in lookup.arrays().items()}
            kinds.append(kind_of(lookup))
    model = Model(
        architecture=network.architecture,
        tasks=list(network.tasks.values()),
        alphabet=network.vocabulary.alphabet,
        features=network.vocabulary.rows,
        blueprint=blueprint,
        lookups=kinds,
        arrays=arrays,
    )
    model = concealed(model)
    if isinstance(network, RecurrentNetwork) and not network.architecture.encoder:
        all_tasks = tuple(network.tasks)
        single_tasks = [(name,) for name in all_tasks]
        for names, int8 in product({all_tasks, *single_tasks}, (False, True)):
            parts_for(model, names, int8=int8, lookups=network.pretrained.lookups)
    return model


def load_network(folder: Path) -> Network:
    """Read a model's folder into a network."""
    model = read_model(folder)
    with naming_damage(folder):
        return network_of(model, bundle=bundle_in(folder))


def network_of(model: Model, *, bundle: Path | None = None) -> Network:
    """Build the network that a model describes, with its weights.

    Args:
        model: What a folder holds.
        bundle: A folder with the files of the model's frozen encoder, if it has one.
    """
    network: Network
    vectors = model.part("vectors")
    encoder = model.architecture.encoder
    shared: dict[str, Any] = {"architecture": model.architecture, "tasks": model.tasks}
    shared["vocabulary"] = model.vocabulary()
    if encoder and model.architecture.tune_encoder:
        network = FineTunedNetwork(**shared, parts=hub.rebuild(encoder, model.blueprint))
    else:
        pretrained = Pretrained(
            vectors=FileVectors(vectors) if vectors else None,
            encoder=FrozenEncoder(encoder, folder=bundle) if encoder else None,
            lookups=model.built_lookups(),
        )
        network = RecurrentNetwork(**shared, pretrained=pretrained)
    network.load_state_dict({n: torch.from_numpy(model.arrays[n]) for n in network.state_dict()})
    return network
