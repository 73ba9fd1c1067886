"""Seeded parts of a corpus: the splits that it lacks, folds, and smaller training sets.

Each choice depends on no label, so two columns of a file split alike.
"""

import logging
import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from auxtag.data.conventions import USUAL, Conventions
from auxtag.data.corpus import SPLITS, Corpus, Sentence
from auxtag.data.units import units_in
from auxtag.exceptions import AuxtagError

logger = logging.getLogger(__name__)

ROTATING_FOLDS = 5
_SMALL = range(50, 3000)
"""In distinct sentences. Of a larger corpus, a tenth is a fair test set."""

_SEED = 2017
_SHARE = 0.1


def complete_splits(
    corpus: Corpus, conventions: Conventions = USUAL, *, quiet: bool = False
) -> Corpus:
    """Move a tenth of the training sentences to each of dev and test, where that is empty.

    Documents stay whole if that leaves each split between half and twice its size.

    Args:
        corpus: It must have a training split.
        conventions: They say which sentences stay together.
        quiet: Whether the notice of what was set aside is logged for debugging only.
    """
    if not corpus.train:
        raise AuxtagError(
            f"{corpus.name}: has no training split; give a file, or a folder in which one has "
            "train in its name"
        )
    missing = [split for split in ("test", "dev") if not getattr(corpus, split)]
    if not missing:
        return corpus
    total = len(corpus.train)
    if total <= len(missing):
        raise AuxtagError(
            f"{corpus.name}: too few sentences ({total}) to set some aside for "
            f"{' and '.join(missing)}; check that a blank line ends each sentence, "
            f"or give {' and '.join('--' + split for split in missing)}"
        )

    size = max(1, round(_SHARE * total))
    for units in _ways_to_split(corpus.train, conventions):
        chosen = _set_aside(units, missing, size)
        if all(2 * len(places) >= size for places in chosen.values()):
            break
    in_order = missing[::-1]
    sizes = dict.fromkeys(str(len(chosen[split])) for split in in_order)
    logger.log(
        logging.DEBUG if quiet else logging.INFO,
        "%s has no %s split: a seeded split sets aside %s of its %d training sentences for %s",
        *(corpus.name, " or ".join(in_order), " and ".join(sizes)),
        *(total, "each" if len(missing) > 1 else "it"),
    )
    chosen["train"] = set(range(total)).difference(*chosen.values())
    train, dev, test = (tuple(corpus.train[i] for i in sorted(chosen.get(s, ()))) for s in SPLITS)
    return replace(corpus, train=train, dev=corpus.dev or dev, test=corpus.test or test)


def _ways_to_split(
    train: Sequence[Sentence], conventions: Conventions
) -> Iterator[Sequence[Hashable]]:
    """Give each sentence's unit, in ways that go from the safest to the finest."""
    if conventions.cautious:
        yield units_in(train)
        yield units_in(train, by_id=False)
        yield [sentence.tokens for sentence in train]
    elif conventions.whole_documents:
        yield [(place,) if s.document is None else s.document for place, s in enumerate(train)]
    yield range(len(train))


def _set_aside(units: Iterable[Hashable], splits: Sequence[str], size: int) -> dict[str, set[int]]:
    """Give each unit, in a seeded order, to the first split that it brings nearer to `size`."""
    places: dict[Hashable, list[int]] = {}
    for place, unit in enumerate(units):
        places.setdefault(unit, []).append(place)
    groups = list(places.values())
    chosen: dict[str, set[int]] = {split: set() for split in splits}
    for group in (groups[i] for i in shuffled_places(len(groups), _SEED)):
        for taken in chosen.values():
            if len(group) < 2 * (size - len(taken)):
                taken.update(group)
                break
    return chosen


def pooled(corpus: Corpus) -> Corpus:
    """Join all splits into one training split, with their documents kept apart."""
    numbers: dict[tuple[str, int], int] = {}
    train: list[Sentence] = []
    for split in SPLITS:
        for sentence in getattr(corpus, split):
            if sentence.document is not None:
                number = numbers.setdefault((split, sentence.document), len(numbers))
                sentence = replace(sentence, document=number)
            train.append(sentence)
    return replace(corpus, train=tuple(train), dev=(), test=())


