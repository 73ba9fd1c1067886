"""Development and test splits for a corpus that lacks them."""

import logging
import random
from dataclasses import replace

from auxtag.corpus.data import Corpus
from auxtag.errors import AuxtagError

logger = logging.getLogger(__name__)

_SEED = 2017
_SHARE = 0.1


def complete_splits(corpus: Corpus) -> Corpus:
    """Move a tenth of the training sentences to each of dev and test, where that is empty.

    The choice depends on the number of sentences alone, so two columns of a file split alike.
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

    # Unlike shuffle(), random() is promised to give the same numbers in every Python version.
    generator = random.Random(_SEED)
    order = sorted(range(total), key=lambda _: generator.random())
    size = max(1, round(_SHARE * total))
    chosen = {split: order[i * size : (i + 1) * size] for i, split in enumerate(missing)}
    chosen["train"] = order[len(missing) * size :]
    parts = {split: tuple(corpus.train[i] for i in sorted(ids)) for split, ids in chosen.items()}
    logger.info(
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
