"""Counting how often verdicts were given on one baseline, which JSON calls `looks`."""

from collections.abc import Sequence

from auxtag.migrations import upgraded_analyses
from auxtag.studies.design.plan import Plan
from auxtag.studies.results.records import Analysis
from auxtag.studies.results.verdicts import STAGES


def with_analysis(earlier: Sequence[Analysis], plan: Plan) -> list[Analysis]:
    """Add this plan's analysis to the earlier ones, unless it gives no verdicts or is a repeat."""
    analyses = upgraded_analyses(earlier, plan)
    baseline, *others = (s for s in plan.systems if not (s.twin_of or s.dropped))
    seeds = plan.seeds
    if plan.replicates.in_stages:
        seeds = list(range(seeds[0], seeds[0] + max(STAGES)))
    own = Analysis(
        baseline=baseline.identity,
        seeds=seeds,
        candidates=sorted([*(system.identity for system in others), *plan.other_tests]),
        primary=next((s.identity for s in others if s.candidate == plan.primary), None),
    )
    gives_verdicts = bool(others) and len(plan.seeds) > 1
    return [*analyses, own] if gives_verdicts and own not in analyses else analyses


def count_analyses(analyses: Sequence[Analysis], plan: Plan) -> int:
    """Count the analyses that share a baseline with this plan."""
    own = {system.identity for system in plan.systems if not system.addition}
    return sum(not own.isdisjoint([a.baseline, *a.candidates]) for a in analyses)
