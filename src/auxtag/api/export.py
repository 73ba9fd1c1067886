"""The `export` verb."""

import logging
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from auxtag.exceptions import AuxtagError, check_names
from auxtag.exports import checking, wheel
from auxtag.exports.card import model_card
from auxtag.exports.folder import write_folder
from auxtag.exports.onnx_folder import onnx_files
from auxtag.formats.paths import user_path
from auxtag.inference.tagger import Tagger
from auxtag.records import write_atomically
from auxtag.runtime.exported import Exported
from auxtag.spec.building import parts_for
from auxtag.spec.concealing import concealed
from auxtag.spec.folder import read_model
from auxtag.switching import files_in

logger = logging.getLogger(__name__)

SOUND_AGREEMENT = 99


@dataclass(frozen=True, kw_only=True)
class ExportResult:
    """Says where an export is, and how closely it follows the original."""

    path: Path
    """The file or folder that was written."""
    agreement: checking.Fidelity

    def to_dict(self) -> dict[str, Any]:
        """Give the fields as JSON values."""
        return {"path": str(self.path), "agreement": asdict(self.agreement)}


def export(
    model: Tagger | str | Path,
    *,
    to: Literal["onnx", "wheel", "spacy"],
    out: str | Path,
    name: str | None = None,
    version: str | None = None,
    int8: bool = False,
    task: str | None = None,
) -> ExportResult:
    """Write one task of a model for use without PyTorch.

    Args:
        model: A tagger, or its folder.
        to: What to write: an ONNX folder, a wheel or a spaCy pipeline.
        out: The folder for it. That of a wheel may hold other files.
        name: What a wheel is imported as. By default it is made from the task's name.
        version: The version of a wheel or a spaCy pipeline, by default the time of the export.
        int8: Whether to compute in 8 bits, which is faster and changes a few labels.
        task: The task to export, by default the main one.
    """
    check_names([to], ("onnx", "wheel", "spacy"), "kind of export")
    stored = model._model if isinstance(model, Tagger) else read_model(user_path(model))
    encoder = stored.architecture.encoder
    if encoder:
        raise AuxtagError(
            f"the model runs the encoder {encoder.name} whenever it tags, which needs PyTorch; "
            "train with --teacher in place of --encoder to get one that can be exported"
        )
    stored = concealed(stored)  # An older model's tables are in the order of its text.
    original = Tagger(stored)
    (task,) = original._checked([task or original.tasks[0]])
    name = wheel.default_name(task) if name is None else name
    if to == "wheel":
        wheel.check_name(name)
    if to == "onnx" and version is not None:
        raise AuxtagError("--version is for a wheel or a spaCy pipeline; leave it out")
    is_numbered = version is not None
    version = wheel.version_for(version)
    if isinstance(model, Tagger) and model._tokeniser != model._model.tokeniser():
        logger.warning("the export splits text as the training data was, not by your tokeniser")
    (parts,) = parts_for(stored, [task], int8=int8, whole=True)
    path = user_path(out)
    files = onnx_files(parts, stored.splitting)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        onnx_folder = Path(scratch, "onnx")
        for file, content in files.items():
            write_atomically(onnx_folder / file, content)
        agreement = checking.agreement(Exported(onnx_folder), original, task)
        card = model_card(stored, parts, name=name, to=to, int8=int8, agreement=agreement)
        if to == "spacy":
            from auxtag.exports.spacy_pipeline import write_pipeline

            meta = {"name": name, "version": version}
            pipeline = Path(scratch, "spacy")
            write_pipeline(onnx_folder, stored.splitting, meta, pipeline)
            files = {relative: file.read_bytes() for relative, file in files_in(pipeline).items()}

    if to != "wheel":
        write_folder(files | {"README.md": card.encode()}, path)
    else:
        path = wheel.write_wheel(path, name, version, files, card, is_numbered=is_numbered)
    if agreement.percent < SOUND_AGREEMENT:
        remedy = "; leave out --int8" if int8 else ""
        logger.warning("the export often differs from the original%s", remedy)
    return ExportResult(path=path, agreement=agreement)
