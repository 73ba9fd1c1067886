"""A run: all that decides a model's weights, and so can name them."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import get_args

from auxtag.errors import AuxtagError
from auxtag.measures.scores import Metric, deciding_metric
from auxtag.records import fingerprint
from auxtag.spec.config import Task
from auxtag.training.recipe import Recipe, Sized
from auxtag.training.tasks.data import TaskData

# Raise this with any change that makes a run give other weights, so that none stored is reused.
TRAINING_VERSION = 1
# Likewise for a change that gives the same weights other predictions or scores.
SCORING_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Run:
    tasks: tuple[TaskData, ...]
    """The main task first."""
    recipe: Recipe
    metric: Metric
    """Chooses the checkpoint on dev."""
    seed: int

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise AuxtagError(f"expected a whole number from 0 as the seed; got {self.seed!r}")

    @property
    def sized(self) -> Sized:
        main = self.tasks[0]
        return self.recipe.sized(sentences=len(main.corpus.train), tokens=main.tokens)

    def describe(self) -> dict[str, object]:
        return {
            "training_version": TRAINING_VERSION,
            "seed": int(self.seed),
            "metric": self.metric,
            "recipe": self.recipe.model_dump(mode="json", exclude={"encoder": {"name"}}),
            "tasks": [
                data.task.model_dump(mode="json", exclude={"labels"})
                | {"weight": float(data.weight), "data": data.digests["all"]}
                for data in self.tasks
            ],
        }

    @cached_property
    def training_key(self) -> str:
        """A hash of what decides the weights, which names and test sentences do not."""
        tasks = [
            data.task.model_dump(mode="json", exclude={"labels", "name", "column"})
            | {"weight": float(data.weight), "data": data.digests["train"]}
            for data in self.tasks
        ]
        return fingerprint(self.describe() | {"tasks": tasks, "dev": self.tasks[0].digests["dev"]})

    @cached_property
    def key(self) -> str:
        """A hash of what decides the scores."""
        return fingerprint([SCORING_VERSION, self.training_key, self.tasks[0].digests["test"]])

    @cached_property
    def former_key(self) -> str | None:
        """Its key in study folders of formats 1 to 3, unless their weights for it were faulty."""
        meets_every_word = len(self.tasks) == 1 or self.recipe.sampling == "proportional"
        is_sound = self.recipe.average_epochs or meets_every_word
        return fingerprint(self.describe()) if is_sound else None


def choose_metric(asked: Metric | None, task: Task) -> Metric:
    if asked is None:
        return deciding_metric(task.scheme, task.outside)
    if asked not in get_args(Metric):
        raise AuxtagError(f"no metric is called {asked!r}; give {', '.join(get_args(Metric))}")
    if asked == "span_f1" and task.scheme is None:
        raise AuxtagError(f"{task.name}: its labels mark no spans; give token_f1 or accuracy")
    return asked
