"""How much of each auxiliary corpus a study's models really trained on."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from auxtag.studies.results.advice import some
from auxtag.studies.results.finished import Finished

_MOST = 0.9
"""The share of a training split below which a note says that sentences lay unused."""


class Usage(NamedTuple):
    system: str
    corpus: str
    sentences: int
    """In all of its splits."""
    offered: int
    """For training."""
    read: int
    """At least once before the epoch that was kept, as a mean over the runs."""


def usages(finished: Finished) -> Iterator[Usage]:
    for system in (system for system in finished.plan.systems if not system.twin_of):
        kept = [r.kept_epoch for s in finished.seeds(system) for r in finished.records(system, s)]
        for name, reading in zip(system.corpora, system.readings if kept else (), strict=False):
            share = fmean(min(1, reading.passes * epochs) for epochs in kept)
            total, offered = finished.plan.corpora[name].stats.sentences, reading.sentences
            yield Usage(system.name, name, total, offered, round(share * offered))


def unused(finished: Finished) -> list[str]:
    """A caveat, if no system read most of some corpus."""
    by_share = sorted(usages(finished), key=lambda usage: usage.read / usage.offered)
    short = [u for u in {u.corpus: u for u in by_share}.values() if u.read < _MOST * u.offered]
    if not short:
        return []
    return [
        f"Labelled sentences of {some([usage.corpus for usage in short])} lay unused: training "
        f"read {short[0].read:,} of the {short[0].offered:,} in {short[0].corpus}. "
        "--sampling proportional reads them all, and takes longer."
    ]
