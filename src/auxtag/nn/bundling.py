"""A frozen encoder's files inside a model's folder, which then needs nothing else."""

import logging
import os.path
import shutil
import tempfile
from pathlib import Path

from auxtag.nn.network import Network
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.nn.recurrent import RecurrentNetwork
from auxtag.outputs import set_aside
from auxtag.records import draft_prefix, naming
from auxtag.spec.folder import BUNDLE, bundle_in

logger = logging.getLogger(__name__)

# The files of configs, weights and tokenizers. Weights in other formats are left behind.
_SUFFIXES = (".json", ".safetensors", ".txt", ".model")


def frozen_encoder(network: Network) -> FrozenEncoder | None:
    """Find the frozen encoder that a network reads, if it has one."""
    return network.pretrained.encoder if isinstance(network, RecurrentNetwork) else None


def write_bundle(encoder: FrozenEncoder, model: Path) -> None:
    """Copy an encoder's files into the folder `model`.

    They are copied as they are, since a model may know its encoder by their bytes.
    """
    earlier = bundle_in(model)
    if earlier and hub.holds(earlier, encoder.name):
        return
    source = hub.folder_of(encoder.name, folder=encoder.folder)
    prefix = draft_prefix(model / BUNDLE)
    with naming(model / BUNDLE), tempfile.TemporaryDirectory(".tmp", prefix, model) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()
        for file in source.iterdir():
            if file.suffix in _SUFFIXES and file.is_file():
                shutil.copyfile(file, draft / file.name)
        if os.path.lexists(model / BUNDLE):
            aside = set_aside(model / BUNDLE)
            logger.warning("%s/ was not this model's encoder; it is now in %s", BUNDLE, aside)
        draft.rename(model / BUNDLE)
