"""The regions that a task of Label Studio has, and which string of its data they mark."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.items import Mark, Record
from auxtag.formats.annotated.offsets.records import listed, mark_of

LINK = re.compile(r"(\w+://|/data/)\S+")
_LABELLING = ("labels", "taxonomy", "choices")


class Region(NamedTuple):
    """A span of a task, with the layer and the tags that it belongs to."""

    layer: str
    mark: Mark
    tags: Record
    """Its `from_name` and `to_name`."""
    is_labels: bool
    """Whether its tag is `Labels`. Any other may only add detail to the regions of one."""


class Annotation(NamedTuple):
    """What one annotator, or one model, made of a task."""

    regions: Sequence[Region] = ()
    is_done: bool = False
    is_cancelled: bool = False
    unread: Collection[str] = ()
    is_repeated: bool = False
    is_predicted: bool = False


def are_regions(value: Any) -> bool:
    """Tell whether a value is a list of labelled regions, as JSON-MIN has them."""
    first = value[0] if isinstance(value, list) and value else None
    return (
        isinstance(first, dict) and "start" in first and any(k.endswith(_LABELLING) for k in first)
    )


def annotation_of(task: Record, place: str, layer: str = "") -> Annotation:
    """Read the annotation of a task that is marked as ground truth, or else the latest.

    Args:
        task: A task in the full layout.
        place: Where it stands, for messages.
        layer: The key of the predictions, if those are wanted. It then holds all of their regions.
    """
    key = layer or ("completions" if "completions" in task else "annotations")
    given = [found for found in listed(task, key, place) if isinstance(found, dict)]
    done = [found for found in given if not (found.get("was_cancelled") or found.get("skipped"))]
    if not done:
        return Annotation(is_cancelled=bool(given))
    done.sort(key=_precedence)
    regions: list[Region] = []
    unread = set()
    for result in (r for r in listed(done[-1], "result", place) if isinstance(r, dict)):
        value = result.get("value")
        if isinstance(value, dict) and "start" in value:
            tags = {name: str(result[name]) for name in ("from_name", "to_name") if name in result}
            name = layer or tags.get("from_name", "label")
            regions += [Region(name, m, tags, "labels" in value) for m in _marks(value, place)]
        else:
            unread.add("relations" if "from_id" in result else "labels of whole texts")
    texts = {region.tags.get("to_name", "") for region in regions} - {""}
    if len(texts) > 1:
        raise AuxtagError(
            f"{place}: has spans in several texts ({', '.join(sorted(texts))}); keep those of one"
        )
    return Annotation(
        regions, is_done=True, unread=unread, is_repeated=len(done) > 1, is_predicted=bool(layer)
    )


def _precedence(annotation: Record) -> tuple[bool, str]:
    """Rank ground truth above the other annotations, and then a later above an earlier one."""
    time = annotation.get("updated_at") or annotation.get("created_at")
    return bool(annotation.get("ground_truth")), str(time)


def _marks(value: Record, place: str) -> list[Mark]:
    """Make a mark for each label of a region.

    A path in a taxonomy is joined by slashes. A rating or a comment is no label.
    """
    kinds = {key for key in value if key.endswith("labels")} - {"labels"}
    if kinds:
        raise AuxtagError(
            f"{place}: has {min(kinds)}, whose offsets are not those of a plain text; annotate "
            "with the tags Text and Labels"
        )
    found = [label for key in _LABELLING for label in listed(value, key, place)]
    labels = ["/".join(map(str, path)) if isinstance(path, list) else path for path in found]
    return [mark_of(value | {"label": label}, place) for label in labels or [""]]


def text_keys(data: Sequence[Record], annotations: Sequence[Annotation]) -> list[str]:
    """Rank the keys that may hold the text that was shown, the likeliest first.

    The export does not say which it was, so all its tasks vote. The likeliest is the one that the
    spans fit, or that they name, or else `text`, or else the longest.

    Args:
        data: Each task's `data`.
        annotations: Each task's annotation.
    """
    votes: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    for strings, annotation in zip(data, annotations, strict=True):
        marks = [region.mark for region in annotation.regions]
        for key, text in strings.items():
            if isinstance(text, str):
                is_prose = not LINK.fullmatch(text)
                vote = (
                    sum(bool(mark.quote) and (mark.quote or "") in text for mark in marks),
                    sum(mark.quote == text[mark.start : mark.end] for mark in marks),
                    sum(region.tags.get("to_name") == key for region in annotation.regions),
                    sum(is_prose and mark.end <= len(text) for mark in marks),
                    is_prose and key == "text",
                    len(text) if is_prose else 0,
                )
                votes[key].append(vote)
    totals = {key: [*map(sum, zip(*own, strict=True))] for key, own in votes.items()}
    return sorted(totals, key=totals.__getitem__, reverse=True)
