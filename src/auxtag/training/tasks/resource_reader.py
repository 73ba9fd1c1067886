"""From the user's options to resources."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from auxtag.data.corpus import Corpus, Sentence, count_words
from auxtag.data.held_out import HeldOut
from auxtag.data.labels import count_labels
from auxtag.data.schemes import detect_scheme, split_label
from auxtag.errors import AuxtagError
from auxtag.formats.names import read_names
from auxtag.formats.sources import read_corpus
from auxtag.formats.text_sample import sample_text
from auxtag.measures.relatedness import share_within
from auxtag.signals.lookups.names import Names
from auxtag.signals.name_labels import labelled_by, map_types
from auxtag.training.options import RunOptions
from auxtag.training.recipe import loaded
from auxtag.training.resources import SAMPLED_TOKENS, Resources, Unlabelled
from auxtag.training.run import TAUGHT_TOKENS
from auxtag.training.tasks.reader import TaskReader

logger = logging.getLogger(__name__)


def read_resources(options: RunOptions, reader: TaskReader) -> Resources:
    """No dev or test sentence of any fold gets into the text."""
    scored = (
        s for corpus in (*reader.folds, *reader.other_tests) for s in corpus.dev + corpus.test
    )
    return Resources(
        names=_names(options),
        teacher=loaded("encoder", options.teacher),
        unlabelled=_unlabelled(options, scored, reader.folds[0].train),
    )


def from_names_alone(options: RunOptions) -> tuple[Corpus, Resources]:
    """The text with the list's labels, to stand in for a training split; any dev and test stay."""
    names = _names(options)
    if not (names and options.unlabelled):
        raise AuxtagError(
            "there are no labelled sentences to train on; give a source, or both --names and "
            "--unlabelled"
        )
    given = options.source, options.dev, options.test
    gold = Corpus(name="names", train=())
    if any(source is not None for source in given):
        source = gold if options.source is None else options.source
        gold = read_corpus(
            source,
            dev=options.dev,
            test=options.test,
            outside=options.outside,
            encoding=options.encoding,
        )
    text = _unlabelled(options, gold.sentences, ())
    assert text is not None
    sentences = text.first(TAUGHT_TOKENS)
    matched = sum(end - start for s in sentences for start, end, _ in names.matches(s))
    if not matched:
        raise AuxtagError("no name of the list is in the text; give text of the names' own field")
    # Only a tag dictionary knows most of a text.
    has_spans = 2 * matched < sum(map(len, sentences))
    if gold.sentences:
        has_spans = detect_scheme((s.labels for s in gold.sentences), gold.outside) is not None
    if not (gold.dev and gold.test):
        logger.warning(
            "without labelled --dev and --test, scores there say how well the tagger agrees with "
            "the list, and not how good it is"
        )
    known = {split_label(label)[1] or label for label in count_labels(gold.sentences)}
    train = labelled_by(names, sentences, map_types(names.types, known), has_spans=has_spans)
    corpus = replace(gold, train=tuple(train), outside="O" if has_spans else gold.outside)
    return corpus, Resources(unlabelled=text, teacher=loaded("encoder", options.teacher))


def _names(options: RunOptions) -> Names | None:
    lists = (read_names(source, encoding=options.encoding) for source in options.names)
    return Names.of(chain.from_iterable(lists)) if options.names else None


def _unlabelled(
    options: RunOptions, scored: Iterable[Sentence], train: Sequence[Sentence]
) -> Unlabelled | None:
    if not options.unlabelled:
        return None
    sample = sample_text(options.unlabelled, tokens=SAMPLED_TOKENS, encoding=options.encoding)
    held_out = HeldOut(sentence.tokens for sentence in scored)
    kept = [s for s in sample.sentences if s not in held_out]
    if not kept:
        raise AuxtagError(
            "the unlabelled text holds nothing but dev and test sentences; give other text"
        )
    known, words = count_words(train), list(filter(str.isalpha, chain.from_iterable(kept)))
    rare = [word for word, count in known.items() if count == 1 and word.isalpha()]
    text = Unlabelled(
        kept,
        sample.available,
        left_out=len(sample.sentences) - len(kept),
        familiar=share_within(words, known.keys()) if train else 1,
        coverage=share_within(rare, set(words)) if train else 1,
    )
    if text.is_foreign:
        logger.warning(
            "the unlabelled text is not used, since the training split has only %.1f%% of its "
            "words; give text in the same language",
            100 * text.familiar,
        )
    return text
