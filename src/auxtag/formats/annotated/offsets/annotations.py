"""Which annotation of each text is read, and the notices that say so."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from auxtag.data.document import Document
from auxtag.formats.annotated.offsets.items import Item, Mark, is_blank
from auxtag.formats.annotated.strings import cuts_word

logger = logging.getLogger(__name__)


def latest(items: Iterable[Item]) -> list[Item]:
    """Make one item of each text's annotations. It stands where the last of them does."""
    found: dict[Hashable, list[Item]] = {}
    for item in items:
        if not item.left_out:
            key = item if item.key is None else item.key
            found[key] = [*found.pop(key, ()), item]
    return [reduce(_after, sorted(own, key=lambda item: item.time)) for own in found.values()]


def _after(earlier: Item, item: Item) -> Item:
    """Put a later annotation in place of an earlier one, or add it to that."""
    if _is_bare(item):
        return earlier
    if _is_bare(earlier):
        return item
    if item.is_partial or _is_another_pass(earlier, item):
        return _added(earlier, item)
    return replace(item, is_repeated=True)


def _is_bare(item: Item) -> bool:
    """Tell whether an item says nothing sure about its spans."""
    has_nothing = item.is_partial and not item.reviewed and not _marks(item)
    return has_nothing or item.may_be_unseen or bool(item.doubt)


def _marks(item: Item) -> list[Mark]:
    return [mark for marks in item.layers.values() for mark in marks]


def _is_another_pass(earlier: Item, item: Item) -> bool:
    """Tell whether an annotation adds to an earlier one, and does not correct it.

    An answer to the same question about any of the same types is a correction.
    """
    if item.question is None:
        return False
    types = {mark.label for mark in _marks(earlier)}
    return item.question != earlier.question or types.isdisjoint(m.label for m in _marks(item))


def _added(earlier: Item, item: Item) -> Item:
    """Add spans to an earlier annotation. Each replaces those that it contradicts."""
    layers = dict(earlier.layers)
    for name, marks in item.layers.items():
        kept = (old for old in layers.get(name, ()) if not any(_clash(old, new) for new in marks))
        layers[name] = [*kept, *marks]
    reviewed = None
    if all(each.is_partial or each.reviewed is not None for each in (earlier, item)):
        reviewed = [*(earlier.reviewed or ()), *(item.reviewed or ())]
        reviewed += [mark for each in (earlier, item) if each.is_partial for mark in _marks(each)]
    return replace(
        item,
        layers=layers,
        reviewed=reviewed,
        is_partial=earlier.is_partial and item.is_partial,
        is_repeated=earlier.is_repeated,
    )


def _clash(old: Mark, new: Mark) -> bool:
    """Tell whether two spans give one stretch two types, or one mention two extents."""
    overlap = old.start < new.end and new.start < old.end
    is_same_stretch = (old.start, old.end) == (new.start, new.end)
    return is_same_stretch or (overlap and old.label == new.label)


def report_items(items: Sequence[Item], documents: Mapping[Item, Document]) -> None:
    """Warn of the `items` of a file that are left out, and of `documents` that are not plain."""
    places = defaultdict(list)
    for item in items:
        if item.left_out:
            places[f"left out, as it is {item.left_out}"].append(item.place)
    for item, document in documents.items():
        for notice in item.notices:
            places[notice].append(item.place)
        if item.doubt:
            places[item.doubt].append(item.place)
        elif not document.known:
            places["is not annotated, so none of its labels is known"].append(item.place)
        elif item.is_partial and document.spans:
            notice = "has yes-or-no answers, so only the accepted spans are known"
            places[notice].append(item.place)
        if item.is_repeated:
            notice = "this text is annotated more than once, and only the latest annotation is read"
            places[notice].append(item.place)
    for notice, found in places.items():
        logger.warning("%s: %s (%s in all)", found[0], notice, f"{len(found):,}")


def report_spans(documents: Mapping[Item, Document], layer: str) -> None:
    """Warn of the spans that are not gold just as their file has them."""
    counts: Counter[str] = Counter()
    places: dict[str, str] = {}
    for item, document in documents.items():
        for fate in () if item.doubt else _fates(item, document, layer):
            counts[fate] += 1
            places.setdefault(fate, item.place)
    total = sum(len(item.layers.get(layer, ())) for item in documents)
    for fate, count in counts.items():
        logger.warning(
            "%s: %d of the %d spans %s (the first is here)", places[fate], count, total, fate
        )


def _fates(item: Item, document: Document, layer: str) -> Iterator[str]:
    """Give a notice for each span that is not gold just as its file has it."""
    for mark in item.layers.get(layer, ()):
        stretches = mark.stretches(item.text)
        if all(is_blank(item.text, *stretch) for stretch in stretches):
            yield "were empty or blank, and were left out"
        elif mark.label is None:
            yield "had no label, so that their text counts as not reviewed"
        elif len(stretches) > 1:
            yield "had gaps, and became one span a part"
    marks = item.layers.get(layer, ())
    if len(marks) > 1 and all(_looks_shifted(mark, item.text) for mark in marks):
        yield from ["cut words, as if their text had changed since; check them"] * len(marks)
    for _ in range(len(document.spans) - len(document.gold)):
        yield "lie outside what was reviewed, and are neither learnt nor scored"


def _looks_shifted(mark: Mark, text: str) -> bool:
    is_cut = cuts_word(text, mark.start) or cuts_word(text, mark.end)
    return mark.quote is None and (is_cut or text[mark.start : mark.start + 1].isspace())
