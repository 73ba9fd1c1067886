"""spaCy's `.spacy` files. The layers are `ents`, each group of spans, and tags such as `pos`."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from auxtag.data.document import Document, touches
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import Annotated, Writing, files_in
from auxtag.formats.annotated.offsets.items import DOCUMENT_IDS, REVIEWED, Item, Mark, label_of
from auxtag.formats.annotated.offsets.records import id_in
from auxtag.formats.annotated.offsets.words import cuts_of
from auxtag.formats.plumbing.lines import BLANKS
from auxtag.formats.source import Source
from auxtag.formats.spacy_doc import ALL_SPANS, spacy_doc
from auxtag.runtime.spans import part_of

_ENTITIES = "ents"


class DocBin(Annotated):
    """A `.spacy` file, or a folder of them."""

    suffix = ".spacy"
    plain = ("lemma", "morph", "dep", "pos", "tag")
    is_exact = marks_tokens = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        path = Path(source.path)
        self._items = [
            _item(doc, f"{file}, document {number}")
            for file in (files_in(path, self.suffix) if path.is_dir() else [path])
            for number, doc in enumerate(_docs(file), 1)
        ]
        names = dict.fromkeys(name for item in self._items for name in item.layers)
        used = {name for item in self._items for name, marks in item.layers.items() if marks}
        best = ALL_SPANS if _ENTITIES in used and all(map(_has_all, self._items)) else _ENTITIES

        def likelihood(name: str) -> tuple[bool, bool, bool]:
            """Rank a layer as the task. The last of the fields is the default."""
            is_of_spans = name not in self.plain
            return name in used, is_of_spans, name == best

        order = sorted(names, key=likelihood)
        self.fields = ("tokens", *(order or [_ENTITIES]))
        for item in self._items:  # A document that lacks a layer has no labels in it.
            unlabelled = [] if item.is_partial else [Mark(0, len(item.text))]
            item.layers = {n: unlabelled for n in names if n not in self.plain} | {**item.layers}

    @staticmethod
    def claims(source: Source) -> bool:
        path = Path(source.path)
        return bool(files_in(path, ".spacy")) if path.is_dir() else path.suffix.lower() == ".spacy"

    def items(self) -> list[Item]:
        return self._items

    @classmethod
    def files(cls, documents: Sequence[Document], writing: Writing) -> dict[str, bytes]:
        """Write entities. If any spans overlap, a group of spans has them all too."""
        from spacy import tokens, vocab

        shared = vocab.Vocab()
        docs = [_doc(document, shared, writing) for document in documents]
        if all(len(doc.ents) == len(doc.spans.get(ALL_SPANS, ())) for doc in docs):
            for doc in docs:
                doc.spans.clear()
        return {cls.suffix: tokens.DocBin(docs=docs, store_user_data=True).to_bytes()}


def _has_all(item: Item) -> bool:
    """Tell whether an item's group of all spans holds its entities."""
    entities = {mark for mark in item.layers.get(_ENTITIES, ()) if mark.label}
    return entities.issubset(item.layers.get(ALL_SPANS, ()))


def _docs(path: Path) -> list[Any]:
    from spacy import tokens, vocab

    try:
        return list(tokens.DocBin().from_bytes(path.read_bytes()).get_docs(vocab.Vocab()))
    except OSError as error:
        raise AuxtagError(f"{path}: {error.strerror}; give the path of a readable file") from None
    except (ValueError, LookupError, TypeError, zlib.error):
        raise AuxtagError(f"{path}: is no whole DocBin; save it again with spaCy 3") from None


def _item(doc: Any, place: str) -> Item:
    """Read a `Doc`, with a layer for its entities, each group of spans and each kind of tag."""
    tokens = [Mark(token.idx, token.idx + len(token)) for token in doc]
    words = [(mark, token) for mark, token in zip(tokens, doc, strict=True) if token.text.strip()]
    layers = {name: _tags(words, name) for name in DocBin.plain if doc.has_annotation(name.upper())}
    layers |= {name: list(_marks(group)) for name, group in doc.spans.items()}
    meta = {key: doc.user_data[key] for key in (REVIEWED, *DOCUMENT_IDS) if key in doc.user_data}
    if doc.has_annotation("ENT_IOB"):
        missing = [mark for mark, token in words if not (token.ent_iob or REVIEWED in meta)]
        layers[_ENTITIES] = [*_marks(doc.ents), *missing]
    item = Item(doc.text, layers, id=id_in(doc.user_data), tokens=tokens, place=place, meta=meta)
    if doc.has_annotation("SENT_START"):
        firsts = (next((t for t in sentence if t.text.strip()), None) for sentence in doc.sents)
        item.starts = {token.idx for token in firsts if token is not None}
    item.is_partial = not layers
    return item


def _tags(words: Iterable[tuple[Mark, Any]], name: str) -> list[Mark]:
    """Label each word's mark with its token's tag of one kind, and leave out those with none."""
    marks = []
    for mark, token in words:
        label = label_of(str(token.morph) if name == "morph" else getattr(token, f"{name}_"))
        if label:
            marks.append(mark._replace(label=label))
    return marks


def _marks(spans: Iterable[Any]) -> Iterator[Mark]:
    return (Mark(span.start_char, span.end_char, label_of(span.label_)) for span in spans)


def _doc(document: Document, vocab: Any, writing: Writing) -> Any:
    """Build a `Doc`. Its `user_data` keeps the ID, and exactly what was reviewed."""
    from spacy.tokens import Span
    from spacy.util import filter_spans

    doc = spacy_doc(vocab, document.text, cuts_of(document))
    if document.id is not None:
        doc.user_data["id"] = document.id
    if not (document.known or document.spans):
        return doc
    if document.reviewed is not None:
        doc.user_data[REVIEWED] = document.reviewed
    words = [token for token in doc if token.text.strip(BLANKS)]
    offsets = [(token.idx, token.idx + len(token)) for token in words]
    parts = filter(None, (part_of(s.start, s.end, s.label, offsets) for s in document.spans))
    spans = [Span(doc, words[p.first].i, words[p.stop - 1].i + 1, p.label) for p in parts]
    if writing.are_tags:
        for span in spans:
            span[0].tag_ = span.label_
        return doc
    doc.spans[ALL_SPANS] = spans
    doc.set_ents(filter_spans(spans))
    unknown = (t for t, at in zip(words, offsets, strict=True) if not touches(document.known, *at))
    missing = [doc[token.i : token.i + 1] for token in unknown if not token.ent_type]
    doc.set_ents([], missing=missing, default="unmodified")
    return doc
