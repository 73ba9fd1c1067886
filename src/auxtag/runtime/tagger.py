"""A trained model as users hold it, and the `tag` verb."""

import io
import logging
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, Self, overload

from auxtag import limits
from auxtag.data.corpus import Corpus, Sentence
from auxtag.data.passages import Passage, passages
from auxtag.errors import AuxtagError
from auxtag.formats.block import Block
from auxtag.formats.blocks import read_blocks
from auxtag.formats.lines import display_name, read_lines, without_mark
from auxtag.formats.paths import user_path
from auxtag.nn.devices import cpu_settings, find_device
from auxtag.nn.network import Network
from auxtag.nn.prediction import predict
from auxtag.nn.storage import load_network, save_network
from auxtag.runtime.spans import Columns, Span, as_json, as_rows, spans_in
from auxtag.runtime.streaming import by_sentence, chunks, conllu_column
from auxtag.spec.decoding import Predictions

logger = logging.getLogger(__name__)

Tokens = Iterable[str] | Sentence


class Tagger:
    """Tags sentences for a main task and any auxiliary ones. Get one from `load` or `train`."""

    def __init__(self, network: Network) -> None:
        if not isinstance(network, Network):
            raise TypeError("open a model folder with Tagger.load(folder)")
        self._network = network

    @classmethod
    def load(cls, folder: str | Path, *, device: str = "auto") -> Self:
        """Open a model folder, on any device, wherever it was trained."""
        return cls(load_network(user_path(folder)).to(find_device(device)))

    def save(self, folder: str | Path) -> None:
        """Write to a folder that is new, empty, or holds an earlier model."""
        save_network(self._network, user_path(folder))

    @property
    def tasks(self) -> tuple[str, ...]:
        """The tasks' names, the main task first."""
        return tuple(self._network.tasks)

    def __repr__(self) -> str:
        return f"<Tagger for {', '.join(self.tasks)}>"

    @overload
    def tag(  # type: ignore[overload-overlap]
        self, tokens: str, *, task: str | None = None, language: str = "en"
    ) -> list[Span]: ...
    @overload
    def tag(self, tokens: Tokens, *, task: str | None = None) -> list[str]: ...
    def tag(
        self, tokens: str | Tokens, *, task: str | None = None, language: str = "en"
    ) -> list[Span] | list[str]:
        """The labels of one sentence's tokens, or the spans in running text of this `language`.

        For many sentences of tokens, `predict` is much faster.
        """
        name = task or self.tasks[0]
        if not isinstance(tokens, str):
            sentence = _tokens(tokens)
            if sentence and all(token.count(" ") > 1 for token in sentence):
                logger.warning("each item is tagged as one token; give running text as one string")
            return self.predict([sentence], tasks=[name])[name].labels[0]
        found = list(passages(io.StringIO(tokens, newline=""), language=language))
        labels = self.predict((passage.tokens for passage in found), tasks=[name])[name].labels
        tagged = zip(found, labels, strict=True)
        return [span for pair in tagged for span in spans_in(*pair, self._network.tasks[name])]

    def predict(
        self,
        sentences: Iterable[Tokens],
        *,
        tasks: Sequence[str] | None = None,
        confidence: bool = False,
    ) -> dict[str, Predictions]:
        """The predictions of `tasks` (by default all), by name, from one pass over the text."""
        results = {name: Predictions() for name in self._checked(tasks or self.tasks)}
        for chunk in chunks(map(_tokens, sentences), len):
            for name, part in self._predict(chunk, list(results), confidence).items():
                results[name].labels.extend(part.labels)
                results[name].confidences.extend(part.confidences)
        return results

    def tag_file(
        self,
        path: str | Path,
        *,
        tasks: Sequence[str] | None = None,
        confidence: bool = False,
        column: str | None = None,
        text: bool = False,
        language: str = "en",
        format: Literal["jsonl"] | None = None,
        encoding: str = "utf-8",
    ) -> Iterator[str]:
        """What `auxtag tag` prints, piece by piece, in constant memory.

        A column file gets a further column for each of `tasks` (by default the main one). In
        CoNLL-U the first task fills `column` and the rest go to MISC. With `text`, the file is
        running text, and each token gets a line with its offsets.
        """
        names = self._checked(tasks or self.tasks[:1])
        if format not in (None, "jsonl"):
            raise AuxtagError(f"no format is called {format!r}; give jsonl, or leave it out")
        if not (text or format):
            return self._tag_blocks(path, names, confidence, column, encoding)
        if column is not None:
            raise AuxtagError("--column is for output in CoNLL-U; leave it out")
        if text:
            lines = without_mark(read_lines(path, encoding=encoding))
            found = passages(lines, language=language, name=display_name(path))
        else:
            found = map(Passage.joining, _sentences(path, encoding))
        as_jsonl = partial(as_json, tasks=[self._network.tasks[name] for name in names])
        return self._tag_passages(found, names, confidence, as_jsonl if format else as_rows)

    def _tag_blocks(
        self,
        path: str | Path,
        tasks: Sequence[str],
        confidence: bool,
        column: str | None,
        encoding: str,
    ) -> Iterator[str]:
        into = conllu_column(self._network.tasks[tasks[0]], column)
        for blocks in chunks(read_blocks(path, encoding=encoding), _size):
            if column is not None and any(b.tokens and not b.is_conllu for b in blocks):
                raise AuxtagError(
                    f"{path}: is not CoNLL-U, so predictions go in a new column; leave out --column"
                )
            results = self._predict([block.tokens for block in blocks], tasks, confidence)
            tagged = zip(blocks, by_sentence(results, confidence), strict=True)
            yield "".join(block.render(columns, into=into) for block, columns in tagged)

    def _tag_passages(
        self,
        found: Iterable[Passage],
        tasks: Sequence[str],
        confidence: bool,
        render: Callable[[Passage, Columns], str],
    ) -> Iterator[str]:
        for chunk in chunks(found, lambda passage: len(passage.offsets)):
            results = self._predict([passage.tokens for passage in chunk], tasks, confidence)
            yield "".join(map(render, chunk, by_sentence(results, confidence)))

    def _predict(
        self, sentences: Sequence[Sequence[str]], tasks: Sequence[str], confidence: bool
    ) -> dict[str, Predictions]:
        results = {name: Predictions() for name in tasks}
        if any(sentences):
            with cpu_settings(threads=1):
                text = self._network.vocabulary.encode(list(filter(None, sentences)))
                results = predict(self._network, text, tasks, confidence=confidence)
        for place in (place for place, sentence in enumerate(sentences) if not sentence):
            for predictions in results.values():
                predictions.labels.insert(place, [])
                if confidence:
                    predictions.confidences.insert(place, [])
        return results

    def _checked(self, tasks: Sequence[str]) -> Sequence[str]:
        names = [tasks] if isinstance(tasks, str) else tasks
        for name in names:
            if name not in self.tasks:
                raise AuxtagError(f"the model has no task {name!r}; give {', '.join(self.tasks)}")
        return list(dict.fromkeys(names))


