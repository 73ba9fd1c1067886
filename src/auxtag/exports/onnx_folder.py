"""The files of an ONNX folder, which `runtime.exported` reads. Every export holds one."""

import hashlib
import io
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from auxtag.runtime.codec import SpanDecoder
from auxtag.runtime.engine import Parts
from auxtag.runtime.exported import DESCRIPTION, FORMAT_VERSION
from auxtag.runtime.lookups.kinds import kind_of

Files = dict[str, bytes]
"""Contents by relative path."""


def onnx_files(parts: Parts, splitting: str | dict[str, Any]) -> Files:
    """Make the files of an ONNX folder. `splitting` is the model's way of cutting text."""
    files: Files = {}
    stamp = {"format": "auxtag onnx", "format_version": FORMAT_VERSION, "splitting": splitting}
    described = stamp | _described(parts, files, prefix="")
    return files | {DESCRIPTION: json.dumps(described, allow_nan=False).encode()}


def _described(parts: Parts, files: Files, *, prefix: str) -> dict[str, Any]:
    """Describe a network in JSON values, and add its files to `files` under `prefix`."""

    def stored(name: str, content: bytes) -> str:
        files[prefix + name] = content
        return prefix + name

    def stored_array(name: str, array: Any) -> str:
        if array.dtype == np.uint8:  # which is how a lookup holds JSON
            return stored(f"{name}.json", array.tobytes())
        buffer = io.BytesIO()
        np.save(buffer, array)
        # Windows cannot replace a file that a tagger has mapped, so new content gets a new name.
        digest = hashlib.sha256(buffer.getbuffer()).hexdigest()[:16]
        return stored(f"{name}-{digest}.npy", buffer.getvalue())

    ((decoder, learnt),) = parts.outputs
    transitions = None
    if decoder.is_chain:
        moves = decoder.barred + learnt
        transitions = np.where(np.isinf(moves), np.array(None), moves).tolist()
    return {
        "task": asdict(decoder.task),
        "biases": (decoder.task.outside_bias * decoder.bias_shares + 0).tolist(),
        "threshold": decoder.threshold if isinstance(decoder, SpanDecoder) else None,
        "transitions": transitions,
        "words": parts.words and stored("words.onnx", parts.words.content),
        "sentences": stored("sentences.onnx", parts.sentences.content),
        "lookups": [
            {
                "kind": kind_of(lookup),
                "width": lookup.width,
                "files": {
                    name: stored_array(f"lookup{n}.{name}", array)
                    for name, array in lookup.arrays().items()
                },
            }
            for n, lookup in enumerate(parts.lookups)
        ],
        "feeders": [
            _described(feeder, files, prefix=f"feeder{n}.")
            for n, feeder in enumerate(parts.feeders)
        ],
        "alphabet": parts.vocabulary.alphabet,
        "features": parts.vocabulary.rows,
    }
