"""A study's answer in three sentences: what to use, how sure that is, and what to do next."""

from collections.abc import Sequence
from math import inf
from pathlib import PurePath

from auxtag.studies.results.result import Candidate, StudyResult
from auxtag.studies.results.verdicts import STAGES

_LABEL_MORE = "{} shows what the model gets wrong, and `auxtag suggest` what to label next."


def advice(result: StudyResult) -> list[str]:
    """Word a study's answer in three sentences, or in one if there is no answer yet."""
    compared = [s for s in result.other_baselines + result.systems if s.verdict != "dropped"]
    if result.pending:
        lead = f", and so far {result.winner} leads" if result.winner else ""
        return [f"The study has {count(result.pending, 'run')} to go{lead}."]
    if not compared:
        return ["Only the baseline was trained, so add --aux, --unlabelled, --names or --teacher."]
    if len(result.seeds) == 1:
        return ["One seed gives no verdict, so run again with --seeds 5 before you choose."]
    if result.failures and not any(s.interval for s in compared):
        return ["Too many runs failed to give a verdict, so mend their cause and run again."]
    if not any(s.detectable for s in compared):
        return ["No run differs from the baseline's, so give more or harder data."]
    return [_what_to_use(result), _how_sure(result, compared), _what_next(result, compared)]


def choices(result: StudyResult) -> list[Candidate]:
    """List what sets the winner apart from the first baseline, the largest effect first.

    That is its condition, the candidate that it adds, both or neither.
    """
    by_name = {s.name: s for s in result.other_baselines + result.systems}
    winner = by_name.get(result.winner or "")
    if winner is None:
        return []
    its_baseline = by_name.get(winner.compared_with)
    both = [winner, its_baseline] if its_baseline else [winner]
    return sorted(both, key=lambda system: -abs(system.delta))


def _what_to_use(result: StudyResult) -> str:
    def listed(systems: Sequence[Candidate]) -> str:
        return " with ".join(_short(result, s) for s in systems) or _first_baseline(result)

    chosen = choices(result)
    led = "led on dev" if result.has_dev else "cross-validation chose"
    harmful = [s for s in chosen if s.verdict == "hurts"]
    if harmful:
        return (
            f"Use {listed([s for s in chosen if s not in harmful])}, although best/ holds "
            f"{listed(chosen)}, which {led}."
        )
    return f"Use {listed(chosen)}, which {led} and is in best/."


def _how_sure(result: StudyResult, compared: Sequence[Candidate]) -> str:
    chosen = [s for s in choices(result) if s.interval]
    parts = [_effect(result, system) for system in chosen]
    rivals = [s for s in compared if s not in chosen and s.compared_with in _references(result)]
    if not any(s.verdict == "helps" for s in chosen):
        helpful = [s for s in rivals if s.verdict == "helps"]
        if helpful:
            parts.append(_effect(result, max(helpful, key=lambda s: s.delta)))
        elif not chosen:
            parts.append(f"nothing else is shown to do better{_ruled_out(result)}")
        for name, table in result.other_tests.items():
            elsewhere = [_short(result, s) for s in table.systems if s.verdict == "helps"]
            if elsewhere:
                parts.append(f"on {name}, {some(elsewhere)} helps")
    where = "In cross-validation" if result.rotating_folds else "On the test set"
    return f"{where}, {'; '.join(parts) or 'too few runs finished to tell'}."


def _ruled_out(result: StudyResult) -> str:
    """Word the most that any candidate could gain, if each has an interval against one baseline."""
    most = max((s.interval[1] if s.interval else inf for s in result.systems), default=inf)
    is_known = 0 < most < inf and not result.other_baselines
    return f", and a gain of over {most:.1f} points is ruled out" if is_known else ""


def _what_next(result: StudyResult, compared: Sequence[Candidate]) -> str:
    """Say whether more seeds or more labels should follow.

    Only a choice that is in doubt, or a rival that is ahead of it, can change the answer.
    """
    chosen = choices(result)
    to_beat = dict.fromkeys(_references(result), 0.0) | {s.compared_with: s.delta for s in chosen}
    in_doubt = [
        s
        for s in compared
        if s.verdict == "undecided"
        and (s in chosen or s.delta > max(to_beat.get(s.compared_with, 100), result.margin))
    ]
    # The model from rotating folds has seen every sentence, so only the report knows its errors.
    then = _LABEL_MORE.format("the report" if result.rotating_folds else "`auxtag errors`")
    if not in_doubt:
        labels = "more labels may help"
        if result.forecast:
            ahead = result.forecast[0]
            labels = f"{ahead.sentences:,} labelled sentences should give about {ahead.score:.0f}"
        return f"More runs are unlikely to change this, but {labels}: {then}"
    first = min(in_doubt, key=lambda s: s.seeds_needed or 10**6)
    if first.seeds_needed and first.seeds_needed <= max(STAGES):
        return (
            f"To settle whether {_short(result, first)} helps, run again with "
            f"--seeds {first.seeds_needed}."
        )
    if first.seeds_needed:
        way = "More labelled sentences are the best way to"
    else:
        way = "Only more labelled sentences can"
    return f"{way} settle {_short(result, first)}: {then}"


def _references(result: StudyResult) -> set[str]:
    """Name the baselines among whose rivals the winner was chosen."""
    names = {result.baseline_system.name, *(s.compared_with for s in choices(result))}
    return names | {result.winner or ""}


def _effect(result: StudyResult, system: Candidate) -> str:
    """Word a system's difference from its baseline, with its interval and how to read that."""
    assert system.interval
    low, high = system.interval
    verb = "adds" if system.delta >= 0 else "loses"
    size = f"{verb} {abs(system.delta):.1f} points of {result.metric} ({low:+.1f} to {high:+.1f})"
    reading = {"undecided": ", which may be chance", "no effect": ", which is too little to matter"}
    cause = _source_of_gain(system) if system.verdict == "helps" else ""
    return f"{_short(result, system)} {size}{reading.get(system.verdict, cause)}"


def _short(result: StudyResult, system: Candidate) -> str:
    """Name a candidate without its condition, and a baseline by what its condition changes."""
    if system in result.other_baselines:
        first = result.baseline_system.condition
        return _settings({k: v for k, v in system.condition.items() if v != first.get(k)})
    return system.candidate or system.name


def _first_baseline(result: StudyResult) -> str:
    is_varied = result.other_baselines
    return _settings(result.baseline_system.condition) if is_varied else "the main task alone"


def _settings(condition: dict[str, object]) -> str:
    """Word a condition, with only the last part of a path or a repository."""
    shown = (f"{k}={PurePath(v).name if isinstance(v, str) else v}" for k, v in condition.items())
    return " and ".join(shown)


def _source_of_gain(winner: Candidate) -> str:
    """Word what the winner's control shows, if it has one."""
    if winner.control is None:
        return ""
    if winner.control.verdict == "helps":
        return ", and its labels matter: with shuffled ones it does worse"
    if winner.control.verdict == "undecided":
        return ", though extra text or regularisation may explain that as well as its labels"
    return ", but shuffled labels do as well, so the labels are not the cause"


def some(names: Sequence[str]) -> str:
    """Name one or two things, or else the first and the number of the others."""
    return " and ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} others"


def count(number: int, noun: str) -> str:
    """Write a number with its noun, as in `1 seed` and `2 seeds`."""
    ending = "" if number == 1 else "s"
    return f"{number} {noun}{ending}"
