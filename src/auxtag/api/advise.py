"""The `advise` verb."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from auxtag.advisor.predictors import PREDICTORS, Measures, measure
from auxtag.advisor.ranking import promise, with_pilot
from auxtag.advisor.track_record import TrackRecord
from auxtag.exceptions import AuxtagError
from auxtag.formats.sources import Source
from auxtag.studies.design.plan import Plan
from auxtag.studies.design.study_file import options_for
from auxtag.training.tasks.auxiliary import Candidates


@dataclass(frozen=True, kw_only=True)
class Prospect:
    name: str
    """As a study would call it."""
    reasons: list[str]
    measures: Measures
    pilot_gain: float | None
    """Points over the baseline, on dev."""


@dataclass(frozen=True, kw_only=True)
class Advice:
    candidates: list[Prospect]
    """The best first. Those that nothing tells apart stay in the order given."""
    track_record: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return asdict(self)


def advise(
    source: Source, *, aux: Candidates | None = None, pilot: bool = False, **options: Any
) -> Advice:
    """Rank the candidates by how much they are likely to help, with no training.

    `source`, `aux` and `options` are those of `study`. With `pilot`, short runs get a vote too.
    """
    plan = Plan.of(options_for(source, options | {"aux": aux})[0])
    baseline, *systems = plan.systems
    if not systems:
        raise AuxtagError(
            "there is nothing to rank; give --aux, --unlabelled, --names or --teacher"
        )
    if baseline.condition != systems[-1].condition:
        raise AuxtagError(f"advice is for one baseline; give {min(baseline.condition)} one value")
    record = TrackRecord.shipped()
    measures = [measure(*s.runs[0][0].tasks, resources=s.addition.resources) for s in systems]
    scores = promise(measures, record.weights)
    gains: Sequence[float | None] = [None] * len(systems)
    if pilot:
        from auxtag.advisor.pilot import pilot_gains  # which needs PyTorch

        scores = with_pilot(scores, gains := pilot_gains(plan))
    prospects = [
        Prospect(
            name=system.name,
            reasons=[
                *_pilot_reason(gain, plan.metric),
                *_reasons(own, measures, record.weights),
                *(f"{kind}: {note}" for kind, note in system.runs[0][0].notes().items()),
            ],
            measures=own,
            pilot_gain=gain,
        )
        for system, own, gain in zip(systems, measures, gains, strict=True)
    ]
    order = sorted(range(len(systems)), key=lambda place: -scores[place].round(9))
    return Advice(candidates=[prospects[p] for p in order], track_record=record.model_dump())


def _pilot_reason(gain: float | None, metric: str) -> list[str]:
    return [] if gain is None else [f"pilot: it changed {metric} on dev by {gain:+.2f} points"]


def _reasons(
    own: Measures, everyone: Sequence[Measures], weights: Mapping[str, float]
) -> list[str]:
    """Its value of each predictor that counts, and where that puts it."""
    reasons = []
    for key, weight in weights.items():
        if (value := own[key]) is None:
            continue
        leads = [round(value - v, 9) for m in everyone if (v := m[key]) is not None]
        balance = sum(lead > 0 for lead in leads) - sum(lead < 0 for lead in leads)
        fact = PREDICTORS[key].phrase.format(PREDICTORS[key].form.format(value))
        side, place = "for" if weight * balance > 0 else "against", "high" if balance > 0 else "low"
        reasons.append(f"{side}: {fact}, {place} among these" if balance else f"neutral: {fact}")
    return reasons
