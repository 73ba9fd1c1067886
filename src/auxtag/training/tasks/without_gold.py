"""What stands in for a training split where nobody has labelled one. Any dev and test stay gold."""

import logging
from dataclasses import replace

from auxtag.data.corpus import Corpus
from auxtag.data.held_out import HeldOut
from auxtag.data.labels import count_labels
from auxtag.data.respelling import is_io, standardised
from auxtag.exceptions import AuxtagError
from auxtag.formats.corpora import read_corpus
from auxtag.runtime.schemes import detect_scheme, split_label
from auxtag.runtime.spellings import STANDARD
from auxtag.signals.name_labels import labelled_by, map_types
from auxtag.training.options import RunOptions
from auxtag.training.resources import Resources, first_of
from auxtag.training.students import TAUGHT_TOKENS
from auxtag.training.tasks.noisy import Noisy, read_noisy_as, without
from auxtag.training.tasks.resource_reader import (
    read_all_rules,
    read_lists,
    read_teacher,
    read_text,
)

logger = logging.getLogger(__name__)

_NO_GOLD = Corpus(name="names", train=())


def from_noisy_alone(options: RunOptions) -> Corpus:
    """Pool the noisy sources, in the terms of any gold or else of the first.

    A gold dev split judges them, as a gold training split would.
    """
    gold = _gold(options)
    held_out = HeldOut(sentence.tokens for sentence in gold.sentences)
    sources: list[Noisy] = []
    for source in map(options.locate, options.noisy):
        like = gold if gold.sentences or not sources else sources[0].corpus
        read = read_noisy_as(like, source, outside=options.outside, scheme=options.scheme)
        sources.append(without(held_out, read))
    corpora = [each.corpus for each in sources if each.agrees_with(gold.dev)]
    if gold.sentences:
        for each in sources:
            logger.info("%s", each.note(gold.dev, or_else="it is left out"))
    if not corpora:
        raise AuxtagError("no noisy source agrees with the dev split; give labels of the same task")
    train = tuple(sentence for corpus in corpora for sentence in corpus.train)
    unreviewed = tuple(document for corpus in corpora for document in corpus.unreviewed)
    return replace(corpora[0], train=train, dev=gold.dev, test=gold.test, unreviewed=unreviewed)


def from_names_alone(options: RunOptions) -> tuple[Corpus, Resources]:
    """Label the unlabelled text with the list of names, and give it with the run's resources."""
    names = read_lists(options)
    gold = _gold(options)
    if not (names and options.unlabelled):
        raise AuxtagError(
            "there are no labelled sentences to train on; give a source, or --noisy, or both "
            "--names and --unlabelled"
        )
    text = read_text(options, HeldOut(s.tokens for s in gold.sentences), _NO_GOLD)
    assert text is not None
    sentences = first_of(text.sentences, TAUGHT_TOKENS)
    matched = sum(end - start for s in sentences for start, end, _ in names.matches(s))
    if not matched:
        raise AuxtagError("no name of the list is in the text; give text of the names' own field")
    if gold.sentences:
        has_spans = detect_scheme((s.labels for s in gold.sentences), gold.outside) is not None
    elif options.outside:
        has_spans = options.outside.lower() != "none"
    else:
        has_spans = 2 * matched < sum(map(len, sentences))  # Only a dictionary knows most words.
        kind, other = ("names of spans", "none") if has_spans else ("a tag dictionary", "O")
        logger.info("the list is read as %s; --outside %s reads it the other way", kind, other)
    known = {split_label(a)[1] or a for a in count_labels(gold.sentences) if a != gold.outside}
    is_single = len(names.types) == len(known) == 1
    labels = {names.types[0]: min(known)} if is_single else map_types(names.types, known)
    apart = [type_ for type_ in names.types if type_ not in labels]
    if known and apart:
        logger.warning(
            "dev and test have no label for the names of type %s, so those count as mistakes; "
            "call each type as one of %s",
            ", ".join(apart[:5]),
            ", ".join(sorted(known)[:10]),
        )
    train = labelled_by(names, sentences, labels, has_spans=has_spans)
    # The names label the text in IOB2, so that is what the model will write.
    outside = "O" if has_spans else gold.outside
    corpus = replace(gold, train=tuple(train), outside=outside, spelling=STANDARD)
    teacher = read_teacher(options)
    rules = read_all_rules(options)
    return corpus, Resources(unlabelled=text, names=names, teacher=teacher, rules=rules)


def _gold(options: RunOptions) -> Corpus:
    """Read the dev and test splits, where there are any."""
    if options.source is None and options.dev is None and options.test is None:
        return _NO_GOLD
    gold = read_corpus(
        options.locate(_NO_GOLD if options.source is None else options.source),
        dev=options.locate(options.dev),
        test=options.locate(options.test),
        outside=options.outside,
        scheme=options.scheme,
    )
    return standardised(gold, as_io=is_io(options.scheme))