def cross_validation(corpus: Corpus, folds: int, conventions: Conventions = USUAL) -> list[Corpus]:
    """Cut the training split so that each sentence is tested in one fold.

    Where the corpus has no dev split, each fold sets a tenth more aside for one.
    """
    distinct = len({s.tokens for s in corpus.train})
    if distinct < 3 * folds:
        raise AuxtagError(f"{corpus.name}: {distinct} sentences are too few for {folds} folds")
    parts = _folds(corpus, folds, conventions)
    return [complete_splits(part, conventions, quiet=True) for part in parts]


def rotating_folds(corpus: Corpus, conventions: Conventions = USUAL) -> list[Corpus]:
    """Make the folds that seeds take in turn, if a corpus is small and has no test split.

    Any other corpus gets none. Where the corpus has no dev split, a fold's is its test split, so
    nothing may be chosen on it.
    """
    if corpus.test or len({s.tokens for s in corpus.train}) not in _SMALL:
        return []
    parts = _folds(corpus, ROTATING_FOLDS, conventions)
    if not all(any(any(s.labels) for s in part.test) for part in parts):
        return []
    return [replace(part, dev=part.dev or part.test) for part in parts]


def _folds(corpus: Corpus, folds: int, conventions: Conventions) -> list[Corpus]:
    """Deal the training split into folds.

    Documents stay whole if there are enough of them; if not, copies of a sentence do.
    """
    train = corpus.train
    if conventions.cautious:
        units = next(way for way in _ways_to_split(train, conventions) if _fills(way, folds))
    else:
        units = [s.tokens if s.document is None else s.document for s in train]
        units = units if len(set(units)) >= 2 * folds else [s.tokens for s in train]
    sizes = list(Counter(units).items())
    shuffled = [sizes[place] for place in shuffled_places(len(sizes), _SEED + 1)]
    filled = [0] * folds
    fold_of = {}
    # The largest first, each to the emptiest fold.
    for unit, size in sorted(shuffled, key=itemgetter(1), reverse=True):
        fold_of[unit] = filled.index(min(filled))
        filled[fold_of[unit]] += size
    placed = [(s, fold_of[unit]) for s, unit in zip(corpus.train, units, strict=True)]
    return [
        replace(
            corpus,
            train=tuple(s for s, its_fold in placed if its_fold != fold),
            test=tuple(s for s, its_fold in placed if its_fold == fold),
        )
        for fold in range(folds)
    ]


def _fills(units: Sequence[Hashable], folds: int) -> bool:
    """Tell whether there is a unit for each fold, and none holds most of the sentences."""
    sizes = Counter(units)
    return len(sizes) >= folds and 2 * max(sizes.values()) <= len(units)


def check_size(size: object) -> None:
    """Refuse a size that is neither a share up to 1 nor a whole number of sentences."""
    is_number = isinstance(size, int | float) and not isinstance(size, bool)
    if not (is_number and (0 < size <= 1 or (size > 1 and size % 1 == 0))):  # type: ignore[operator]
        raise AuxtagError(
            f"expected a size as a share up to 1, such as 0.25, or a number of sentences; "
            f"got {size!r}"
        )


def reduced(corpus: Corpus, size: float) -> Corpus:
    """Keep a seeded part of the training sentences. A larger part holds every smaller one.

    Args:
        corpus: Its dev and test splits stay as they are.
        size: A share up to 1, or a number of sentences.
    """
    total = len(corpus.train)
    wanted = max(1, round(size * total)) if size <= 1 else int(size)
    if wanted > total:
        raise AuxtagError(f"{corpus.name}: has {total:,} training sentences, not {wanted:,}")
    if wanted == total:
        return corpus
    chosen = sorted(shuffled_places(total, _SEED + 2)[:wanted])
    return replace(corpus, train=tuple(corpus.train[i] for i in chosen))


def shuffled_places(total: int, seed: int) -> list[int]:
    """Put the numbers from 0 to `total - 1` in a seeded order."""
    # Unlike shuffle(), random() is promised to give the same numbers in every Python version.
    generator = random.Random(seed)
    return sorted(range(total), key=lambda _: generator.random())
