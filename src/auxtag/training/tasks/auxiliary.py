"""How an auxiliary task is asked for: `SOURCE[@LAYER][,OPTION=VALUE]...`."""

import difflib
import math
import os.path
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

from auxtag.data.corpus import Corpus
from auxtag.data.splits import check_size
from auxtag.exceptions import AuxtagError
from auxtag.formats.corpora import SourceLike
from auxtag.formats.paths import under
from auxtag.formats.source import Locate, Source, as_source
from auxtag.signals.derived import DERIVED_TASKS, Derived, is_derived, with_path
from auxtag.signals.functions import Function

_AUX = re.compile(r"(?P<source>.+?)(?:@(?P<layer>-?\w*))?(?P<options>(?:,\w+=[^,+/]*)*)", re.DOTALL)


@dataclass(frozen=True)
class Aux:
    """An auxiliary task, and how it is attached.

    The task is a source, a derived task such as `freqbin`, or a function from a sentence's tokens
    to their labels.
    """

    source: SourceLike | Function
    _: KW_ONLY
    layer: int | Literal["inner", "outer"] = "outer"
    weight: float = 1.0
    """The factor of its loss; the main task's weight is 1."""
    head: Literal["softmax", "crf"] = "softmax"
    name: str | None = None
    """The task's name, by default the source's own."""
    size: float = 1
    """How much of its training split to use: a share up to 1, or a number of sentences."""
    use: Literal["loss", "feature", "start"] = "loss"
    """As a `feature`, it is learnt by a network of its own, and its predictions are an input. As a
    `start`, it is learnt first, and the main task carries on from those weights.
    """
    shuffled: bool = False
    """Whether its labels are dealt out at random, which makes it a control."""

    def __post_init__(self) -> None:
        is_number = isinstance(self.layer, int) and self.layer > 0
        if self.layer not in ("inner", "outer") and not is_number:
            raise AuxtagError(f"expected a layer from 1, inner or outer; got {self.layer!r}")
        if not (isinstance(self.weight, int | float) and 0 < self.weight < math.inf):
            raise AuxtagError(f"expected a weight above 0, such as 0.5; got {self.weight!r}")
        if self.head not in ("softmax", "crf"):
            raise AuxtagError(f"expected the head softmax or crf; got {self.head!r}")
        if self.use not in ("loss", "feature", "start"):
            raise AuxtagError(f"expected the use loss, feature or start; got {self.use!r}")
        if not isinstance(self.shuffled, bool):
            raise AuxtagError(f"expected shuffled to be true or false; got {self.shuffled!r}")
        check_size(self.size)

    def derived(self, locate: Locate = as_source) -> Derived | None:
        """Give the derived task that its source names, or `None` if the source is a corpus."""
        source = self.source
        if callable(source) or (isinstance(source, str) and is_derived(source)):
            return Derived.of(source, locate)
        return None

    @property
    def suffix(self) -> str:
        """What follows the source when this is written as text."""
        suffix = ""
        if self.layer != "outer":
            suffix += f"@{self.layer}"
        if self.weight != 1:
            suffix += f",weight={self.weight:g}"
        if self.head != "softmax":
            suffix += f",head={self.head}"
        if self.size != 1:
            suffix += f",size={self.size:.12g}"
        if self.use != "loss":
            suffix += f",use={self.use}"
        if self.shuffled:
            suffix += ",shuffled=true"
        return suffix


OPTIONS = tuple(field.name for field in fields(Aux) if field.name not in ("source", "layer"))

AuxLike: TypeAlias = str | Path | Corpus | Aux | Function
Candidates: TypeAlias = AuxLike | Sequence[AuxLike | Sequence[AuxLike]]


def as_auxes(given: AuxLike | Iterable[AuxLike] | None, *, base: Path | None = None) -> list[Aux]:
    """Flatten one or several auxiliary tasks; a text may join several with `+`.

    Relative paths in a text start from `base`.
    """
    if isinstance(given, Aux):
        return [given]
    if isinstance(given, Path | Corpus) or callable(given):
        return [Aux(given)]
    if isinstance(given, str):
        return _parse(given, base)
    items = list(given or ())
    if not all(isinstance(item, str | Path | Corpus | Aux) or callable(item) for item in items):
        raise AuxtagError(
            "expected each auxiliary task as a text, a path, a Corpus or an Aux; "
            "wrap sentences held in memory as Aux(sentences)"
        )
    return [aux for item in items for aux in as_auxes(item, base=base)]


def _parse(text: str, base: Path | None) -> list[Aux]:
    """Split at `+` only where the whole text names nothing, so that paths may hold any sign."""
    pieces = text.split("+")
    for end in range(len(pieces), 0, -1):
        rest = pieces[end:]
        if rest == [""]:  # A `+` at the very end joins nothing.
            continue
        aux = _parse_one("+".join(pieces[:end]), base)
        if aux:
            others = _parse("+".join(rest), base) if rest else []
            return [aux, *others]
    example = next(iter(difflib.get_close_matches(text, DERIVED_TASKS, n=1)), "freqbin")
    raise AuxtagError(
        f"{text!r}: no such file, folder or derived task; give a source or a task such as "
        f"{example}, optionally followed by @LAYER (repeat --aux for more, or join them with +)"
    )


def _parse_one(text: str, base: Path | None) -> Aux | None:
    """Parse the text of a single task, or give `None` if it names nothing."""
    match = _AUX.fullmatch(text)
    if match is None:
        return None
    source = match["source"]
    derived = _derived_text(source, base) if is_derived(source) else None
    if derived:
        source = derived
        if match["layer"] == "outer" and Derived.of(source).task.traits.direction is not None:
            raise AuxtagError(f"{text}: higher layers have seen the answer; leave out @outer")
    else:
        whole = under(base, text)
        source = under(base, source)
        if os.path.exists(whole):
            return Aux(Path(whole))
        if not _names_a_source(source):
            return None
    options: dict[str, Any] = dict(item.split("=", 1) for item in match["options"].split(",")[1:])
    unknown = options.keys() - set(OPTIONS)
    if unknown:
        raise AuxtagError(f"{text}: no option is called {min(unknown)}; give {', '.join(OPTIONS)}")
    options |= {key: typed(value) for key, value in options.items() if key != "name"}
    layer = match["layer"]
    if layer is not None:
        options["layer"] = int(layer) if layer.isdecimal() else layer
    return Aux(source, **options)


def _derived_text(source: str, base: Path | None) -> str | None:
    """Start a derived task's path from `base`, or give `None` if a `+` in it joins another task."""
    if "+" not in source:
        return with_path(source, partial(under, base))
    with suppress(AuxtagError):
        source = with_path(source, partial(under, base))
        file = Derived.of(source).request.source
        if file.exists and not file.column:
            return source
    return None


def typed(text: str) -> bool | float | str:
    """Read a value from the command line as a truth value, a number, a share, or else as text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.isdecimal():
        return int(text)
    if re.fullmatch(r"(\d+\.?\d*|\.\d+)(e-?\d+)?", text):
        return float(text)
    # 200% must not turn into 2, which as a size means two sentences.
    if re.fullmatch(r"(100|\d\d?(\.\d*)?) ?%", text):
        return float(text[:-1]) / 100
    return text


def _names_a_source(text: str) -> bool:
    try:
        source = Source.parse(text)
    except OSError:
        return False
    return source.exists and "+" not in (source.column or "")
