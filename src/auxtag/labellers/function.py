"""A user's function as a labeller."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeAlias

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.runtime.schemes import Extent

SpanFunction: TypeAlias = Callable[[str], Iterable[Any]]
"""Gives a text's spans: `(start, end, label)`, or dicts or objects with those three names."""

_FIELDS = ("start", "end", "label")


def label_with(function: SpanFunction, documents: Sequence[Document]) -> Iterator[Document]:
    """Give each document the spans that the function finds in its text."""
    for document in documents:
        found = function(document.text)
        if not isinstance(found, Iterable):
            raise AuxtagError(
                f"{document.name}: the function gave {found!r:.60}; have it give a list of spans"
            )
        yield document.with_spans([_extent(span, document) for span in found])


def _extent(span: object, document: Document) -> Extent:
    """Read the start, end and label of a span that the user's function gave."""
    if isinstance(span, tuple | list):
        fields = list(span)
    elif isinstance(span, Mapping):
        fields = [span.get(name) for name in _FIELDS]
    else:
        fields = [getattr(span, name, None) for name in _FIELDS]
    match fields:
        case [Integral() as start, Integral() as end, str(label)] if label and start < end:
            return int(start), int(end), label
    raise AuxtagError(
        f"{document.name}: the function gave {span!r:.60} as a span; have it give "
        "(start, end, label), with offsets in characters"
    )
