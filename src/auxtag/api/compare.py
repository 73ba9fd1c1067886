"""The `compare` verb."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from auxtag.api.errors import gold_for
from auxtag.api.score import lined_up, read_predicted
from auxtag.data.corpus import Sentence
from auxtag.data.learnt import were_learnt
from auxtag.exceptions import AuxtagError
from auxtag.formats.corpora import SourceLike, read_scored
from auxtag.formats.layers import Layer
from auxtag.formats.paths import user_path
from auxtag.formats.source import as_source
from auxtag.inference.tagger import Tagger
from auxtag.measures.comparison import CompareResult, compared
from auxtag.measures.guesses import guess
from auxtag.measures.scores import Guesses, in_case_of_gold
from auxtag.runtime.schemes import Scheme
from auxtag.spec.folder import WORK, holds_model

logger = logging.getLogger(__name__)

Contender: TypeAlias = Tagger | SourceLike | Iterable[Sequence[str]]


class _Answers(NamedTuple):
    """One contender's labels for the gold sentences, with those in the same spelling."""

    gold: Sequence[Sentence]
    guesses: Guesses
    outside: str | None
    scheme: Scheme | None
    is_learnt: Sequence[bool]


def compare(
    old: Contender,
    new: Contender,
    source: SourceLike,
    *,
    task: str | None = None,
    encoding: str = "utf-8",
) -> CompareResult:
    """Score two models, or two sets of predictions, on the same text, and say which is better.

    Text that either model has learnt is left out.

    Args:
        old: A tagger, its folder, or predictions as `score` takes them.
        new: What `old` is compared with, in any of the same forms.
        source: The gold labels. Of a folder or a corpus, the test split counts.
        task: The models' task, by default the main one of each.
        encoding: The encoding of the files.
    """
    contenders = [_opened(each) for each in (old, new)]
    taggers = [each for each in contenders if isinstance(each, Tagger)]
    column = taggers[0]._stored_task(task).column if taggers else None
    gold = read_scored(as_source(source, encoding), column)
    before, after = (_answers(each, gold, task, encoding) for each in contenders)

    is_fair = [not any(pair) for pair in zip(before.is_learnt, after.is_learnt, strict=True)]
    if not any(is_fair):
        raise AuxtagError(
            "a model has learnt all of this text, so it cannot be judged on it; give labelled "
            "text that neither was trained on"
        )
    _tell_left_out(gold.sentences, is_fair)
    sentences = list(compress(after.gold, is_fair))
    guesses = [
        in_case_of_gold(sentences, list(compress(answers.guesses, is_fair)))
        for answers in (before, after)
    ]
    result = compared(sentences, *guesses, outside=after.outside, scheme=after.scheme)
    return replace(result, learnt=is_fair.count(False))


def _opened(contender: Contender) -> Contender:
    """Load a model's folder. An unfinished one or a study's is tried too, for its error message."""
    if not isinstance(contender, str | Path):
        return contender
    path = user_path(contender)
    is_model = holds_model(path) or holds_model(path / "best") or (path / WORK).is_dir()
    return Tagger.load(path) if is_model else contender


def _answers(contender: Contender, gold: Layer, task: str | None, encoding: str) -> _Answers:
    if not isinstance(contender, Tagger):
        predicted = read_predicted(as_source(contender, encoding), gold)
        corpus, guesses, scheme = lined_up(gold, predicted)
        return _Answers(corpus.train, guesses, corpus.outside, scheme, [False] * len(guesses))
    head = contender._stored_task(task)
    keys = contender._learnt_keys(head.name)
    if not keys:
        logger.warning(
            "an older model does not record what it has learnt, so make sure that it was not "
            "trained on this text"
        )
    sentences = gold_for(head, gold).sentences
    guesses = guess(contender, sentences, head.name)
    is_learnt = were_learnt(sentences, keys, strict=True)
    return _Answers(sentences, guesses, head.outside, head.scheme, is_learnt)


def _tell_left_out(gold: Sequence[Sentence], is_fair: Sequence[bool]) -> None:
    """Say how much of the gold text a model has learnt."""
    learnt = [sentence for sentence, fair in zip(gold, is_fair, strict=True) if not fair]
    if learnt:
        documents = {sentence.origin.document for sentence in learnt if sentence.origin}
        where = f", in {len(documents):,} documents" if documents else ""
        count = f"{len(learnt):,} of {len(gold):,} sentences"
        logger.warning("left out what a model has learnt: %s%s", count, where)
