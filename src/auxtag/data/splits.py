"""Seeded parts of a corpus: the splits that it lacks, folds, and smaller training sets.

Each choice depends on no label, so two columns of a file split alike.
"""

import logging
import random
from collections import Counter
from dataclasses import replace

from auxtag.data.corpus import SPLITS, Corpus
from auxtag.errors import AuxtagError

logger = logging.getLogger(__name__)

SPLIT_VERSION = 1
_SEED = 2017
_SHARE = 0.1


def complete_splits(corpus: Corpus, *, quiet: bool = False) -> Corpus:
    """Move a tenth of the training sentences to each of dev and test, where that is empty."""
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

    order = shuffled_places(total, _SEED)
    size = max(1, round(_SHARE * total))
    chosen = {split: order[i * size : (i + 1) * size] for i, split in enumerate(missing)}
    chosen["train"] = order[len(missing) * size :]
    parts = {split: tuple(corpus.train[i] for i in sorted(ids)) for split, ids in chosen.items()}
    logger.log(
        logging.DEBUG if quiet else logging.INFO,
        "%s has no %s split: a seeded split sets aside %d of its %d training sentences for %s",
        *(corpus.name, " or ".join(reversed(missing)), size, total),
        "each" if len(missing) > 1 else "it",
    )
    return replace(
        corpus,
        train=parts["train"],
        dev=parts.get("dev", corpus.dev),
        test=parts.get("test", corpus.test),
    )


def pooled(corpus: Corpus) -> Corpus:
    """All splits as one training split, with their documents kept apart."""
    numbers: dict[tuple[str, int], int] = {}
    train = tuple(
        s
        if s.document is None
        else replace(s, document=numbers.setdefault((split, s.document), len(numbers)))
        for split in SPLITS
        for s in getattr(corpus, split)
    )
    return replace(corpus, train=train, dev=(), test=())


def cross_validation(corpus: Corpus, folds: int) -> list[Corpus]:
    """The training split, cut so that each sentence is tested in one fold; a tenth more is dev.

    Documents stay whole if there are enough of them to fill the folds; if not, copies of a
    sentence stay together.
    """
    if (distinct := len({s.tokens for s in corpus.train})) < 3 * folds:
        raise AuxtagError(f"{corpus.name}: {distinct} sentences are too few for {folds} folds")
    units = [s.tokens if s.document is None else s.document for s in corpus.train]
    if len(set(units)) < 2 * folds:
        units = [s.tokens for s in corpus.train]
    sizes = list(Counter(units).items())
    filled, fold_of = [0] * folds, {}
    # The largest first, each to the emptiest fold.
    for place in sorted(shuffled_places(len(sizes), _SEED + 1), key=lambda i: -sizes[i][1]):
        unit, size = sizes[place]
        fold_of[unit] = filled.index(min(filled))
        filled[fold_of[unit]] += size
    placed = [(s, fold_of[unit]) for s, unit in zip(corpus.train, units, strict=True)]
    parts = (
        replace(
            corpus,
            train=tuple(s for s, its_fold in placed if its_fold != fold),
            test=tuple(s for s, its_fold in placed if its_fold == fold),
        )
        for fold in range(folds)
    )
    return [complete_splits(part, quiet=True) for part in parts]


def check_size(size: object) -> None:
    is_number = isinstance(size, int | float) and not isinstance(size, bool)
    if not (is_number and (0 < size <= 1 or (size > 1 and size % 1 == 0))):  # type: ignore[operator]
        raise AuxtagError(
            f"expected a size as a share up to 1, such as 0.25, or a number of sentences; "
            f"got {size!r}"
        )


def reduced(corpus: Corpus, size: float) -> Corpus:
    """With a share up to 1, or a number, of its training sentences; larger parts hold smaller."""
    total = len(corpus.train)
    wanted = max(1, round(size * total)) if size <= 1 else int(size)
    if wanted > total:
        raise AuxtagError(f"{corpus.name}: has {total:,} training sentences, not {wanted:,}")
    if wanted == total:
        return corpus
    chosen = sorted(shuffled_places(total, _SEED + 2)[:wanted])
    return replace(corpus, train=tuple(corpus.train[i] for i in chosen))


def shuffled_places(total: int, seed: int) -> list[int]:
    # Unlike shuffle(), random() is promised to give the same numbers in every Python version.
    generator = random.Random(seed)
    return sorted(range(total), key=lambda _: generator.random())
