"""A study's result in words: the caveats, and each verdict with its reason."""

import math
from collections.abc import Sequence
from dataclasses import replace

from auxtag.studies.results.advice import advice, count, some
from auxtag.studies.results.result import StudyResult
from auxtag.studies.results.verdicts import Comparison

_MOST_NAMED = 6


def worded(result: StudyResult, *, more_caveats: Sequence[str] = ()) -> StudyResult:
    """Fill in a result's advice and caveats, with `more_caveats` after its own."""
    caveats = [*_caveats(result), *more_caveats]
    return replace(result, advice=" ".join(advice(result)), caveats=caveats)


def verdict(found: Comparison) -> str:
    """Word a verdict, with the reason if it is undecided."""
    if found.verdict != "undecided":
        return found.verdict
    if math.isnan(found.delta):
        return "undecided (no finished seed)"
    if found.interval is None:
        return "undecided (one seed)"
    if not found.detectable:
        return "undecided (no run differs)"
    if found.seeds_needed is None:
        return "undecided (test set too small)"
    return f"undecided (needs about {found.seeds_needed} seeds)"


def _caveats(result: StudyResult) -> list[str]:
    systems = [result.baseline_system, *result.other_baselines, *result.systems]
    notes = []
    if result.pending:
        notes.append(
            "These verdicts are provisional, from the seeds that have finished. Stopping because "
            "of one makes false verdicts likelier than 5%."
        )
    if len(result.seeds) < result.rotating_folds:
        notes.append(
            f"Only {len(result.seeds)} of the {result.rotating_folds} folds were tested; "
            f"--seeds {result.rotating_folds} tests every sentence."
        )
    if result.failures:
        notes.append(
            f"{count(len(result.failures), 'run')} failed, and comparisons rest on the other "
            "seeds, which flatters an unstable system. The same command tries again."
        )
        notes += [f"Failed: {failure}" for failure in result.failures]
    dropped = [s.name for s in result.systems if s.verdict == "dropped"]
    if dropped:
        notes.append(
            f"The race dropped {some(dropped)} on early dev scores. That is no verdict: a "
            "dropped task may still help."
        )
    if result.winner and not any(any(s.scores) for s in systems):
        notes.append("Every run scored zero: give more training data or more --epochs.")
    late = []
    for system in systems:
        # With a fixed stopping point on a flat curve, a few runs end at their best by chance.
        by_chance = 0 if result.has_dev else len(system.scores) / 2
        if system.cut_short > by_chance:
            late.append(f"{system.name} {system.cut_short}/{len(system.scores)}")
    if len(late) > _MOST_NAMED:
        late = [*late[:_MOST_NAMED], f"and {len(late) - _MOST_NAMED} more systems"]
    if late:
        notes.append(
            f"Runs whose best epoch was their last: {', '.join(late)}. Slower learning can "
            "look like harm; more --epochs would tell."
        )
    for number in dict.fromkeys(s.left_out for s in systems if s.left_out):
        names = some([s.name for s in systems if s.left_out == number])
        left = "1 sentence" if number == 1 else f"{number:,} sentences"
        notes.append(f"{names}: training left out {left} of other text, for being in dev or test.")
    for name, table in {"the main test set": result, **result.other_tests}.items():
        if table.also_in_training:
            sentences = count(table.also_in_training, "sentence")
            notes.append(f"The training split has {sentences} of {name}, which raises all scores.")
    if result.looks > 1:
        notes.append(
            f"This is analysis {result.looks} of these results. Looking again with other seeds, "
            "candidates or primary until a verdict appears makes false verdicts likelier than 5%."
        )
    return notes
