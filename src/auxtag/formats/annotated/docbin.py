"""spaCy's `.spacy` files. The layers are `ents`, each group of spans, and tags such as `pos`."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import UNANNOTATED, Annotated, files_in
from auxtag.formats.annotated.offsets.gathering import TAGS, marks_of
from auxtag.formats.annotated.offsets.items import Item, Mark, label_of
from auxtag.formats.plumbing.lines import Input

_ENTITIES = "ents"


class DocBin(Annotated):
    suffix, plain = ".spacy", ("lemma", "morph", "dep", "pos", "tag")
    is_exact = True

    def __init__(self, source: Input) -> None:
        super().__init__(source)
        path = Path(source.path)
        self._items = [
            _item(doc, f"{file}, document {number}")
            for file in (files_in(path, self.suffix) if path.is_dir() else [path])
            for number, doc in enumerate(_docs(file), 1)
        ]
        names = dict.fromkeys(name for item in self._items for name in item.layers)
        used = {name for item in self._items for name, marks in item.layers.items() if marks}
        order = sorted(names, key=lambda n: (n in used, n not in self.plain, n == _ENTITIES))
        self.fields = ("tokens", *(order or [_ENTITIES]))
        for item in self._items:  # A document that lacks a layer has no labels in it.
            unlabelled = [Mark(0, len(item.text))]
            item.layers = {n: unlabelled for n in names if n not in self.plain} | {**item.layers}

    @staticmethod
    def claims(source: Input) -> bool:
        path = Path(source.path)
        return bool(files_in(path, ".spacy")) if path.is_dir() else path.suffix.lower() == ".spacy"

    def items(self) -> list[Item]:
        return self._items

    @classmethod
    def files(cls, items: Iterable[Item]) -> dict[str, bytes]:
        from spacy import tokens, vocab

        shared = vocab.Vocab()
        return {cls.suffix: tokens.DocBin(docs=(_doc(item, shared) for item in items)).to_bytes()}


def _docs(path: Path) -> list[Any]:
    from spacy import tokens, vocab

    try:
        return list(tokens.DocBin().from_bytes(path.read_bytes()).get_docs(vocab.Vocab()))
    except OSError as error:
        raise AuxtagError(f"{path}: {error.strerror}; give the path of a readable file") from None
    except (ValueError, LookupError, TypeError, zlib.error):
        raise AuxtagError(f"{path}: is no whole DocBin; save it again with spaCy 3") from None


def _item(doc: Any, place: str) -> Item:
    tokens = [Mark(token.idx, token.idx + len(token)) for token in doc]
    words = [(mark, token) for mark, token in zip(tokens, doc, strict=True) if token.text.strip()]
    layers = {
        name: [mark._replace(label=label) for mark, t in words if (label := _tag(t, name))]
        for name in DocBin.plain
        if doc.has_annotation(name.upper())
    }
    layers |= {name: list(_marks(group)) for name, group in doc.spans.items()}
    if doc.has_annotation("ENT_IOB"):
        layers[_ENTITIES] = [*_marks(doc.ents), *(mark for mark, t in words if not t.ent_iob)]
    item = Item(doc.text, layers, tokens=tokens, place=place)
    if doc.has_annotation("SENT_START"):
        firsts = (next((t for t in sentence if t.text.strip()), None) for sentence in doc.sents)
        item.starts = {token.idx for token in firsts if token is not None}
    item.left_out = "" if layers else UNANNOTATED
    return item


def _tag(token: Any, name: str) -> str | None:
    return label_of(str(token.morph) if name == "morph" else getattr(token, f"{name}_"))


def _marks(spans: Iterable[Any]) -> Iterator[Mark]:
    return (Mark(span.start_char, span.end_char, label_of(span.label_)) for span in spans)


def _doc(item: Item, vocab: Any) -> Any:
    from spacy.tokens import Doc

    words: list[str] = []
    spaces: list[bool] = []
    starts: list[bool] = []
    end = 0
    for token in [*item.tokens, Mark(len(item.text), len(item.text))]:
        gap = item.text[end : token.start]
        if words and gap.startswith(" "):  # Any other white space is a token.
            spaces[-1], gap = True, gap[1:]
        word, opens = item.text[token.start : token.end], token.start in (item.starts or ())
        for text, is_start in ((gap, False), (word, opens and end > 0)):
            if text:
                starts.append(is_start or not words)
                words.append(text)
                spaces.append(False)
        end = token.end
    doc = Doc(vocab, words=words, spaces=spaces, sent_starts=[*starts])
    found = [doc.char_span(mark.start, mark.end, mark.label or "") for mark in marks_of(item)]
    if TAGS not in item.layers:
        doc.set_ents(found)
    for span in found if TAGS in item.layers else ():
        span[0].tag_ = span.label_
    return doc
