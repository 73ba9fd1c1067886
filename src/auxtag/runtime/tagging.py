"""The calls that a `Tagger` and an exported model both answer."""

import copy
import logging
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, groupby, repeat
from numbers import Integral
from operator import itemgetter
from typing import Protocol, Self, overload

from . import limits
from .decoding import Predictions
from .errors import AuxtagError
from .labelling import Labelling
from .memory import in_contexts
from .patterns import Rule
from .refining import Refined, on_tokens
from .ruling import ruled
from .screening import Screen, check_collection, is_cell
from .showing import Spans, TaggedTexts
from .spans import Part, Place, Span, Stretch, spaced, spans_in
from .spellings import STANDARD
from .streaming import chunks, with_progress
from .tokeniser import Cut, Tokeniser, cuts_atoms, sees_as_reader, tokenise

logger = logging.getLogger(__name__)


class HasTokens(Protocol):
    """Anything that holds a sentence's tokens, such as a `Sentence`."""

    @property
    def tokens(self) -> Sequence[str]:
        """The sentence's tokens."""


SentenceLike = Iterable[str] | HasTokens


class Tagging(ABC):
    """Tags sentences and texts. A subclass runs the network."""

    def __init__(self, tasks: Iterable[Labelling], tokeniser: Tokeniser) -> None:
        self._tasks = {task.name: task for task in tasks}
        self._tokeniser = tokeniser

    @abstractmethod
    def _run(
        self,
        sentences: Sequence[Sequence[str]],
        contexts: Sequence[int],
        tasks: Sequence[str],
        confidence: bool,
    ) -> dict[str, Predictions]:
        """Tag one or more sentences, none of them empty, each with the number of its context."""

    @property
    def tasks(self) -> tuple[str, ...]:
        """The tasks' names, the main task first."""
        return tuple(self._tasks)

    @property
    def outside_bias(self) -> float:
        """How far the main task's outside label is favoured. At 0, the likeliest labels win."""
        return self._tasks[self.tasks[0]].outside_bias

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
        """Label one sentence's tokens, or find the spans in one running text.

        For many sentences or texts, `tag_many` and `tag_texts` are faster.

        Args:
            tokens: A sentence's tokens, or running text as one string.
            task: The task, by default the main one.
            language: A code such as `de`, to split running text by spaCy's rules for that language.

        Returns:
            A label for each token, or the spans of a text.
        """
        if isinstance(tokens, str):
            if tokens.lstrip().startswith('{"'):
                logger.warning("the text looks like JSON, but is tagged as it is, signs and all")
            (spans,) = self._spans([tokens], task, language or self._tokeniser, confidence=False)
            return Spans(spans, tokens)
        sentence = checked_tokens(tokens)
        if sentence and all(token.count(" ") > 1 for token in sentence):
            logger.warning("each item is tagged as one token; give running text as one string")
        (name,) = self._checked([task or self.tasks[0]])
        return self._predict([sentence], [name], False)[name].labels[0]

    def tag_many(
        self, sentences: Iterable[SentenceLike], *, task: str | None = None
    ) -> list[list[str]]:
        """Label the tokens of many sentences.

        Args:
            sentences: The sentences, each a list of tokens or an object that has `tokens`.
            task: The task, by default the main one.

        Returns:
            The labels of each sentence's tokens.
        """
        (predictions,) = self.predict(sentences, tasks=[task or self.tasks[0]]).values()
        return predictions.labels

    def tag_texts(self, texts: Iterable[str], *, task: str | None = None) -> list[list[Span]]:
        """Find the spans in many running texts.

        Args:
            texts: The texts. One that is missing or cannot be tagged gets no spans, and a warning
                names it.
            task: The task, by default the main one.

        Returns:
            The spans of each text. Each also has a `confidence`.
        """
        check_collection(texts)
        texts = list(texts)
        screen = Screen()
        are_numbers = all(isinstance(text, Integral) for text in texts)
        for text in texts:
            if are_numbers or not is_cell(text):
                raise AuxtagError(
                    f"expected running text; got {text!r:.60}. `tag_many` takes tokens"
                )
        found = self._spans(texts, task, self._tokeniser, confidence=True, screen=screen)
        screen.end(may_fail=False)
        shown = (text if isinstance(text, str) else "" for text in texts)
        return TaggedTexts(map(Spans, found, shown))

    def predict(
        self,
        sentences: Iterable[SentenceLike],
        *,
        tasks: Sequence[str] | None = None,
        confidence: bool = False,
    ) -> dict[str, Predictions]:
        """Tag sentences for several tasks, in one pass over the text.

        Args:
            sentences: The sentences, each a list of tokens or an object that has `tokens`.
            tasks: The names of the tasks, by default all of them.
            confidence: Whether each label gets its probability.

        Returns:
            Each task's predictions, by its name.
        """
        results = {name: Predictions() for name in self._checked(tasks or self.tasks)}
        for chunk in chunks(map(checked_tokens, sentences), len):
            for name, part in self._predict(chunk, list(results), confidence).items():
                results[name].extend(part)
        return results

    def _spans(
        self,
        texts: Sequence[str],
        task: str | None,
        tokeniser: Tokeniser,
        *,
        confidence: bool,
        screen: Screen | None = None,
    ) -> list[list[Span]]:
        """Find the spans of each text. Every score of a document comes through here too.

        Without a `screen`, a text that cannot be tagged is an error.
        """
        (name,) = self._checked([task or self.tasks[0]])
        in_atoms = cuts_atoms(tokeniser)

        def cuts_of(number: int) -> Iterable[Cut]:
            place = f"text {number + 1} of {len(texts)}"
            if screen:
                return screen.cuts(texts[number], tokeniser, place)[0]
            return tokenise(texts[number], tokeniser=tokeniser, place=place)

        def tagged() -> Iterator[tuple[int, Sequence[Stretch], list[Part]]]:
            numbers: Iterable[int] = range(len(texts))
            if screen:
                numbers = with_progress(numbers, f"of {len(texts):,} texts")
            cuts = ((number, cut) for number in numbers for cut in cuts_of(number))
            batches = in_contexts(
                cuts, size=lambda pair: len(pair[1].tokens), text_of=itemgetter(0)
            )
            for chunk, contexts in batches:
                sentences = [cut.tokens for _, cut in chunk]
                places = ((texts[number], cut.offsets) for number, cut in chunk)
                results = self._predict(
                    sentences, [name], confidence, places, contexts=contexts, in_atoms=in_atoms
                )
                for place, (number, cut) in enumerate(chunk):
                    yield number, cut.offsets, results[name].parts_in(place, self._tasks[name])

        found: list[list[Span]] = [[] for _ in texts]
        for number, rows in groupby(tagged(), itemgetter(0)):
            sentences = ((offsets, parts) for _, offsets, parts in rows)
            found[number] = spans_in(texts[number], sentences, scored=confidence)
        return found

    def _predict(
        self,
        sentences: Sequence[Sequence[str]],
        tasks: Sequence[str],
        confidence: bool,
        places: Iterable[Place] | None = None,
        *,
        contexts: Sequence[int] | None = None,
        in_atoms: bool = False,
    ) -> dict[str, Predictions]:
        """Tag sentences, which may be empty.

        Args:
            sentences: The tokens of each sentence.
            tasks: The names of the tasks that are wanted.
            confidence: Whether each label gets its probability.
            places: Where each sentence stands, for rules. By default its tokens are spaced.
            contexts: The number of each one's context, for memory. By default each is alone.
            in_atoms: Whether each token is one atom.
        """
        full = list(filter(None, sentences))
        contexts = list(compress(contexts or range(len(sentences)), sentences))
        finer = [name for name in tasks if self._tasks[name].kind == "spans" and not in_atoms]
        others = [name for name in tasks if name not in finer]
        found = self._run(full, contexts, others, confidence) if full and others else {}
        if full and finer:
            cut = list(map(Refined.of, full))
            atoms = [sentence.atoms for sentence in cut]
            for name, result in self._run(atoms, contexts, finer, confidence).items():
                found[name] = on_tokens(result, cut)
        results = {name: self._respelt(found.get(name, Predictions()), name) for name in tasks}
        for place in (place for place, sentence in enumerate(sentences) if not sentence):
            for name, predictions in results.items():
                predictions.labels.insert(place, [])
                if confidence:
                    predictions.confidences.insert(place, [])
                if self._tasks[name].kind == "spans":
                    predictions.parts.insert(place, [])
        for name in (name for name in tasks if self._tasks[name].rules):  # Only the main one has.
            placed = list(map(spaced, sentences) if places is None else places)
            as_reader = sees_as_reader(self._tokeniser)
            results[name] = ruled(results[name], self._tasks[name], placed, as_reader=as_reader)
        return results

    def _with_rules(self, rules: Iterable[Rule]) -> Self:
        """Make a tagger whose main task has these rules."""
        other = copy.copy(self)
        main = self._tasks[self.tasks[0]]
        other._tasks = self._tasks | {main.name: replace(main, rules=tuple(rules))}
        return other

    def _respelt(self, predictions: Predictions, task: str) -> Predictions:
        """Write predicted labels in the spelling of the task's training data."""
        spelling = self._tasks[task].spelling
        if spelling == STANDARD:
            return predictions
        labels = [[*map(spelling.write, sentence)] for sentence in predictions.labels]
        return replace(predictions, labels=labels)

    def _checked(self, tasks: Sequence[str]) -> Sequence[str]:
        """List the distinct names of tasks, and refuse any that the model lacks."""
        names = [tasks] if isinstance(tasks, str) else tasks
        for name in names:
            if name not in self._tasks:
                raise AuxtagError(f"the model has no task {name!r}; give {', '.join(self.tasks)}")
        return list(dict.fromkeys(names))


def checked_tokens(sentence: SentenceLike) -> list[str]:
    """Give a sentence's tokens in normal form C, or say why it is no sentence."""
    tokens = list(sentence.tokens if hasattr(sentence, "tokens") else sentence)
    if isinstance(sentence, str) or not all(map(isinstance, tokens, repeat(str))):
        raise AuxtagError(
            f"expected a sentence as a list of tokens, such as ['Hi', '!']; got {sentence!r:.60}"
        )
    limits.check_tokens(tokens)
    return [unicodedata.normalize("NFC", token) for token in tokens]
