"""How much of each auxiliary corpus a study's models really trained on."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from auxtag.studies.results.advice import some
from auxtag.studies.results.finished import Finished

_MOST = 0.9
"""The share of a training split below which a note says that sentences lay unused."""


class Usage(NamedTuple):
    """How many sentences of one auxiliary corpus one system had, and how many it read."""

    system: str
    corpus: str
    sentences: int
    """The sentences in all of the corpus's splits."""
    offered: int
    """The sentences that training could draw on."""
    read: int
    """Those read at least once before the epoch that was kept, as a mean over the runs."""


def usages(finished: Finished) -> Iterator[Usage]:
    """Yield each system's usage of each of its auxiliary corpora, leaving out controls."""
    for system in (system for system in finished.plan.systems if not system.twin_of):
        kept = [r.kept_epoch for s in finished.seeds(system) for r in finished.records(system, s)]
        if not kept:
            continue
        for name, reading in zip(system.corpora, system.readings, strict=False):
            share = fmean(min(1, reading.passes * epochs) for epochs in kept)
            total = finished.plan.corpora[name].stats.sentences
            offered = reading.sentences
            yield Usage(system.name, name, total, offered, round(share * offered))


def unused(finished: Finished) -> list[str]:
    """Give a caveat if no system read most of some corpus, and otherwise an empty list."""
    by_share = sorted(usages(finished), key=lambda usage: usage.read / usage.offered)
    fullest = {usage.corpus: usage for usage in by_share}  # The last of each corpus stays.
    short = [usage for usage in fullest.values() if usage.read < _MOST * usage.offered]
    if not short:
        return []
    return [
        f"Labelled sentences of {some([usage.corpus for usage in short])} lay unused: training "
        f"read {short[0].read:,} of the {short[0].offered:,} in {short[0].corpus}. "
        "--sampling proportional reads them all, and takes longer."
    ]
