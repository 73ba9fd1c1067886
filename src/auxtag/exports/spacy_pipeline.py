"""auxtag as parts of a spaCy pipeline. spaCy imports this module whenever it starts one."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import spacy
from spacy.pipeline.spancat import spancat_score
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans

from auxtag.exceptions import AuxtagError
from auxtag.formats.spacy_doc import ALL_SPANS, spacy_doc
from auxtag.runtime import spans
from auxtag.runtime.labelling import Labelling
from auxtag.runtime.screening import screened
from auxtag.runtime.streaming import chunks
from auxtag.runtime.tagging import checked_tokens
from auxtag.runtime.tokeniser import LANGUAGE, Tokeniser, stored_tokeniser
from auxtag.switching import files_in, remove_unused, replace_files

if TYPE_CHECKING:
    from auxtag.runtime.tagging import Tagging

_OWN_TOKENS = "auxtag.own_tokens"
"""The key of `user_data` by which `Splitter` tells `Component` that it may cut the tokens."""


class Component:
    """Fills `doc.ents` and `doc.spans["sc"]` where labels mark spans, and otherwise `token.tag_`.

    After `Splitter`, it finds the spans of `tag_texts`. Otherwise it tags the document's own tokens
    and sentences, which also end at a line break. Entities and spans that are already there stay.
    """

    def __init__(self, folder: str | Path | None) -> None:
        self.folder = folder and Path(folder).expanduser().resolve()

    @cached_property
    def tagger(self) -> "Tagging":
        """The model. It is loaded on first use, since a stored pipeline names its folder late."""
        from auxtag.inference.tagger import Tagger
        from auxtag.runtime.exported import DESCRIPTION, Exported

        if not self.folder:
            raise AuxtagError('name a model, as in add_pipe("auxtag", config={"model": "folder"})')
        is_exported = (self.folder / DESCRIPTION).is_file()
        return Exported(self.folder) if is_exported else Tagger.load(self.folder)

    @property
    def labels(self) -> tuple[str, ...]:
        """The types of its spans, or else its tags. There are none until it has a model."""
        from auxtag.exports.card import shown_labels

        with suppress(AuxtagError):  # spaCy asks before it tells a stored pipeline its folder.
            return tuple(shown_labels(self._task))
        return ()

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Score what it fills, under the keys of spaCy's `ner` and `spancat`, or `tagger`."""
        examples = list(examples)
        if not self._task.scheme:
            return dict(Scorer.score_token_attr(examples, "tag"))
        return {**get_ner_prf(examples), **spancat_score(examples, spans_key=ALL_SPANS)}

    @property
    def _task(self) -> Labelling:
        return self.tagger._tasks[self.tagger.tasks[0]]

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """Tag documents, `batch_size` at a time."""
        for batch in chunks(docs, lambda _: 1, first=batch_size, largest=batch_size):
            as_texts: list[Doc] = []
            as_tokens: list[Doc] = []
            for doc in batch:
                is_own = doc.user_data.pop(_OWN_TOKENS, False) and doc.text.strip()
                if is_own and self._task.scheme:
                    as_texts.append(doc)
                else:
                    as_tokens.append(doc)
            found = self.tagger.tag_texts(doc.text for doc in as_texts)
            for doc, own in zip(as_texts, found, strict=True):
                _cut_tokens(doc, {edge for span in own for edge in (span.start, span.end)})
                _add_spans(doc, own)
            self._tag_tokens(as_tokens)
            yield from batch

    def _tag_tokens(self, docs: Sequence[Doc]) -> None:
        task = self._task
        sentences = [list(filter(None, _sentences(doc))) for doc in docs]
        words = [checked_tokens(token.text for token in s) for of_doc in sentences for s in of_doc]
        texts = (doc.text for doc in docs)
        places = (
            (text, _offsets(s)) for text, own in zip(texts, sentences, strict=True) for s in own
        )
        found = self.tagger._predict(words, [task.name], False, places)[task.name]
        start = 0
        for doc, of_doc in zip(docs, sentences, strict=True):
            placed = enumerate(of_doc, start)
            start += len(of_doc)
            if task.scheme:
                parts = ((_offsets(s), found.parts_in(place, task)) for place, s in placed)
                _add_spans(doc, spans.spans_in(doc.text, parts, scored=False))
            else:
                for place, tokens in placed:
                    for token, label in zip(tokens, found.labels[place], strict=True):
                        token.tag_ = label

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Store the model alone, without the previous one or all else that its folder holds."""
        from auxtag.inference.tagger import Tagger

        tagger = self.tagger
        path = Path(path).resolve()
        if not self.folder or self.folder == path:
            return
        with tempfile.TemporaryDirectory() as scratch:
            source = self.folder
            if isinstance(tagger, Tagger):
                source = Path(scratch)
                tagger.save(source)
            own = files_in(source).items()
            files = {name: file.read_bytes() for name, file in own if not name.startswith(".")}
        had_model = any((path / name).is_file() for name in ("model.json", "tagger.json"))
        replace_files(path, files)
        if had_model:
            remove_unused(file for name, file in files_in(path).items() if name not in files)

    def to_bytes(self, **_: Any) -> bytes:
        """Give the model's place, which `from_bytes` can use on the same machine."""
        return os.fsencode(self.folder or "")

    def from_bytes(self, content: bytes, **_: Any) -> Self:
        """Load the model from the place that `to_bytes` gave, if it gave one."""
        return self.from_disk(os.fsdecode(content)) if content else self

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the model or the export in a folder."""
        self.folder = Path(path).resolve()
        vars(self).pop("tagger", None)
        _ = self.tagger
        return self


class Splitter:
    """A pipeline's tokenizer, which splits sentences and tokens as a model does."""

    def __init__(self, nlp: Any) -> None:
        self.vocab = nlp.vocab
        self.splitting: str | dict[str, Any] = LANGUAGE
        self.tokeniser: Tokeniser = LANGUAGE

    def __call__(self, text: str) -> Doc:
        cuts, _ = screened(text, self.tokeniser)
        doc: Doc = spacy_doc(self.vocab, text, (cut.offsets for cut in cuts))
        doc.user_data[_OWN_TOKENS] = True
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """Split texts one after another. `batch_size` is unused, as in spaCy's own tokenizer."""
        return map(self, texts)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Score the tokens, as spaCy's own tokenizer does."""
        return dict(Scorer.score_tokenization(examples))

    def to_bytes(self, **_: Any) -> bytes:
        """Give the way of splitting as JSON."""
        return json.dumps(self.splitting).encode()

    def from_bytes(self, content: bytes, **_: Any) -> Self:
        """Take the way of splitting that `to_bytes` gave."""
        self.splitting = json.loads(content) or LANGUAGE
        self.tokeniser = stored_tokeniser(self.splitting)
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        """Write the way of splitting to a file."""
        path.write_bytes(self.to_bytes())

    def from_disk(self, path: Path, **_: Any) -> Self:
        """Read the way of splitting from a file."""
        return self.from_bytes(path.read_bytes())


