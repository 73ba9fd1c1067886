"""From the user's options to resources."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from auxtag.data.corpus import Corpus, Sentence, count_words
from auxtag.data.held_out import HeldOut
from auxtag.data.learn_rules import learn_rules
from auxtag.data.pages import Page, pages_of
from auxtag.data.views import have_documents
from auxtag.exceptions import AuxtagError
from auxtag.formats.names import UNTYPED, read_names
from auxtag.formats.rule_lists import read_rules
from auxtag.formats.text_sample import in_random_order, sample_text
from auxtag.measures.relatedness import share_within
from auxtag.runtime.lookups.names import Names
from auxtag.runtime.patterns import Rule
from auxtag.spec.config import EncoderName
from auxtag.training.options import RunOptions
from auxtag.training.recipe import loaded
from auxtag.training.resources import SAMPLED_TOKENS, Resources, Unlabelled, first_of
from auxtag.training.students import TAUGHT_TOKENS
from auxtag.training.tasks.reader import TaskReader

logger = logging.getLogger(__name__)

MOST_TYPES = 500
"""Each type of name widens the network's input by four."""
AMPLE = 3
"""Text beside documents is ample if it has this many times the tokens of the training split."""


def read_resources(options: RunOptions, reader: TaskReader, *, has_gold: bool = True) -> Resources:
    """Read all that is given. The text takes in that of noisy labels, and what nobody reviewed.

    No dev or test sentence of any fold gets into the text.
    """
    own = [*reader.unreviewed(), *(s for noisy in reader.noisy for s in noisy.corpus.train)]
    corpus = reader.folds[0]
    if not has_gold:
        own += reader.main.train
    resources = Resources(
        names=read_lists(options),
        teacher=read_teacher(options),
        noisy=reader.noisy,
        rules=read_all_rules(options),
        unlabelled=read_text(options, reader.held_out, corpus, own),
    )
    text = resources.unlabelled
    if not options.unlabelled:  # Nobody asked for the text, so it is dropped if it is of no use.
        has_use = resources.has_vectors or resources.names or resources.noisy or not has_gold
        helps = resources.can_teach and has_use
        return resources if helps else replace(resources, unlabelled=None)
    if text and text.is_foreign:
        logger.warning(
            "the unlabelled text is not used, since the training split has only %.1f%% of its "
            "words; give text in the same language",
            100 * text.familiar,
        )
    elif text and not resources.can_teach:
        logger.warning(
            "the unlabelled text has only %.1f%% of the training split's rare words, so it is of "
            "no use without --names or --teacher; give more text, or text of the same field",
            100 * text.coverage,
        )
    return resources


def read_lists(options: RunOptions) -> Names | None:
    """Read all lists of names into one, or give `None` if there are no names."""
    listed = [pair for s in options.names for pair in read_names(options.locate(s))]
    types = len({type_ for type_, _ in listed})
    if types > MOST_TYPES:
        logger.warning("the names have %d types, which look like IDs and are read as one", types)
        listed = [(UNTYPED, name) for _, name in listed]
    return Names.of(listed) if listed else None


def read_all_rules(options: RunOptions) -> tuple[Rule, ...]:
    """Read the rules of every source that the options name, in order."""
    return tuple(rule for source in options.rules for rule in read_rules(options.locate(source)))


def read_teacher(options: RunOptions) -> EncoderName | None:
    """Look up the encoder that the options name as the teacher, if they name one."""
    if not isinstance(options.teacher, str | Path | None):
        raise AuxtagError(
            f"expected one encoder's name or folder as the teacher; got {options.teacher!r}"
        )
    teacher: EncoderName | None = loaded("encoder", options.teacher)
    return teacher


def read_text(
    options: RunOptions, held_out: HeldOut, corpus: Corpus, own: Sequence[Sentence] = ()
) -> Unlabelled | None:
    """Sample the unlabelled text.

    Args:
        options: The user's options, which name its sources.
        held_out: The sentences that are left out.
        corpus: The main task's corpus, whose training split says how text is cut.
        own: More text, from documents that have been read already.
    """
    if not (options.unlabelled or own):
        return None
    train = corpus.train
    is_documents = have_documents(train)
    tokeniser = corpus.atoms if is_documents else learn_rules([s.tokens for s in train])
    by_page = is_documents and options.teacher is not None
    sample = sample_text(
        list(map(options.locate, options.unlabelled)),
        tokens=SAMPLED_TOKENS,
        tokeniser=tokeniser,
        paged_tokens=TAUGHT_TOKENS if by_page else 0,
        more=[sentence.tokens for sentence in own],
    )
    pages = _drawn([*sample.pages, *pages_of(own, tokeniser)]) if by_page else []
    kept = [s for s in sample.sentences if s not in held_out]
    if not kept and options.unlabelled:
        raise AuxtagError(
            "the unlabelled text holds nothing but dev and test sentences; give other text"
        )
    if not kept:
        return None
    known = count_words(train)
    words = [token for sentence in kept for token in sentence if token[0].isalpha()]
    rare = [word for word, count in known.items() if count == 1 and word[0].isalpha()]
    return Unlabelled(
        kept,
        sample.available,
        left_out=len(sample.sentences) - len(kept),
        familiar=share_within(words, known.keys()) if train else 1,
        coverage=share_within(rare, set(words)) if train else 1,
        is_ample=sum(map(len, kept)) >= AMPLE * known.total() or not is_documents,
        pages=pages,
        on_pages=[s for s in dict.fromkeys(chain(*pages)) if s not in held_out],
    )


def _drawn(pages: Iterable[Page]) -> list[Page]:
    """Draw as many distinct pages as a teacher labels."""
    by_tokens = {tuple(chain(*page)): page for page in pages}
    return [by_tokens[tokens] for tokens in first_of(in_random_order(by_tokens), TAUGHT_TOKENS)]