def tag(
    model: Tagger | str | Path,
    source: str | Path | Iterable[Tokens],
    *,
    task: str | None = None,
    encoding: str = "utf-8",
) -> list[list[str]]:
    """The labels of each sentence of a file, or of sentences held in memory."""
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    if isinstance(source, Corpus):
        raise AuxtagError("expected sentences to tag; give one of the corpus's splits")
    if isinstance(source, str | Path):
        source = _sentences(source, encoding)
    (predictions,) = tagger.predict(source, tasks=[task or tagger.tasks[0]]).values()
    return predictions.labels


def _sentences(path: str | Path, encoding: str) -> Iterator[tuple[str, ...]]:
    return (block.tokens for block in read_blocks(path, encoding=encoding) if block.tokens)


def _size(block: Block) -> int:
    """A line of JSON holds a whole sentence."""
    return max(len(block.lines), len(block.tokens))


def _tokens(sentence: Tokens) -> list[str]:
    tokens = list(sentence.tokens if isinstance(sentence, Sentence) else sentence)
    if isinstance(sentence, str) or not all(isinstance(token, str) for token in tokens):
        raise AuxtagError(
            f"expected a sentence as a list of tokens, such as ['Hi', '!']; got {sentence!r:.60}"
        )
    limits.check_tokens(tokens)
    return [unicodedata.normalize("NFC", token) for token in tokens]
