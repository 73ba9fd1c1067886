"""A study's result in words: the advice, the caveats, and each verdict with its reason."""

import math
from collections.abc import Sequence
from dataclasses import replace

from auxtag.studies.results.result import Candidate, StudyResult
from auxtag.studies.results.verdicts import Comparison


def worded(result: StudyResult) -> StudyResult:
    return replace(result, advice=_advice(result), caveats=_caveats(result))


def verdict(found: Comparison) -> str:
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


def _advice(result: StudyResult) -> str:
    compared = [s for s in result.systems or result.other_baselines if s.verdict != "dropped"]
    candidate = "finalist" if result.heats else "candidate"
    if result.pending:
        lead = f", and so far {result.winner} leads on dev" if result.winner else ""
        return f"The study has {count(result.pending, 'run')} to go{lead}."
    if not compared:
        return "Only the baseline was trained, so add --aux, --unlabelled, --names or --teacher."
    if len(result.seeds) == 1:
        return "One seed gives no verdict, so run again with --seeds 5 before you choose."
    if result.failures and not any(s.interval for s in compared):
        return "Too many runs failed to give a verdict, so mend their cause and run again."
    winner = next((s for s in compared if s.name == result.winner), None)
    if winner and winner.verdict == "helps":
        gain = f"{winner.delta:.2f} points of {result.metric}"
        return f"Train with {winner.name}: it adds {gain}{_source_of_gain(winner)}."
    chosen = (
        f"best/ holds {'the ' * (result.winner == 'baseline')}{result.winner}, which led on dev"
    )
    if winner and winner.verdict == "hurts":
        return f"Dev and test disagree: {chosen} but hurts on test, so prefer the baseline."
    if helpful := [s.name for s in compared if s.verdict == "helps"]:
        return f"The test set shows a gain from {_some(helpful)}, but {chosen}."
    for name, table in result.other_tests.items():
        if helpful := [s.name for s in table.systems if s.verdict == "helps"]:
            return f"On {name}, but not on the main test set, {_some(helpful)} helps; {chosen}."
    undecided = [s for s in compared if s.verdict == "undecided"]
    if not any(s.detectable for s in compared):
        return "No run differs from the baseline's, so give more or harder data."
    if not undecided:
        return f"No {candidate} helps, so train on the main task alone; {chosen}."
    needed = [s.seeds_needed for s in undecided if s.seeds_needed]
    remedy = (
        f"about {min(needed)} seeds would settle one"
        if needed
        else "the test set is too small for more seeds to settle it"
    )
    return f"No {candidate} is shown to help, and {remedy}; {chosen}."


def _caveats(result: StudyResult) -> list[str]:
    systems, notes = [result.baseline_system, *result.other_baselines, *result.systems], []
    if result.pending:
        notes.append(
            "These verdicts are provisional, from the seeds that have finished. Stopping because "
            "of one makes false verdicts likelier than 5%."
        )
    if result.failures:
        notes.append(
            f"{count(len(result.failures), 'run')} failed, and comparisons rest on the other "
            "seeds, which flatters an unstable system. The same command tries again."
        )
        notes += [f"Failed: {failure}" for failure in result.failures]
    if dropped := [s.name for s in result.systems if s.verdict == "dropped"]:
        notes.append(
            f"The race dropped {_some(dropped)} on early dev scores. That is no verdict: a "
            "dropped task may still help."
        )
    if result.winner and not any(any(s.scores) for s in systems):
        notes.append("Every run scored zero: give more training data or more --epochs.")
    if late := [f"{s.name} {s.cut_short}/{len(s.scores)}" for s in systems if s.cut_short]:
        late[6:] = [f"and {len(late) - 6} more systems"] * (len(late) > 6)
        notes.append(
            f"Runs whose best epoch was their last: {', '.join(late)}. Slower learning can "
            "look like harm; more --epochs would tell."
        )
    for number in dict.fromkeys(s.left_out for s in systems if s.left_out):
        names = _some([s.name for s in systems if s.left_out == number])
        notes.append(
            f"{names}: {number:,} sentences of other text were left out, being in dev or test."
        )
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


def _source_of_gain(winner: Candidate) -> str:
    if winner.control is None:
        return ""
    return {
        "helps": ", and its labels matter: with shuffled ones it does worse",
        "undecided": ", though extra text or regularisation may explain that as well as its labels",
    }.get(
        winner.control.verdict, ", but shuffled labels do as well, so the labels are not the cause"
    )


def _some(names: Sequence[str]) -> str:
    return " and ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} others"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
