"""A trained model as users hold it."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, Self, overload

from auxtag import limits
from auxtag.data.corpus import Sentence
from auxtag.data.tokeniser import LANGUAGE, tokenise
from auxtag.errors import AuxtagError
from auxtag.formats.paths import user_path
from auxtag.formats.plumbing.lines import Input
from auxtag.formats.registry import open_file
from auxtag.nn.bundling import frozen_encoder, write_bundle
from auxtag.nn.devices import cpu_settings, find_device
from auxtag.nn.network import Network
from auxtag.nn.prediction import predict
from auxtag.nn.storage import load_network, save_network
from auxtag.runtime.spans import Span, as_json, spans_in
from auxtag.runtime.streaming import by_sentence, chunks
from auxtag.spec.decoding import Predictions

logger = logging.getLogger(__name__)

SentenceLike = Iterable[str] | Sentence


class Tagger:
    """Tags sentences for a main task and any auxiliary ones. Get one from `load` or `train`."""

    def __init__(self, network: Network) -> None:
        if not isinstance(network, Network):
            raise TypeError("open a model folder with Tagger.load(folder)")
        self._network = network

    @classmethod
    def load(cls, folder: str | Path, *, device: str = "auto") -> Self:
        """Open a model folder, on any device, wherever it was trained.

        A frozen encoder is loaded now, so that one that cannot be had fails here.
        """
        network = load_network(user_path(folder)).to(find_device(device))
        if encoder := frozen_encoder(network):
            encoder.load(network.feature_table().device)
        return cls(network)

    def save(self, folder: str | Path, *, bundle_encoder: bool = False) -> None:
        """Write to a folder that is new, empty, or holds an earlier model.

        With `bundle_encoder`, or if the model came with one, the folder gets a copy of its frozen
        encoder, and then needs no download.
        """
        save_network(self._network, user_path(folder))
        if (encoder := frozen_encoder(self._network)) and (bundle_encoder or encoder.folder):
            write_bundle(encoder, user_path(folder))

    @property
    def tasks(self) -> tuple[str, ...]:
        """The tasks' names, the main task first."""
        return tuple(self._network.tasks)

    def __repr__(self) -> str:
        return f"<Tagger for {', '.join(self.tasks)}>"

    @overload
    def tag(  # type: ignore[overload-overlap]
        self, tokens: str, *, task: str | None = None, language: str = LANGUAGE
    ) -> list[Span]: ...
    @overload
    def tag(self, tokens: SentenceLike, *, task: str | None = None) -> list[str]: ...
    def tag(
        self, tokens: str | SentenceLike, *, task: str | None = None, language: str = LANGUAGE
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
        found = list(tokenise(tokens, tokeniser=language, place="the text"))
        labels = self.predict((passage.tokens for passage in found), tasks=[name])[name].labels
        tagged = zip(found, labels, strict=True)
        return [span for pair in tagged for span in spans_in(*pair, self._network.tasks[name])]

    def predict(
        self,
        sentences: Iterable[SentenceLike],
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
        language: str = LANGUAGE,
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
        if column is not None and (text or format):
            raise AuxtagError("--column is for output in CoNLL-U; leave it out")
        chosen = [self._network.tasks[name] for name in names]

        def pieces() -> Iterator[str]:
            source = Input(path, encoding=encoding, tokeniser=language if text else None)
            file = open_file(source, as_text=text)
            slot = file.slot(column, chosen[0].column, chosen[0].labels)
            render = partial(as_json, tasks=chosen) if format else partial(file.tagged, slot=slot)
            passages = (passage for passage, _ in file.stream() if passage.tokens or not format)
            for chunk in chunks(passages, lambda passage: len(passage.tokens) + 1):
                results = self._predict([passage.tokens for passage in chunk], names, confidence)
                yield "".join(map(render, chunk, by_sentence(results, confidence)))

        return pieces()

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


def _tokens(sentence: SentenceLike) -> list[str]:
    tokens = list(sentence.tokens if isinstance(sentence, Sentence) else sentence)
    if isinstance(sentence, str) or not all(isinstance(token, str) for token in tokens):
        raise AuxtagError(
            f"expected a sentence as a list of tokens, such as ['Hi', '!']; got {sentence!r:.60}"
        )
    limits.check_tokens(tokens)
    return [unicodedata.normalize("NFC", token) for token in tokens]
