"""The `score` verb: read gold and predictions, line them up, and evaluate."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from auxtag.data.corpus import Corpus, count_words
from auxtag.data.document import Document
from auxtag.data.labels import count_labels, find_outside
from auxtag.data.odd_labels import checked
from auxtag.data.respelling import is_io, standardised
from auxtag.data.views import have_documents
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.held import open_records
from auxtag.formats.corpora import SourceLike, read_scored, read_text, scored_file, scored_layer
from auxtag.formats.layers import Layer
from auxtag.formats.plumbing.base import Format
from auxtag.formats.plumbing.choice import most_alike
from auxtag.formats.source import Source, as_source
from auxtag.measures.guesses import laid_on
from auxtag.measures.scores import Scores, evaluate
from auxtag.runtime.schemes import IOB2, Scheme, detect_scheme
from auxtag.runtime.spellings import IO

logger = logging.getLogger(__name__)


def score(
    gold: SourceLike,
    predicted: SourceLike | Iterable[Sequence[str]] | None = None,
    *,
    train: SourceLike | None = None,
    outside: str | None = None,
    scheme: str | None = None,
    encoding: str = "utf-8",
) -> Scores:
    """Score predictions against gold labels.

    Documents are paired by their text, and a span is right only at the very offsets of a gold one.

    Args:
        gold: The gold labels. Of a folder or a corpus, the test split counts.
        predicted: A source, or one list of labels a sentence. Without it, `gold` is one file whose
            last two columns are gold and predicted.
        train: The training data, whose words are scored as seen, apart from the unseen ones.
        outside: The label that marks nothing, or `"none"`. By default it is found from the labels.
        scheme: `"IO"` takes each run of one type for a span. Other schemes show in the labels.
        encoding: The encoding of the files.
    """
    as_io = is_io(scheme)
    if predicted is None:
        wanted, found = _read_both(as_source(gold, encoding))
    else:
        wanted = read_scored(as_source(gold, encoding))
        found = read_predicted(as_source(predicted, encoding), wanted)
    corpus, guesses, spelt = lined_up(wanted, found, outside=outside, as_io=as_io)

    known_words = None
    if train is not None:
        known_words = count_words(read_text(as_source(train, encoding), splits=["train"]).train)
    scores = evaluate(
        corpus.train,
        guesses,
        outside=corpus.outside,
        scheme=spelt,
        spelling=corpus.spelling,
        known_words=known_words,
    )
    _check_conventions(scores, guesses, spelt)
    return scores


def lined_up(
    gold: Layer, predicted: Layer, *, outside: str | None = None, as_io: bool = False
) -> tuple[Corpus, Sequence[Sequence[str]], Scheme | None]:
    """Pair predictions with gold sentences, and bring both to the standard spelling.

    Returns:
        The gold sentences as a training split, the labels predicted for each, and their scheme.
    """
    by_offsets = _paired_by_text(gold, predicted)
    if not by_offsets:
        _check_alignment(gold, predicted)
        _check_column(gold, predicted)
    counts = count_labels(gold.sentences)
    predicted_counts = count_labels(predicted.sentences)
    if not counts:
        raise AuxtagError(f"{gold.place(0, 0)}: no token has a gold label; name another column")
    if outside is None:  # Gold with no outside token leaves it to the predictions to show one.
        shown = next((label for label in ("O", "o") if label in predicted_counts), None)
        outside = find_outside(counts) or shown
    else:
        outside = find_outside(counts + predicted_counts, outside)
    corpus = standardised(checked(gold.corpus(outside), as_io=as_io), as_io=as_io)
    if by_offsets:  # Documents have spans, even where gold has none.
        return corpus, by_offsets, IOB2
    scheme = detect_scheme((sentence.labels for sentence in corpus.train), corpus.outside)
    guessed = predicted.corpus(corpus.outside)
    if scheme:  # Predictions get the standard spelling, whether or not they had that of gold.
        guessed = standardised(guessed, as_io=corpus.spelling == IO, like=corpus.spelling)
    guesses = [[label or "_" for label in sentence.labels] for sentence in guessed.train]
    return corpus, guesses, scheme


def read_predicted(source: Source | Corpus | Iterable[object], gold: Layer) -> Layer:
    """Read predictions for a gold layer: a file, records, or one list of labels a sentence."""
    if isinstance(source, Source):
        file = scored_file(source)
        file.take_as_predictions()
        return scored_layer(file, _predicted_column(file, gold))
    if isinstance(source, Corpus):
        return read_scored(source)
    items: list[object] = list(source)
    records = open_records(items)
    if records:
        records.take_as_predictions()
        return scored_layer(records, records.layer(None))
    if not all(map(_is_labels, items)):
        return read_scored(items)  # type: ignore[arg-type]
    if len(items) != len(gold.sentences):
        raise AuxtagError(f"expected labels for {len(gold.sentences)} sentences; got {len(items)}")
    pairs = zip((sentence.tokens for sentence in gold.sentences), items, strict=True)
    return read_scored(pairs)  # type: ignore[arg-type]


def _predicted_column(file: Format, gold: Layer) -> str:
    """Find the predictions. They replace gold in a file of the same columns, or else come last."""
    if file.source.column or file.slots:
        return file.layer(file.source.column or gold.slot)
    last = file.label_layers()[-1]
    if not gold.file or gold.file.fields != file.fields:
        return last
    # A last column that is no task, such as the annotator's, is the same in both files. So is
    # everything, where the user names one column of a file as gold for its last.
    same = {n for n in (last, gold.name) if [*file.cells(n)] == [*gold.file.cells(n)]}
    is_one_file = gold.file.source.column and gold.name in same
    return gold.name if last in same and not is_one_file else last


def _is_labels(item: object) -> bool:
    if isinstance(item, Mapping) or not isinstance(item, Iterable):
        return False
    return all(isinstance(label, str) for label in item)


def _read_both(source: SourceLike) -> tuple[Layer, Layer]:
    """Read the gold and the predicted column of one file."""
    if not isinstance(source, Source):
        raise AuxtagError("expected predictions as well as gold sentences")
    file = scored_file(source)
    column = source.column
    *others, predicted = file.label_layers()
    if file.slots or not others:
        raise AuxtagError(
            f"{file.name}: a file that is scored alone needs the columns token, gold and "
            "predicted; add the predictions, or give them as a second file"
        )
    gold = file.layer(column) if column else most_alike(predicted, others, file.cells)
    if not column and gold != others[-1]:
        logger.warning(
            "%s: gold labels come from column %d, since no later one has the predicted labels",
            *(file.name, file.fields.index(gold) + 1),
        )
    if gold == predicted:
        raise AuxtagError(f"{file.name}: the last column is the predicted one; name the gold one")
    return scored_layer(file, gold), scored_layer(file, predicted)


def _paired_by_text(gold: Layer, predicted: Layer) -> Sequence[Sequence[str]]:
    """Lay predicted spans on the gold sentences, if both sides are documents of the same texts.

    Documents that have one text are paired in their order.
    """
    if not (have_documents(gold.sentences) and have_documents(predicted.sentences)):
        return []
    origins = [sentence.origin for sentence in gold.sentences if sentence.origin]
    wanted = list(dict.fromkeys(origin.document for origin in origins))
    by_text: dict[str, list[Document]] = defaultdict(list)
    for document in dict.fromkeys(s.origin.document for s in predicted.sentences if s.origin):
        by_text[document.text].append(document)
    missing = [document for document in wanted if document.text not in by_text]
    if missing:
        raise AuxtagError(
            f"{missing[0].name}: there is no prediction for the text {missing[0].text[:40]!r} "
            f"({len(missing):,} in all); tag the gold texts themselves, unchanged"
        )
    extra = by_text.keys() - {document.text for document in wanted}
    if extra:
        logger.info("%d predicted texts have no gold, and are not scored", len(extra))
    found = {}
    for document in wanted:
        same = by_text[document.text]
        partner = same.pop(0) if len(same) > 1 else same[0]
        found[document] = partner.spans
    return laid_on(origins, found)


def _check_alignment(gold: Layer, predicted: Layer) -> None:
    """Check that tokens agree in number. A few may differ, as from a tagger that escapes them."""
    tokens = [[sentence.tokens for sentence in side.sentences] for side in (gold, predicted)]
    differences = [
        (sentence, token)
        for sentence, (ours, theirs) in enumerate(zip_longest(*tokens, fillvalue=()))
        if ours != theirs
        for token, (our, their) in enumerate(zip_longest(ours, theirs))
        if our != their
    ]
    if not differences:
        return
    first = differences[0]
    parting = (
        f"gold has {_describe(gold, *first)} ({gold.place(*first)}) where the predictions "
        f"have {_describe(predicted, *first)} ({predicted.place(*first)})"
    )
    gold_lengths, predicted_lengths = (list(map(len, side)) for side in tokens)
    if gold_lengths != predicted_lengths or 2 * len(differences) > sum(gold_lengths):
        raise AuxtagError(f"{parting}; both need the same tokens in the same sentences")
    logger.warning("%s; tokens that differ (%d) are paired by position", parting, len(differences))


def _describe(layer: Layer, sentence: int, token: int) -> str:
    if sentence >= len(layer.sentences):
        return "no more sentences"
    tokens = layer.sentences[sentence].tokens
    return repr(tokens[token]) if token < len(tokens) else "the end of a sentence"


def _check_column(gold: Layer, predicted: Layer) -> None:
    """Warn of a column that is the same as gold, as a slot is that the tagger did not fill."""
    if predicted.slot and gold.sentences == predicted.sentences:
        logger.warning(
            "%s is the same in both files; if the predictions are elsewhere, name their column "
            "or their key of MISC, as in FILE:COLUMN",
            predicted.slot,
        )


def _check_conventions(
    scores: Scores, guesses: Sequence[Sequence[str]], spelt: Scheme | None
) -> None:
    """Warn where a low score comes from how labels are spelt, not from the tagger."""
    rows = {label: row for label, row in scores.labels.items() if label != scores.outside}
    gold = [label for label, row in rows.items() if row.gold]
    predicted = [label for label, row in rows.items() if row.predicted]
    scheme = detect_scheme(guesses, scores.outside)
    if scheme and spelt and scheme.name != spelt.name:
        logger.warning(
            "gold is in %s but the predictions look like %s: span scores allow for that, "
            "while token scores compare labels as written",
            *(scores.scheme, scheme.name),
        )
    elif gold and predicted and not set(gold) & set(predicted):
        logger.warning(
            "gold labels (such as %r) and predicted ones (such as %r) have none in common; "
            "check the columns, which FILE:COLUMN chooses",
            *(gold[0], predicted[0]),
        )
