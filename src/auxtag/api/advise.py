"""The `advise` verb."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from auxtag.advisor.predictors import Measures, measure
from auxtag.advisor.ranking import is_promising, looks_random, promise, with_pilot
from auxtag.advisor.track_record import TrackRecord
from auxtag.data.conventions import USUAL, Conventions
from auxtag.data.corpus import Corpus
from auxtag.data.splits import rotating_folds
from auxtag.exceptions import AuxtagError
from auxtag.formats.corpora import SourceLike
from auxtag.studies.design.options import Options
from auxtag.studies.design.plan import Plan
from auxtag.studies.design.replicates import suits_rotation
from auxtag.studies.design.study_file import options_for
from auxtag.training.tasks.auxiliary import Candidates

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Prospect:
    """Holds the case for and against one candidate."""

    name: str
    """The name that a study would give it."""
    reasons: list[str]
    measures: Measures
    pilot_gain: float | None
    """Its gain over the baseline on dev, in points."""
    promising: bool = True
    """Whether it is worth a study. It may be that none is."""


@dataclass(frozen=True, kw_only=True)
class Advice:
    """Holds the ranked candidates, and how well such rankings have done before."""

    candidates: list[Prospect]
    """The best first. Those that nothing tells apart stay in the order given."""
    track_record: dict[str, Any]

    def __repr__(self) -> str:
        best = ", ".join(candidate.name for candidate in self.candidates[:3])
        return f"<Advice on {len(self.candidates)} candidates, led by {best}>"

    def to_dict(self) -> dict[str, Any]:
        """Give the fields as JSON values."""
        return asdict(self)


def advise(
    source: SourceLike, *, aux: Candidates | None = None, pilot: bool = False, **options: Any
) -> Advice:
    """Rank the candidates by how much they are likely to help, with no training.

    Args:
        source: The main task, or a study file, as `study` takes it.
        aux: The candidates. Each is one auxiliary task or a list of them.
        pilot: Whether short runs get a vote too. None is run if the study would cross-validate,
            and so test on the sentences that a pilot needs.
        options: The other options of `study`.
    """
    asked, _ = options_for(source, options | {"aux": aux})
    plan = Plan.of(asked, Conventions(rotation=False))  # A pilot needs a fixed dev split.
    baseline, *systems = plan.systems
    if not systems:
        raise AuxtagError(
            "there is nothing to rank; give --aux, --unlabelled, --names or --teacher"
        )
    if baseline.condition != systems[-1].condition:
        raise AuxtagError(f"advice is for one baseline; give {min(baseline.condition)} one value")
    record = TrackRecord.shipped()
    measures = [measure(system.runs[0][0], system.addition.auxes) for system in systems]
    scores = promise(measures)
    gains: Sequence[float | None] = [None] * len(systems)
    if pilot and _cross_validates(asked, plan.reader.main):
        logger.warning(
            "no pilot is run, since the study will cross-validate, and so test on every sentence "
            "that a pilot could use; for a pilot, give --test and no --folds"
        )
    elif pilot:
        from auxtag.advisor.pilot import pilot_gains  # which needs PyTorch

        gains = pilot_gains(plan)
        scores = with_pilot(measures, gains)
    prospects = [
        Prospect(
            name=system.name,
            reasons=[
                *_pilot_reason(gain, plan.metric),
                *_reasons(own),
                *(f"{kind}: {note}" for kind, note in system.runs[0][0].notes().items()),
            ],
            measures=own,
            pilot_gain=gain,
            promising=is_promising(own, gain),
        )
        for system, own, gain in zip(systems, measures, gains, strict=True)
    ]
    is_control = [any(aux.shuffled for aux in system.addition.auxes) for system in systems]

    def best_first_and_controls_last(place: int) -> tuple[bool, float]:
        return is_control[place], -scores[place].round(9)

    order = sorted(range(len(systems)), key=best_first_and_controls_last)
    ranked = [prospects[place] for place in order]
    return Advice(candidates=ranked, track_record=record.model_dump())


def _cross_validates(options: Options, corpus: Corpus) -> bool:
    """Tell whether a study with these options tests on every training sentence of the corpus."""
    if options.folds:
        return True
    folds = rotating_folds(corpus)
    return bool(folds) and suits_rotation(options, USUAL, folds)


def _pilot_reason(gain: float | None, metric: str) -> list[str]:
    return [] if gain is None else [f"pilot: it changed {metric} on dev by {gain:+.2f} points"]


def _reasons(measures: Measures) -> Iterator[str]:
    """Say what a candidate is ranked on, and then what tells tasks on the same text apart."""
    size = measures["size_ratio"]
    new = measures["new_words"]
    shared = measures["label_information"]
    words = "of the dev tokens that the main task's training lacks"
    if looks_random(measures):
        yield "against: it has labels that cannot be told from random ones"
    elif not new:
        yield f"against: it brings none {words}"
    elif size is None:
        yield f"for: it has {new:.0%} {words}"
    else:
        yield f"for: it is {size:,.1f} times the main task's size, and has {new:.0%} {words}"
    if shared is not None:
        yield f"neutral: its labels share {shared:.1%} of their information with the main ones"
