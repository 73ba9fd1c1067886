"""The calls that a `Tagger` and an exported model both answer."""

import logging
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import overload

from auxtag import limits
from auxtag.data.corpus import Sentence
from auxtag.data.spellings import STANDARD
from auxtag.data.tokeniser import Tokeniser, tokenise
from auxtag.exceptions import AuxtagError
from auxtag.runtime.spans import Span, spans_in
from auxtag.runtime.streaming import chunks
from auxtag.spec.decoding import Predictions
from auxtag.spec.labelling import Labelling

logger = logging.getLogger(__name__)

SentenceLike = Iterable[str] | Sentence


class Tagging(ABC):
    def __init__(self, tasks: Iterable[Labelling], tokeniser: Tokeniser) -> None:
        self._tasks, self._tokeniser = {task.name: task for task in tasks}, tokeniser

    @abstractmethod
    def _run(
        self, sentences: Sequence[Sequence[str]], tasks: Sequence[str], confidence: bool
    ) -> dict[str, Predictions]:
        """For one or more sentences, none of them empty."""

    @property
    def tasks(self) -> tuple[str, ...]:
        """The tasks' names, the main task first."""
        return tuple(self._tasks)

    def __repr__(self) -> str:
        return f"<Tagger for {', '.join(self.tasks)}>"

    @overload
    def tag(  # type: ignore[overload-overlap]
        self, tokens: str, *, task: str | None = None, language: str | None = None
    ) -> list[Span]: ...
    @overload
    def tag(self, tokens: SentenceLike, *, task: str | None = None) -> list[str]: ...
    def tag(
        self, tokens: str | SentenceLike, *, task: str | None = None, language: str | None = None
    ) -> list[Span] | list[str]:
        """The labels of one sentence's tokens, or the spans in running text.

        With a `language`, spaCy's rules for that split the text. For many sentences or texts,
        `tag_many` and `tag_texts` are faster.
        """
        if isinstance(tokens, str):
            if tokens.lstrip().startswith('{"'):
                logger.warning("the text looks like JSON, but is tagged as it is, signs and all")
            return self._spans([tokens], task, language or self._tokeniser, confidence=False)[0]
        sentence = _tokens(tokens)
        if sentence and all(token.count(" ") > 1 for token in sentence):
            logger.warning("each item is tagged as one token; give running text as one string")
        (name,) = self._checked([task or self.tasks[0]])
        return self._predict([sentence], [name], False)[name].labels[0]

    def tag_many(
        self, sentences: Iterable[SentenceLike], *, task: str | None = None
    ) -> list[list[str]]:
        """The labels of each sentence's tokens."""
        (predictions,) = self.predict(sentences, tasks=[task or self.tasks[0]]).values()
        return predictions.labels

    def tag_texts(self, texts: Iterable[str], *, task: str | None = None) -> list[list[Span]]:
        """The spans in each running text. Each also has a `confidence`."""
        if isinstance(texts, str):
            raise AuxtagError("expected a list of texts; `tag` takes one text")
        return self._spans(texts, task, self._tokeniser, confidence=True)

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
                results[name].extend(part)
        return results

    def _spans(
        self, texts: Iterable[str], task: str | None, tokeniser: Tokeniser, *, confidence: bool
    ) -> list[list[Span]]:
        (name,), texts = self._checked([task or self.tasks[0]]), list(texts)
        for text in (text for text in texts if not isinstance(text, str)):
            raise AuxtagError(f"expected running text; got {text!r:.60}. `tag_many` takes tokens")
        found: list[list[Span]] = [[] for _ in texts]
        passages = (
            (spans, passage)
            for number, (text, spans) in enumerate(zip(texts, found, strict=True), start=1)
            for passage in tokenise(text, tokeniser=tokeniser, place=f"text {number}")
        )
        for chunk in chunks(passages, lambda pair: len(pair[1].tokens)):
            tagged = self._predict([p.tokens for _, p in chunk], [name], confidence)[name]
            each = zip(chunk, tagged.labels, tagged.confidences or repeat(()), strict=False)
            for (spans, passage), labels, chances in each:
                spans += spans_in(passage, labels, self._tasks[name], chances)
        return found

    def _predict(
        self, sentences: Sequence[Sequence[str]], tasks: Sequence[str], confidence: bool
    ) -> dict[str, Predictions]:
        found = self._run(full, tasks, confidence) if (full := [*filter(None, sentences)]) else {}
        results = {name: self._respelt(found.get(name, Predictions()), name) for name in tasks}
        for place in (place for place, sentence in enumerate(sentences) if not sentence):
            for predictions in results.values():
                predictions.labels.insert(place, [])
                if confidence:
                    predictions.confidences.insert(place, [])
        return results

    def _respelt(self, predictions: Predictions, task: str) -> Predictions:
        if (spelling := self._tasks[task].spelling) == STANDARD:
            return predictions
        return replace(predictions, labels=[[*map(spelling.write, s)] for s in predictions.labels])

    def _checked(self, tasks: Sequence[str]) -> Sequence[str]:
        names = [tasks] if isinstance(tasks, str) else tasks
        for name in names:
            if name not in self._tasks:
                raise AuxtagError(f"the model has no task {name!r}; give {', '.join(self.tasks)}")
        return list(dict.fromkeys(names))


def _tokens(sentence: SentenceLike) -> list[str]:
    tokens = list(sentence.tokens if isinstance(sentence, Sentence) else sentence)
    if isinstance(sentence, str) or not all(map(isinstance, tokens, repeat(str))):
        raise AuxtagError(
            f"expected a sentence as a list of tokens, such as ['Hi', '!']; got {sentence!r:.60}"
        )
    limits.check_tokens(tokens)
    return [unicodedata.normalize("NFC", token) for token in tokens]
