"""Which layer is the task where the user names none: the last, unless it cannot be meant."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from auxtag.runtime.schemes import split_label
from auxtag.runtime.spellings import has_spans

Cells = Callable[[str], Iterable[Sequence[str]]]
"""From a layer's name to its cells as text, sentence by sentence."""

_OUTSIDE = {"O", "o", "0", "*"}
_BLANK = {"", "_", "-", "None"}
_PROBABILITY = re.compile(r"[01]\.\d+|\d(\.\d+)?e-\d+")
_COREFERENCE = re.compile(r"[-_]|[()|0-9]+")
_ASIDE = re.compile(
    r"lang(uage)?s?([ _-]?ids?)?|annotators?([ _-]?ids?)?|misc|spans|"
    r"(\w+[ _-])?(note|comment|remark|observation|memo|status|reviewer)s?",
    re.I,
)
_OFFSET = re.compile(r"((char|token)[ _-]?)?(start|begin|end|offsets?)([ _-]?(char|offset))?", re.I)


class LayerChoice(NamedTuple):
    """The layer that is taken as the task, with what a notice should say about it."""

    layer: str
    doubt: str = ""
    """What speaks against the last layer."""
    rival: str | None = None
    """If the last layer is taken: another that may have been meant."""


def choose_layer(layers: Sequence[str], cells: Cells) -> LayerChoice:
    """Choose the task among one or more layers, none of which holds probabilities."""
    *others, last = layers
    if others and _holds_spans(last, cells) and _is_nested(last, others[-1], cells):
        return LayerChoice(others[-1], "holds a few spans that nest in the column before it")
    if not others or _holds_spans(last, cells) or all(len(each) < 2 for each in cells(last)):
        return LayerChoice(last)
    with_spans = [layer for layer in others if _holds_spans(layer, cells)]
    usable = [name for name in others if name in with_spans or not _doubt(name, with_spans, cells)]
    doubt = _doubt(last, with_spans, cells)
    if not doubt or not usable:
        return LayerChoice(last, rival=with_spans[-1] if with_spans else None)
    if with_spans:
        return LayerChoice(with_spans[-1], doubt)
    # Plain labels take over only from a column that cannot be a task, as one all outside can.
    is_flat = all(len(set(each)) == 1 for each in cells(last))
    if _OFFSET.fullmatch(last) or (is_flat and not _values(last, cells) & _OUTSIDE):
        return LayerChoice(usable[-1], doubt)
    return (
        LayerChoice(last, doubt, usable[-1])
        if len(_values(last, cells)) == 1
        else LayerChoice(last)
    )


def most_alike(layer: str, others: Sequence[str], cells: Cells) -> str:
    """Find the last of `others` that shares a label with `layer`, or else the last of them all."""
    labels = _values(layer, cells) - _OUTSIDE - _BLANK
    return next((name for name in reversed(others) if labels & _values(name, cells)), others[-1])


def holds_probabilities(layer: str, cells: Cells) -> bool:
    """Tell whether a layer holds a tagger's probabilities. `0.0` and `1.0` alone may be labels."""
    if layer.endswith(".confidence"):
        return True
    if not all(map(_PROBABILITY.fullmatch, chain.from_iterable(cells(layer)))):
        return False
    return any(len(value) > 3 for value in _values(layer, cells))


def _doubt(layer: str, with_spans: Sequence[str], cells: Cells) -> str:
    """Say what speaks against a layer as the task, if anything does."""
    values = _values(layer, cells)
    if len(values) == 1:
        return f"holds only {min(values)!r}"
    if all(len(set(each) - _BLANK) < 2 for each in cells(layer)) and not values & _OUTSIDE:
        # An annotator signs every token or every span, while a task may have one target.
        signed = _marked(layer, cells)
        spans = (_marked(name, cells) for name in with_spans)
        if not values & _BLANK or any(2 * len(signed & s) > len(signed | s) for s in spans):
            return "holds one value a sentence, such as its annotator or its language"
    if any("(" in value for value in values) and all(map(_COREFERENCE.fullmatch, values)):
        return "holds chains of coreference"
    if "" in values:
        return "has empty cells"
    return f"is called {layer!r}" if _ASIDE.fullmatch(layer) or _OFFSET.fullmatch(layer) else ""


def _is_nested(layer: str, outer: str, cells: Cells) -> bool:
    """Tell whether a layer holds a few spans inside those of `outer`, as in GermEval.

    Entities also lie inside chunks, but have other types.
    """
    own, its = ({split_label(v)[1] for v in _values(n, cells)} - {""} for n in (layer, outer))
    if not own & its:
        return False
    inner, around = _marked(layer, cells), _marked(outer, cells)
    return 2 * len(inner) < len(around) and len(inner & around) > 0.9 * len(inner)


def _marked(layer: str, cells: Cells) -> set[int]:
    """Find the places of the tokens that have a label other than outside."""
    unmarked = _OUTSIDE | _BLANK
    return {at for at, cell in enumerate(chain.from_iterable(cells(layer))) if cell not in unmarked}


def _holds_spans(layer: str, cells: Cells) -> bool:
    """Tell whether a layer marks spans. Integers do not show it, so there the name counts."""
    values = _values(layer, cells) - {""}
    is_numbered = len(values) > 1 and all(value.lstrip("-").isdecimal() for value in values)
    return layer.lower().startswith("ner") if is_numbered else has_spans(values)


def _values(layer: str, cells: Cells) -> set[str]:
    return set(chain.from_iterable(cells(layer)))
