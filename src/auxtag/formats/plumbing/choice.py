"""Which layer is the task where the user names none: the last, unless it cannot be meant."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from auxtag.data.spellings import has_spans

Cells = Callable[[str], Iterable[Sequence[str]]]
"""From a layer's name to its cells as text, sentence by sentence."""

_OUTSIDE, _BLANK = {"O", "o", "0", "*"}, {"", "_", "-", "None"}
_PROBABILITY = re.compile(r"[01]\.\d+|\d(\.\d+)?e-\d+")
_COREFERENCE = re.compile(r"[-_]|[()|0-9]+")
_ASIDE = re.compile(
    r"lang(uage)?s?([ _-]?ids?)?|annotators?([ _-]?ids?)?|notes?|comments?|misc|spans", re.I
)


class Choice(NamedTuple):
    layer: str
    doubt: str = ""
    """What speaks against the last layer."""
    rival: str | None = None
    """If the last layer is taken: another that may have been meant."""


def choose_layer(layers: Sequence[str], cells: Cells) -> Choice:
    """Among one or more layers, none of which holds probabilities."""
    *others, last = layers
    if not others or _holds_spans(last, cells) or all(len(each) < 2 for each in cells(last)):
        return Choice(last)
    usable = [layer for layer in others if not _doubt(layer, cells) or _holds_spans(layer, cells)]
    with_spans = [layer for layer in usable if _holds_spans(layer, cells)]
    if not (doubt := _doubt(last, cells)) or not usable:
        return Choice(last, rival=with_spans[-1] if with_spans else None)
    if with_spans:
        return Choice(with_spans[-1], doubt)
    # Plain labels take over only from a column that cannot be a task, as one all outside can.
    if all(len(set(each)) == 1 for each in cells(last)) and not _values(last, cells) & _OUTSIDE:
        return Choice(usable[-1], doubt)
    return Choice(last, doubt, usable[-1]) if len(_values(last, cells)) == 1 else Choice(last)


def holds_probabilities(layer: str, cells: Cells) -> bool:
    """As a tagger writes them after its labels. `0.0` and `1.0` alone may be labels."""
    if layer.endswith(".confidence"):
        return True
    if not all(map(_PROBABILITY.fullmatch, chain.from_iterable(cells(layer)))):
        return False
    return any(len(value) > 3 for value in _values(layer, cells))


def _doubt(layer: str, cells: Cells) -> str:
    values = _values(layer, cells)
    if len(values) == 1:
        return f"holds only {min(values)!r}"
    if all(len(set(each) - _BLANK) < 2 for each in cells(layer)) and not values & _OUTSIDE:
        return "holds one value a sentence, such as its annotator or its language"
    if any("(" in value for value in values) and all(map(_COREFERENCE.fullmatch, values)):
        return "holds chains of coreference"
    if "" in values:
        return "has empty cells"
    return f"is called {layer!r}" if _ASIDE.fullmatch(layer) else ""


def _holds_spans(layer: str, cells: Cells) -> bool:
    """Integers do not show it, so there the name counts."""
    values = _values(layer, cells) - {""}
    is_numbered = len(values) > 1 and all(value.lstrip("-").isdecimal() for value in values)
    return layer.lower().startswith("ner") if is_numbered else has_spans(values)


def _values(layer: str, cells: Cells) -> set[str]:
    return set(chain.from_iterable(cells(layer)))
