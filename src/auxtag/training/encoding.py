"""Which sentences runs will put through frozen encoders. It needs no PyTorch."""

from collections.abc import Iterable
from itertools import chain

from auxtag.data.corpus import Tokens
from auxtag.spec.config import EncoderName
from auxtag.training.run import Run


def to_encode(runs: Iterable[Run]) -> dict[EncoderName, set[Tokens]]:
    """All that training these runs reads, and their main tasks' test sentences."""
    found: dict[EncoderName, set[Tokens]] = {}
    for run in runs:
        if (encoder := run.recipe.encoder) and not run.recipe.tune_encoder:
            main = run.tasks[0].corpus
            sentences = chain(*(data.corpus.train for data in run.tasks), main.dev, main.test)
            found.setdefault(encoder, set()).update(sentence.tokens for sentence in sentences)
    return found
