"""Loading Hugging Face encoders. No code from a model's repository is ever run."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError

from auxtag.exceptions import AuxtagError, needing_extra
from auxtag.migrations import has_inherited_digest
from auxtag.nn.pretrained import locations
from auxtag.spec.config import EncoderName

logger = logging.getLogger(__name__)

_DIGEST_LENGTH = 32
_IDLE = {
    *("_name_or_path", "architectures", "dtype", "gradient_checkpointing", "id2label", "label2id"),
    *("output_past", "problem_type", "torch_dtype", "transformers_version", "use_cache"),
}
"""Keys of a config on which no state depends."""


class EncoderParts(NamedTuple):
    """An encoder's model and its fast tokenizer."""

    model: Any
    tokenizer: Any


class _Loaded(NamedTuple):
    """All that was read from an encoder's folder."""

    folder: Path
    parts: EncoderParts
    digest: str
    head: torch.nn.Module | None

    @property
    def whole_digest(self) -> str:
        """The hash of the encoder together with its head. With none, this is `digest`."""
        if self.head is None:
            return self.digest
        digest = hashlib.sha256(self.digest.encode())
        for weight in self.head.parameters():
            digest.update(weight.detach().contiguous().numpy().data)
        return digest.hexdigest()[:_DIGEST_LENGTH]


def describe(name: str) -> EncoderName:
    """Look up a folder, a model's name or `name@revision`, and download what is not yet cached."""
    name = locations.absolute(name)
    found = _find(name)
    config = found.parts.model.config
    if found.head:
        logger.info(
            "%s is a token classifier: a teacher or a frozen encoder also learns from its %d "
            "labels, while --tune-encoder replaces them",
            name,
            config.num_labels,
        )
    return EncoderName(
        name=locations.pinned(name, found.folder),
        digest=found.whole_digest,
        width=config.hidden_size,
        layers=config.num_hidden_layers,
        head_labels=config.num_labels if found.head else 0,
    )


def load(encoder: EncoderName, *, folder: Path | None = None) -> EncoderParts:
    """Load the pretrained weights, from `folder` if one is given.

    All callers in a process share them, so copy the model before you train or move it.
    """
    return _checked(encoder, folder).parts


def load_head(encoder: EncoderName, *, folder: Path | None = None) -> torch.nn.Module | None:
    """Give the layers from the last states to a classifier's label scores, if `encoder` has any."""
    return _checked(encoder, folder).head if encoder.head_labels else None


def folder_of(encoder: EncoderName, *, folder: Path | None = None) -> Path:
    """Find the folder from which `load` reads an encoder's files."""
    return _checked(encoder, folder).folder


def holds(folder: Path, encoder: EncoderName) -> bool:
    """Tell whether a folder holds this very encoder."""
    with suppress(AuxtagError):
        return bool(_checked(encoder, folder))
    return False


def blueprint(parts: EncoderParts) -> dict[str, str]:
    """Write all of an encoder but its weights as text."""
    config = parts.model.config.to_json_string(use_diff=False)
    return {"config": config, "tokenizer": parts.tokenizer.to_str()}


def rebuild(encoder: EncoderName, texts: dict[str, str]) -> EncoderParts:
    """Build an encoder with random weights from the `texts` that `blueprint` gave."""
    with _transformers(encoder.name) as transformers:
        from tokenizers import Tokenizer

        config = transformers.AutoConfig.for_model(**json.loads(texts["config"]))
        model = transformers.AutoModel.from_config(config, trust_remote_code=False)
        return EncoderParts(model, Tokenizer.from_str(texts["tokenizer"]))


def _checked(encoder: EncoderName, folder: Path | None) -> _Loaded:
    """Load an encoder, and refuse it if it is not the one that its digest names."""
    name = str(folder.resolve()) if folder else encoder.name
    if Path(name).is_absolute() and not Path(name).is_dir():
        raise AuxtagError(
            f"{name}: the folder of the model's encoder is gone; move it back, or into the model's "
            "folder under the name encoder"
        )
    found = _find(name)
    digest = found.whole_digest if encoder.head_labels else found.digest
    if encoder.digest != digest and not has_inherited_digest(
        encoder.digest, found.folder, _behaviour(found.parts.tokenizer)
    ):
        raise AuxtagError(
            f"{name}: its weights, settings or tokenizer are not those that the model was trained "
            "with; put those in a folder named encoder inside the model's folder"
        )
    return found


