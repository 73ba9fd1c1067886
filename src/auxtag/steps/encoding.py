"""Putting the text that steps will read through their frozen encoders, once and beforehand."""

from collections.abc import Iterable, Sequence

from auxtag.data.corpus import Tokens
from auxtag.data.pages import Page, as_read
from auxtag.spec.config import EncoderName
from auxtag.steps.scoring import Score
from auxtag.steps.step import Compute, Step
from auxtag.steps.training import Train
from auxtag.training.run import Run

Texts = dict[EncoderName, set[Tokens]]
"""The sentences that each frozen encoder will read."""


def to_encode(steps: Iterable[Step], *, tested: bool = False) -> Texts:
    """Gather the sentences that each frozen encoder will read for these steps or their teachers.

    If every network is to be `tested`, as in `train`, those include the test splits.
    """
    found: Texts = {}

    def add(reader: Run, sentences: Iterable[Tokens], pages: Sequence[Page] = ()) -> None:
        if reader.recipe.encoder and not reader.recipe.tune_encoder:
            texts = map(as_read, pages) if pages else sentences
            found.setdefault(reader.recipe.encoder, set()).update(texts)

    for step in steps:
        if isinstance(step, Score):
            add(step.run, (sentence.tokens for sentence in step.test))
        elif isinstance(step, Train):
            for reader in filter(None, (step.run, step.run.teacher)):
                corpus = reader.tasks[0].corpus
                labelled = [*reader.labelled, *corpus.dev, *(corpus.test if tested else ())]
                add(reader, (sentence.tokens for sentence in labelled), reader.pages_of(labelled))
                taught_pages = step.run.taught_pages if reader.reads_pages else []
                add(reader, step.run.taught_text, taught_pages)
    return found


def encode(texts: Texts, compute: Compute) -> None:
    """Fill the encoders' caches. With nothing to encode, PyTorch is not imported."""
    for encoder, sentences in texts.items():
        from auxtag.nn.devices import cpu_settings, find_device
        from auxtag.nn.pretrained.frozen import FrozenEncoder

        with cpu_settings(compute.threads):
            FrozenEncoder(encoder).remember(
                sentences, find_device(compute.device, for_encoder=True)
            )
