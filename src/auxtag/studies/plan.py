"""What a study compares."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

from auxtag.errors import AuxtagError
from auxtag.measures.scores import Metric
from auxtag.training.auxiliary import Aux
from auxtag.training.run import Run
from auxtag.training.tasks import TaskReader

BASELINE = "baseline"


@dataclass(frozen=True)
class System:
    name: str
    runs: tuple[Run, ...]
    """One for each of the study's seeds."""

    @property
    def left_out(self) -> int:
        return sum(data.left_out for data in self.runs[0].tasks)


def plan_systems(
    reader: TaskReader, candidates: Sequence[Sequence[Aux]], *, metric: Metric, seeds: Sequence[int]
) -> list[System]:
    """The baseline, then each candidate, all on the same seeds."""
    systems: list[System] = []
    for auxes in [(), *candidates]:
        tasks = reader.system(auxes)
        runs = tuple(Run(tasks=tasks, recipe=reader.recipe, metric=metric, seed=s) for s in seeds)
        parts = (data.task.name + aux.suffix for data, aux in zip(tasks[1:], auxes, strict=True))
        name = "+".join(parts) or BASELINE
        for other in systems:
            if other.runs[0].key == runs[0].key:
                raise AuxtagError(f"{name} is the same system as {other.name}; give it once")
        names, taken = chain([name], (f"{name}-{n}" for n in count(2))), {s.name for s in systems}
        systems.append(System(next(name for name in names if name not in taken), runs))
    return systems
