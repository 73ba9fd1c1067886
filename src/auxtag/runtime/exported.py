"""Tagging with an ONNX folder. A wheel's `load` gives such a tagger."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .codec import decoder_for
from .decoding import Predictions
from .engine import Engine, Output, Parts
from .errors import AuxtagError
from .keys import key_of
from .labelling import Labelling
from .lookups.kinds import LOOKUPS
from .patterns import Rule
from .schemes import Scheme
from .session import Graph
from .spellings import Spelling
from .tagging import Tagging
from .tokeniser import LANGUAGE, Tokeniser, stored_tokeniser
from .vocabulary import Vocabulary

FORMAT_VERSION = 2
DESCRIPTION = "tagger.json"


class Exported(Tagging):
    """Tags as the `Tagger` that it came from does, for one task."""

    def __init__(
        self, folder: Path, tokeniser: Tokeniser | None = None, outside_bias: float | None = None
    ) -> None:
        """Open an ONNX folder. The other arguments take the place of the model's own."""
        described = json.loads((folder / DESCRIPTION).read_bytes())
        if described["format_version"] > FORMAT_VERSION:
            raise AuxtagError(f"{folder}: was exported by a later auxtag; upgrade auxtag")
        parts = _parts(folder, described, described["format_version"])
        ((decoder, transitions),) = parts.outputs
        if outside_bias is not None:
            decoder = decoder_for(decoder.task.with_bias(outside_bias))
        own = stored_tokeniser(described["splitting"] or LANGUAGE)
        super().__init__([decoder.task], tokeniser or own)
        self._folder = folder.resolve()
        self._engine = Engine(replace(parts, outputs=[Output(decoder, transitions)]))

    def with_bias(self, outside_bias: float) -> Self:
        """Make a tagger with another bias on the outside label.

        Args:
            outside_bias: The bias. Lower gives more recall, and higher more precision.
        """
        return type(self)(self._folder, self._tokeniser, outside_bias)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._folder, self._tokeniser, self.outside_bias)

    def _run(
        self,
        sentences: Sequence[Sequence[str]],
        contexts: Sequence[int],
        tasks: Sequence[str],
        confidence: bool,
    ) -> dict[str, Predictions]:
        return self._engine.predict(sentences, contexts, confidence=confidence)


def _parts(folder: Path, described: dict[str, Any], version: int) -> Parts:
    """Read the parts of the network that `described` gives, in this version of the format."""
    task = described["task"]
    schemes = {key: task[key] and Scheme(**task[key]) for key in ("inner_scheme", "scheme")}
    own = {"labels": tuple(task["labels"]), "spelling": Spelling(**task.get("spelling", {}))}
    rules = tuple(
        Rule(**rule | {"exceptions": tuple(rule["exceptions"])}) for rule in task.get("rules", ())
    )
    decoder = decoder_for(Labelling(**task | schemes | own | {"rules": rules}))
    # The decoder knows for itself which transitions are forbidden.
    transitions = np.nan_to_num(np.array(described["transitions"] or 0, np.float32))
    lookups = []
    for each in described["lookups"]:
        kind = LOOKUPS[each["kind"]]
        arrays = {name: _array(folder / file) for name, file in each["files"].items()}
        lookups.append(kind.from_arrays(arrays))
    key: Callable[[str], int] = int if version > 1 else key_of  # The first format held words.
    rows = {
        feature: {key(value): row for value, row in values.items()}
        for feature, values in described["features"].items()
    }
    return Parts(
        vocabulary=Vocabulary(rows=rows, alphabet=described["alphabet"]),
        lookups=lookups,
        words=Graph((folder / described["words"]).read_bytes()) if described["words"] else None,
        sentences=Graph((folder / described["sentences"]).read_bytes()),
        outputs=[Output(decoder, transitions)],
        feeders=[_parts(folder, feeder, version) for feeder in described["feeders"]],
    )


def _array(file: Path) -> NDArray[Any]:
    if file.suffix == ".json":
        return np.fromfile(file, np.uint8)
    return np.asarray(np.load(file, mmap_mode="r"))
