"""Which sentences runs will put through frozen encoders. It needs no PyTorch."""

from collections.abc import Iterable
from itertools import chain

from auxtag.data.corpus import Tokens
from auxtag.spec.config import EncoderName
from auxtag.training.run import Run


def to_encode(runs: Iterable[Run]) -> dict[EncoderName, set[Tokens]]:
    """All that training these runs reads, with what their teachers do."""
    found: dict[EncoderName, set[Tokens]] = {}
    for run in runs:
        for reader in filter(None, (run, run.teacher)):
            if (encoder := reader.recipe.encoder) and not reader.recipe.tune_encoder:
                labelled = chain(*(d.corpus.train for d in reader.tasks), run.tasks[0].corpus.dev)
                found.setdefault(encoder, set()).update(
                    (s.tokens for s in labelled), run.taught_text
                )
    return found
