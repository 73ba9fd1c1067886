"""What a format with offsets is: a reader of documents, and a writer of them."""

import copy
import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from auxtag.data.corpus import Project, Sentence, Tokens
from auxtag.data.document import Document
from auxtag.data.views import sentences_in
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.annotations import latest, report_items, report_spans
from auxtag.formats.annotated.offsets.counting import in_code_points
from auxtag.formats.annotated.offsets.doubts import (
    LABELLED_BY,
    MODEL_LABELLED,
    is_suggestion,
    without_suggestions,
    without_tail,
)
from auxtag.formats.annotated.offsets.items import REJECTED, REVIEWED, Item, reviewed_in
from auxtag.formats.annotated.offsets.words import Cuts, cuts_of
from auxtag.formats.plumbing.base import Format
from auxtag.formats.plumbing.passage import Passage, passage_in
from auxtag.formats.source import Source
from auxtag.runtime.screening import Screen
from auxtag.runtime.spans import Stretch, part_of
from auxtag.runtime.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

PREDICTIONS = "predictions"
"""What `FILE:COLUMN` names to read model-labelled spans."""
NOT_TAGGED = "not_tagged"
"""The key that says why a document was not tagged, or not all of it."""


class Writing(NamedTuple):
    """What a writer is told about the spans of its documents."""

    are_tags: bool = False
    """Whether each is the plain label of one token."""
    are_predicted: bool = False
    project: Project = ()
    """The names in a project of Label Studio, for documents that do not come from one."""
    adds_tokens: bool = True
    """Whether a document without tokens gets some, in a format that has a place for them."""

    def is_predicted(self, document: Document) -> bool:
        """Tell whether a document's spans are a model's, made now or read as such."""
        return self.are_predicted or MODEL_LABELLED in document.meta


