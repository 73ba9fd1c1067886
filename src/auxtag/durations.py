"""Lengths of time as people write them: `90s`, `30 min`, `1h30m`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from auxtag.exceptions import AuxtagError

_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_PART = r"\s*(\d+\.?\d*|\.\d+)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"


class Overhead(NamedTuple):
    """The seconds that a run takes besides those of its epochs."""

    building: float = 0
    """The time to build its network, each time that the run is begun or carried on."""
    teaching: float = 0
    """Its teacher's training and lesson."""
    scoring: float = 0


def seconds_in(duration: object) -> float:
    """Convert a time such as `1h30m` to seconds. Zero, or a number with no unit, is refused."""
    text = str(duration).strip().lower()
    parts = re.findall(_PART, text) if re.fullmatch(f"(?:{_PART})+", text) else []
    seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in parts)
    if seconds:
        return seconds
    raise AuxtagError(f"expected a time with its unit, such as 90s, 30m or 1h30m; got {duration!r}")


def spelt(seconds: float) -> str:
    """Write a time as in `1h30m`, rounded to whole seconds and to at least one."""
    minutes, rest = divmod(max(1, round(seconds)), 60)
    parts = {"h": minutes // 60, "m": minutes % 60, "s": rest}
    return "".join(f"{number}{unit}" for unit, number in parts.items() if number)


def wall_seconds(runs: Sequence[float], workers: int) -> float:
    """Compute how long runs of these lengths take, if each goes to the first worker to be free."""
    loads = [0.0] * min(workers, len(runs))
    for seconds in runs:
        loads[loads.index(min(loads))] += seconds
    return max(loads, default=0.0)
