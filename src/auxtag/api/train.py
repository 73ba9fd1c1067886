"""The `train` verb."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from auxtag.formats.paths import user_path
from auxtag.formats.sources import Source
from auxtag.measures.coverage import coverage
from auxtag.measures.scores import Metric, Scores
from auxtag.nn.devices import cpu_settings, find_device
from auxtag.progress import metering
from auxtag.runtime.tagger import Tagger
from auxtag.settings import with_keywords
from auxtag.spec.folder import claim_model_folder
from auxtag.training.evaluation import tag_and_score
from auxtag.training.loop import fit
from auxtag.training.options import RunOptions
from auxtag.training.recipe import make_recipe
from auxtag.training.run import Run, choose_metric
from auxtag.training.tasks.auxiliary import as_auxes
from auxtag.training.tasks.reader import TaskReader

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class AuxiliaryResult:
    """How the model does on an auxiliary task's own splits, where it has them."""

    metric: Metric
    dev: Scores | None
    test: Scores | None
    left_out: int
    """Its training sentences that were left out, being in the main task's dev or test split."""


@dataclass(frozen=True, kw_only=True)
class TrainResult:
    tagger: Tagger
    metric: Metric
    dev: Scores
    test: Scores
    auxiliary: dict[str, AuxiliaryResult]
    curve: list[float]
    """The dev score after each epoch."""
    kept_epoch: int
    train_tokens_per_second: float
    """Of training steps alone; a token counts once a forward pass, however many tasks it serves."""
    vector_coverage: dict[str, float] | None = None
    """With word vectors: the percentages of `tokens`, `words` and `unseen_tokens` that have one."""

    def to_dict(self) -> dict[str, Any]:
        """All but the tagger, as JSON values."""
        return {
            "metric": self.metric,
            "train_tokens_per_second": self.train_tokens_per_second,
            "vector_coverage": self.vector_coverage,
            "kept_epoch": self.kept_epoch,
            "curve": self.curve,
            "dev": self.dev.to_dict(),
            "test": self.test.to_dict(),
            "auxiliary": {name: asdict(result) for name, result in self.auxiliary.items()},
        }


@with_keywords(RunOptions)
def train(source: Source, *, out: str | Path | None = None, **options: Any) -> TrainResult:
    """Train one tagger on `source` and all of `aux` together, and save it in `out` if given.

    Further `options` override the recipe's settings, as in `epochs=5` or `characters=False`.
    """
    asked = RunOptions.of({"source": source} | options)
    chosen, place = make_recipe(asked.recipe, asked.settings), find_device(asked.device)
    auxes = as_auxes(asked.aux)
    asked.warn_if_idle(vary={})
    with cpu_settings(asked.threads):
        reader = TaskReader(
            source, dev=asked.dev, test=asked.test, outside=asked.outside, encoding=asked.encoding
        )
        tasks = reader.system(auxes, chosen)
        metric = choose_metric(asked.metric, tasks[0].task)
        run = Run(tasks=tasks, recipe=chosen, metric=metric, seed=asked.seed)
        if out is not None:
            claim_model_folder(user_path(out))  # before the work, not after it
        with metering("training") as meter:
            fitted = fit(
                run,
                place,
                on_step=meter.advance_to,
                on_epoch=lambda epoch, epochs, score: meter.note(
                    f"epoch {epoch}/{epochs}: dev {metric} {score:.2f}"
                ),
            )
    if fitted.cut_short:
        logger.warning("the last epoch was the best on dev; more --epochs may score higher")
    tagger = Tagger(fitted.network)
    if out is not None:
        tagger.save(out)

    def scores(place: int, split: str) -> Scores:
        with cpu_settings(asked.threads):
            return tag_and_score(fitted.network, tasks, place, getattr(tasks[place].corpus, split))[
                1
            ]

    def scores_if_any(place: int, split: str) -> Scores | None:
        has_scores = getattr(tasks[place].corpus, split) and tasks[place].task.traits.has_classes
        return scores(place, split) if has_scores else None

    return TrainResult(
        tagger=tagger,
        metric=metric,
        dev=scores(0, "dev"),
        test=scores(0, "test"),
        auxiliary={
            data.task.name: AuxiliaryResult(
                metric=choose_metric(None, data.task),
                dev=scores_if_any(place, "dev"),
                test=scores_if_any(place, "test"),
                left_out=data.left_out,
            )
            for place, data in enumerate(tasks[1:], start=1)
        },
        curve=fitted.curve,
        kept_epoch=fitted.kept_epoch,
        train_tokens_per_second=fitted.tokens_per_second,
        vector_coverage=coverage(chosen.vectors, tasks[0].corpus) if chosen.vectors else None,
    )