class Annotated(Format):
    """An open file of texts with spans by offset.

    A format defines `claims` and `items`, and for writing `suffix` and `dump`.
    """

    fields: tuple[str, ...] = ("tokens", "labels")
    plain: Collection[str] = ()
    """The layers that give each token a label, and mark no spans."""
    counts_utf16 = False
    is_exact = False
    """Whether `items` has offsets in code points for certain."""
    is_one_text = False
    """Whether a file holds one text, so that a corpus is a folder."""
    marks_tokens = False
    """Whether a span is a run of tokens, and so has no white space at an edge."""
    if_unmarked = ""
    """How to say that the last text was reviewed, in a format whose items `may_be_unseen`."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._documents: dict[str, dict[Item, Document]] = {}
        self._cuts: dict[str, dict[Item, Cuts]] = {}
        self._reported: set[str] = set()
        self._takes_predictions = source.column == PREDICTIONS
        self._is_for_training = False

    def items(self) -> Iterable[Item]:
        """Read the items, with offsets as the file has them."""
        raise NotImplementedError

    def settled(self, items: list[Item]) -> list[Item]:
        """Decide what only the whole file can show about its spans."""
        return items

    @staticmethod
    def dump(documents: Iterable[Document], writing: Writing) -> Iterator[str]:
        """Write the text of a file."""
        raise NotImplementedError

    @classmethod
    def files(cls, documents: Sequence[Document], writing: Writing) -> dict[str, bytes]:
        """Write all that is to be saved, by suffix."""
        return {cls.suffix: "".join(cls.dump(documents, writing)).encode()}

    def document(self, item: Item, layer: str) -> Document:
        """Make an item's document with the spans of one layer."""
        return item.document(layer)

    def load(self) -> None:
        _ = self._items_read

    def layer(self, column: str | None, *, or_else: str = "") -> str:
        """Find a layer. Spans that are all a model's are refused unless they are asked for."""
        if column is None and not self._takes_predictions and self.is_model_labelled():
            raise AuxtagError(
                f"{self.name}: every text is model-labelled, and nobody has changed or accepted "
                f"any; export them once annotated, or take them as they are as FILE:{PREDICTIONS}"
            )
        is_default = column == PREDICTIONS and self.fields == Annotated.fields
        return super().layer(None if is_default else column, or_else=or_else)

    def is_model_labelled(self) -> bool:
        labelled = [item for item in self._items_read if not item.is_partial or item.layers]
        return bool(labelled) and all(MODEL_LABELLED in item.meta for item in labelled)

    def take_as_predictions(self) -> None:
        self._takes_predictions = True

    def take_as_training(self) -> None:
        self._is_for_training = True

    def read(self) -> Iterator[Passage]:
        return self.bare_passages(None, keep_tokens=True)

    def bare_passages(self, tokeniser: Tokeniser | None, *, keep_tokens: bool) -> Iterator[Passage]:
        """Stream the sentences of every item, with no regard to its spans.

        Args:
            tokeniser: What cuts the texts, if not the rules of `read_corpus`.
            keep_tokens: Whether an item that has its own tokens keeps them instead.

        Returns:
            At least one passage for each item, whose `origin` is the item's text with no spans.
        """
        screen = Screen()
        for number, item in enumerate(self.items()):
            meta = copy.copy(item.meta)
            for key in (REVIEWED, MODEL_LABELLED, LABELLED_BY, NOT_TAGGED):
                meta.pop(key, None)
            bare = replace(item, layers={}, is_partial=False, meta=meta)
            cuts: Sequence[tuple[Tokens, Sequence[Stretch]]] | None = None
            if tokeniser is None:
                _check(item)
            elif item.fault or not (keep_tokens and item.tokens):
                cuts, fault = screen.cuts(item.text, tokeniser, item.name, item.fault)
                if fault:
                    meta[NOT_TAGGED] = fault
                    bare.tokens = ()
                    bare.starts = ()
            (bare,) = self._counted([bare])
            document = self.document(bare, self.fields[-1])
            if cuts is None:
                cuts = [(_tokens(item.text, offsets), offsets) for offsets in cuts_of(document)]
            for tokens, offsets in cuts or [((), [])]:
                yield passage_in(document, number, tokens, offsets)
        screen.end(may_fail=not keep_tokens)

    def documents(self, layer: str) -> list[Document]:
        self._report(layer)
        return list(self._documents_of(layer).values())

    def sentences(self, layer: str | None, *, like: str | None = None) -> tuple[Sentence, ...]:
        """View the documents in which anything was reviewed, or with no layer any, as words."""
        if layer is None:
            found = self._cuts_of(self.fields[-1])
            found = found or {item: cuts_of(item.document(None)) for item in self._items_read}
            return tuple(self._viewed(found, None))
        sentences = tuple(self._viewed(self._cuts_of(like or layer), layer))
        if not sentences:
            _check_nothing_unread(self._items_read)
            reasons = {_why_unlabelled(item) for item in self._items_read if item.text}
            raise AuxtagError(
                f"{self.name}: has no labelled text, as every item is "
                f"{' or '.join(sorted(reasons)) or 'empty'}; export the annotated items with "
                "their spans"
            )
        self._report(layer)
        return sentences

    def passages(self, layer: str) -> list[Passage]:
        documents = self._documents_of(layer)
        return [
            passage_in(documents[item], item.number, _tokens(item.text, offsets), offsets)
            for item, cuts in self._cuts_of(layer).items()
            for offsets in cuts
        ]

    def place(self, layer: str, sentence: int, token: int) -> str:
        return [item.name for item, cuts in self._cuts_of(layer).items() for _ in cuts][sentence]

    def cells(self, layer: str) -> Iterator[list[str]]:
        return (list(map(str, s.labels)) for s in self._viewed(self._cuts_of(layer), layer))

    def warn_of_losses(self) -> None:
        if self.is_model_labelled():
            logger.info(
                "%s: the spans are model-labelled, which only prodigy, doccano and label-studio "
                "can say; any other format reads back as gold",
                self.name,
            )
        items = [item for item in self._latest if item.unread]
        if items:
            kinds = sorted({kind for item in items for kind in item.unread})
            logger.warning(
                "%s: only spans are written, which leaves out the %s (of %d texts in all)",
                *(items[0].place, ", ".join(kinds), len(items)),
            )

    @cached_property
    def _items_read(self) -> list[Item]:
        """All the file's items, checked and numbered, with their offsets in code points."""
        items = list(self.items())
        for item in items:
            _check(item)
        items = self.settled(items)
        for number, item in enumerate(items):
            item.number = number
            item.reviewed = reviewed_in(item)
            item.is_partial &= item.meta.get(REVIEWED) is not True
        items = list(self._counted(items))
        for item in items:
            if not is_suggestion(item):
                item.meta.pop(MODEL_LABELLED, None)
        return items

    @cached_property
    def _latest(self) -> list[Item]:
        """One item for each text, in which what no person has worked on is unreviewed."""
        if self._takes_predictions:
            return latest(self._items_read)
        items = latest(without_suggestions(self._items_read))
        return without_tail(items, self.if_unmarked) if self._is_for_training else items

    def _counted(self, items: Iterable[Item]) -> Iterator[Item]:
        return in_code_points(items, utf16=self.counts_utf16, is_exact=self.is_exact)

    def _documents_of(self, layer: str) -> dict[Item, Document]:
        if layer not in self._documents:
            self._documents[layer] = {item: self.document(item, layer) for item in self._latest}
        return self._documents[layer]

    def _cuts_of(self, layer: str) -> dict[Item, Cuts]:
        """Cut the documents that have words, and in which anything is known."""
        if layer not in self._cuts:
            found = {
                item: cuts_of(item.document(None) if layer in self.plain else document)
                for item, document in self._documents_of(layer).items()
                if document.known
            }
            self._cuts[layer] = {item: cuts for item, cuts in found.items() if cuts}
        return self._cuts[layer]

    def _viewed(self, found: dict[Item, Cuts], layer: str | None) -> Iterator[Sentence]:
        """Label the sentences. They get their item's number only where that groups anything."""
        is_grouped = 1 < len(found) < sum(map(len, found.values()))
        for item, cuts in found.items():
            document = self._documents_of(layer)[item] if layer else item.document(None)
            number = item.number if is_grouped else None
            if layer is None or layer in self.plain:
                yield from _with_tags(document, cuts, number)
            else:
                yield from sentences_in(document, cuts, number)

    def _report(self, layer: str) -> None:
        """Log the notices about the items and about a layer's spans, each only once."""
        if layer in self._reported:
            return
        documents = self._documents_of(layer)
        if not self._reported:
            report_items(self._items_read, documents)
        self._reported.add(layer)
        report_spans(documents, layer)
        bare = sum(item.may_be_unseen and not item.doubt for item in documents)
        if bare and not self._takes_predictions:
            logger.info(
                "%s: %d of the %d texts have no span, and count as all outside; leave out any "
                "that are not annotated yet",
                *(self.name, bare, len(documents)),
            )