@spacy.Language.factory(
    "auxtag", default_config={"model": None}, assigns=["doc.ents", "doc.spans", "token.tag"]
)
def make_component(nlp: Any, name: str, model: str | None) -> Component:
    """Make the component that spaCy knows as `auxtag`, for the model in a folder."""
    return Component(model)


@spacy.registry.tokenizers("auxtag.Splitter.v1")
def make_splitter() -> type[Splitter]:
    """Give spaCy what makes the tokenizer for a pipeline."""
    return Splitter


def write_pipeline(
    onnx_folder: Path, splitting: str | dict[str, Any], meta: dict[str, str], out: Path
) -> None:
    """Write a pipeline that splits and tags as a model does.

    Args:
        onnx_folder: The model's ONNX folder, which is copied.
        splitting: The model's way of cutting text.
        meta: The pipeline's `name` and `version`.
        out: The folder for the pipeline.
    """
    nlp = spacy.blank("xx", config={"nlp": {"tokenizer": {"@tokenizers": "auxtag.Splitter.v1"}}})
    nlp.tokenizer.from_bytes(json.dumps(splitting).encode())
    nlp.add_pipe("auxtag").from_disk(onnx_folder)
    nlp.meta |= meta | {"requirements": ["auxtag"]}
    nlp.to_disk(out)


def _add_spans(doc: Doc, found: Sequence[spans.Span]) -> None:
    """Add spans to a document, each grown to whole tokens."""
    grown = (doc.char_span(s.start, s.end, s.label, alignment_mode="expand") for s in found)
    new: list[Span] = list({(s.start, s.end, s.label): s for s in grown if s}.values())
    doc.spans[ALL_SPANS] = [*doc.spans.get(ALL_SPANS, ()), *new]
    free = [span for span in new if not any(token.ent_type for token in span)]
    doc.set_ents([*doc.ents, *filter_spans(free)])


def _cut_tokens(doc: Doc, edges: set[int]) -> None:
    """Cut tokens at these offsets of the text."""
    inner = edges.difference(*_offsets(doc))
    if not inner:
        return
    starts = {sentence.start_char for sentence in doc.sents}
    with doc.retokenize() as retokenizer:
        for token, (start, end) in zip(doc, _offsets(doc), strict=True):
            own = sorted(edge - start for edge in inner if start < edge < end)
            pieces = [token.text[a:b] for a, b in pairwise([0, *own, len(token)])]
            if own:
                retokenizer.split(token, pieces, heads=[(token, 0)] * len(pieces))
    if not doc.has_annotation("DEP"):  # Cutting forgets the sentences, unless they are parsed.
        for token in doc:
            token.is_sent_start = token.idx in starts


def _offsets(tokens: Iterable[Any]) -> list[spans.Stretch]:
    return [(token.idx, token.idx + len(token)) for token in tokens]


def _sentences(doc: Doc) -> Iterator[list[Any]]:
    """Give the tokens of each sentence, which also ends at a line break, without white space."""
    sentences = doc.sents if doc.has_annotation("SENT_START") else [doc]
    for sentence in sentences:
        runs = groupby(sentence, lambda token: token.is_space and "\n" in token.text)
        for is_break, line in runs:
            if not is_break:
                yield [token for token in line if token.text.strip().strip("\ufeff")]