def _find(name: str) -> _Loaded:
    """Load an encoder, and download it only if the files on disk do not suffice."""
    with _transformers(name):
        try:
            folder = locations.on_disk(name)
            if folder:
                return _read(folder, _stamps(folder))
        except AuxtagError:
            if Path(name).is_absolute():
                raise
        locations.check_on_hub(name)
        repository, revision = locations.split(name)
        logger.info("downloading %s", name)
        _parts(repository, revision=revision)
        folder = locations.on_disk(name)
        if not folder:
            raise OSError("its download is not in Hugging Face's cache")
        return _read(folder, _stamps(folder))


def _stamps(folder: Path) -> frozenset[tuple[str, int, int]]:
    """List each file's name, size and time, so that a folder that has changed is read again."""
    files = [file for file in folder.iterdir() if file.is_file()]
    return frozenset((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)


@lru_cache(maxsize=2)  # a study may have a teacher and an encoder
@torch.inference_mode(False)
def _read(folder: Path, _stamps: object) -> _Loaded:
    parts = _parts(str(folder))
    return _Loaded(folder, parts, _digest(parts), _head(folder, parts.model.config))


def _head(folder: Path, config: Any) -> torch.nn.Module | None:
    """Read what a token classifier puts on its encoder, if the folder holds weights for that."""
    if not any(name.endswith("ForTokenClassification") for name in config.architectures or ()):
        return None
    with _transformers(str(folder)) as transformers:
        classifier, loading = transformers.AutoModelForTokenClassification.from_pretrained(
            folder,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            trust_remote_code=False,
            use_safetensors=True,
        )
    if loading["missing_keys"] or loading["mismatched_keys"]:
        logger.warning("%s: its head's weights do not fit its config, so it has no head", folder)
        return None
    layers = [part for part in classifier.children() if part is not classifier.base_model]
    return torch.nn.Sequential(*layers).eval()


def _parts(name: str, *, revision: str = "main") -> EncoderParts:
    """Load a model and its tokenizer through `transformers`, and check that they fit."""
    safely = {"trust_remote_code": False, "revision": revision}
    with _transformers(name) as transformers:
        config = transformers.AutoConfig.from_pretrained(name, **safely)
        if config.is_encoder_decoder:
            raise AuxtagError(f"{name}: has a decoder; give an encoder such as bert-base-cased")
        wrapper = transformers.AutoTokenizer.from_pretrained(name, **safely)
        tokenizer = wrapper.backend_tokenizer
        if 2 * tokenizer.get_vocab_size() < config.vocab_size:
            raise AuxtagError(f"{name}: lacks its tokenizer; save that into the same folder")
        tokenizer.no_padding()
        tokenizer.no_truncation()
        model, loading = transformers.AutoModel.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, use_safetensors=True, **safely
        )
    missing = [key for key in loading["missing_keys"] if not key.startswith("pooler.")]
    if missing:
        raise AuxtagError(f"{name}: its weights do not fit its config, and lack {min(missing)}")
    return EncoderParts(model, tokenizer)


def _digest(parts: EncoderParts) -> str:
    """Hash the weights' values, the settings that are not defaults, and what the tokenizer does.

    So the hash is the same however the files are laid out, and whichever heads they also hold.
    """
    config = parts.model.config
    usual = type(config)().to_dict()
    settings = {k: v for k, v in config.to_dict().items() if v != usual.get(k) and k not in _IDLE}
    digest = hashlib.sha256(json.dumps([config.model_type, settings], sort_keys=True).encode())
    for name, weight in sorted(parts.model.named_parameters()):
        if not name.startswith("pooler."):
            digest.update(weight.detach().contiguous().numpy().data)
    digest.update(_behaviour(parts.tokenizer))
    return digest.hexdigest()[:_DIGEST_LENGTH]


def _behaviour(tokenizer: Any) -> bytes:
    """Describe a tokenizer by its vocabulary and by how it splits a short text."""
    pieces = tokenizer.encode(" Café ABC 42", add_special_tokens=False).ids
    return json.dumps([sorted(tokenizer.get_vocab().items()), pieces]).encode()


@contextmanager
def _transformers(name: str) -> Iterator[Any]:
    """Yield the library, without its progress bars and its notes on the heads that go unused."""
    with needing_extra("encoders", "a pretrained encoder"):
        import transformers
    log = transformers.utils.logging
    level = log.get_verbosity()
    had_bars = log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield transformers
    except (OSError, ValueError, AttributeError, TypeError, SafetensorError) as error:
        raise AuxtagError(
            f"{name}: cannot be loaded as an encoder ({str(error).splitlines()[0]}); give the name "
            "of a Hugging Face model, or a folder, with safetensors weights and a fast tokenizer"
        ) from error
    finally:
        log.set_verbosity(level)
        if had_bars:
            log.enable_progress_bar()