def _check(item: Item) -> None:
    if item.fault:
        raise AuxtagError(f"{item.name}: {item.fault}")


def _check_nothing_unread(items: Sequence[Item]) -> None:
    """Refuse a file with no spans by the key that may hold some, if it has such a key."""
    for item in items:
        for key, value in item.meta.items():
            if not item.left_out and re.search(r"(?i)(start|begin|offset)\w*': ", str(value)):
                raise AuxtagError(
                    f"{item.name}: has no spans that can be read; if {key!r} holds them, list "
                    "them under 'spans', each with a 'start', an 'end' and a 'label'"
                )


def _why_unlabelled(item: Item) -> str:
    return item.left_out or ("rejected" if REJECTED in item.notices else "not annotated")


def _tokens(text: str, offsets: Sequence[Stretch]) -> Tokens:
    return tuple(unicodedata.normalize("NFC", text[start:end]) for start, end in offsets)


def _with_tags(document: Document, cuts: Cuts, number: int | None) -> Iterator[Sentence]:
    """Give each token the label of a span that touches it, or else none."""
    tokens = [token for offsets in cuts for token in offsets]
    tags: dict[Stretch, str] = {}
    for span in reversed(document.gold):
        part = part_of(span.start, span.end, span.label, tokens)
        if part:
            tags |= dict.fromkeys(tokens[part.first : part.stop], span.label)
    for offsets in cuts:
        yield Sentence(_tokens(document.text, offsets), tuple(map(tags.get, offsets)), number)


def files_in(folder: Path, suffix: str) -> list[Path]:
    """Find the files with a suffix in a folder and below it, unless they are hidden."""
    found = (file for file in folder.rglob(f"*{suffix}") if file.is_file())
    return sorted(f for f in found if not any(p[0] == "." for p in f.relative_to(folder).parts))


def id_of(file: Path, source: Path) -> str:
    """Name a document by its file's path within the source's folder, without the suffix."""
    path = file.relative_to(source if source.is_dir() else source.parent).with_suffix("")
    return path.as_posix().encode(errors="backslashreplace").decode()
