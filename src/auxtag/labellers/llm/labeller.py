"""Labelling documents by a language model's replies, a stretch of sentences at a time."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.strings import find_strings
from auxtag.labellers.base import stretches_of
from auxtag.labellers.llm import cache
from auxtag.labellers.llm.cache import Reply
from auxtag.labellers.llm.examples import Examples
from auxtag.labellers.llm.prompt import entities_in, messages_for
from auxtag.labellers.llm.server import Failure, Server
from auxtag.runtime.schemes import Extent
from auxtag.runtime.spans import Stretch

logger = logging.getLogger(__name__)

STRETCH_CHARACTERS = 1200
_MOST_FIRST_FAILURES = 5
"""If so many requests fail before any gets a reply, the fault is not with their texts."""


@dataclass
class _Tally:
    """What became of the stretches, and of the entities in their replies."""

    answered: int = 0
    bad: int = 0
    cut_off: int = 0
    failures: list[str] = field(default_factory=list)
    invented: int = 0
    unknown: int = 0

    @property
    def replies(self) -> int:
        """The number of stretches that got a reply, whether it could be used or not."""
        return self.answered + self.bad + self.cut_off

    def report(self) -> None:
        """Log the counts, with a warning for each reason that stretches stay unreviewed."""
        total = self.replies + len(self.failures)
        logger.info(
            "%d of %d stretches were answered; dropped %d strings that are not in the text, and "
            "%d of an unknown type",
            self.answered,
            total,
            self.invented,
            self.unknown,
        )
        if self.bad:
            logger.warning(
                "%d stretches stay unreviewed: the reply is not the JSON asked for; to ask again, "
                "delete %s",
                self.bad,
                cache.folder(),
            )
        if self.cut_off:
            logger.warning(
                "%d stretches stay unreviewed: the reply was cut off; raise --max-tokens",
                self.cut_off,
            )
        if self.failures:
            logger.warning(
                "%d stretches stay unreviewed until this is run again: %s",
                len(self.failures),
                self.failures[0],
            )


class LanguageModel:
    """A labeller for one run, which closes its server's connections at the end.

    Args:
        server: The model to ask.
        types: The description of each type.
        examples: Gold sentences to show in the prompts, if there are any.
        jobs: How many requests may be under way at a time.
    """

    def __init__(
        self, server: Server, types: Mapping[str, str], examples: Examples | None, *, jobs: int
    ) -> None:
        self._server = server
        self._types = types
        self._examples = examples
        self._jobs = jobs
        self._spellings = {name.casefold(): name for name in types}
        self._tally = _Tally()

    def __call__(self, documents: Sequence[Document]) -> Iterator[Document]:
        cut = {document: stretches_of(document.text, STRETCH_CHARACTERS) for document in documents}
        texts = [d.text[start:end] for d, stretches in cut.items() for start, end in stretches]
        with closing(self._server), ThreadPoolExecutor(self._jobs) as pool:
            try:
                answers = {text: pool.submit(self._ask, text) for text in dict.fromkeys(texts)}
                for document, stretches in cut.items():
                    yield self._labelled(document, stretches, answers)
            except KeyboardInterrupt:
                logger.info("waiting for the requests under way, so as to keep their replies")
                raise
            finally:
                pool.shutdown(cancel_futures=True)
        self._check_failures(1)
        self._tally.report()

    def _ask(self, text: str) -> Reply | Failure:
        examples = self._examples.like(text) if self._examples else []
        return self._server.ask(messages_for(text, self._types, examples))

    def _labelled(
        self,
        document: Document,
        stretches: Sequence[Stretch],
        answers: Mapping[str, Future[Reply | Failure]],
    ) -> Document:
        """Give a document the spans of its answers. A stretch with no usable one is unreviewed."""
        extents: list[Extent] = []
        reviewed: list[Stretch] = []
        for start, end in stretches:
            text = document.text[start:end]
            found = self._extents(text, answers[text].result())
            self._check_failures(_MOST_FIRST_FAILURES)
            if found is not None:
                reviewed.append((start, end))
                extents += [(start + left, start + right, type_) for left, right, type_ in found]
        is_whole = len(reviewed) == len(stretches)
        return replace(document.with_spans(extents), reviewed=None if is_whole else reviewed)

    def _extents(self, text: str, answer: Reply | Failure) -> list[Extent] | None:
        """Find an answer's entities in its text, or give `None` if it cannot be used."""
        if isinstance(answer, Failure):
            self._tally.failures.append(answer.cause)
            return None
        if not answer.is_whole:
            self._tally.cut_off += 1
            return None
        entities = entities_in(answer.content)
        if entities is None:
            self._tally.bad += 1
            return None
        self._tally.answered += 1
        named = [(e.text, self._spellings.get(e.type.strip().casefold())) for e in entities]
        known = [(string, type_) for string, type_ in named if type_]
        spans, missing = find_strings(text, known)
        self._tally.unknown += len(named) - len(known)
        self._tally.invented += len(missing)
        return [(span.start, span.end, span.label) for span in spans]

    def _check_failures(self, most: int) -> None:
        """Give up if `most` requests have failed and none has got a reply."""
        if not self._tally.replies and len(self._tally.failures) >= most:
            raise AuxtagError(
                f"{self._server.address}: no request got a reply, as {self._tally.failures[0]}; "
                "check --llm, --base-url and --max-tokens"
            )
