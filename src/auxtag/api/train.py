"""The `train` verb."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from auxtag.data.labels import count_kinds
from auxtag.formats.corpora import SourceLike
from auxtag.formats.paths import user_path
from auxtag.formats.vectors import Vectors
from auxtag.inference.tagger import Tagger
from auxtag.measures.coverage import coverage
from auxtag.measures.scores import Metric, Scores
from auxtag.nn.devices import cpu_settings, find_device
from auxtag.nn.storage import load_network
from auxtag.settings import with_keywords
from auxtag.signals.name_labels import Agreement
from auxtag.spec.succession import replaceable
from auxtag.steps.finishing import finished_model, metrics_of
from auxtag.steps.step import Store
from auxtag.steps.training import Train
from auxtag.steps.workspace import carried_out
from auxtag.training.assessment import Estimate, assess
from auxtag.training.evaluation import Judge, choose_bias
from auxtag.training.options import RunOptions
from auxtag.training.run import choose_metric
from auxtag.training.single_run import Runs, runs_for

logger = logging.getLogger(__name__)

WIDE_INTERVAL = 15
"""In points, from end to end."""
_FIGURES = {"dev": ("dev", "curve"), "test": ("test", "test_interval", "confidence_error")}


@dataclass(frozen=True, kw_only=True)
class AuxiliaryResult:
    """How the model does on an auxiliary task's own splits, where it has them."""

    metric: Metric
    dev: Scores | None
    test: Scores | None
    left_out: int
    """Its training sentences that were left out, being in the main task's dev or test split."""


@dataclass(frozen=True, kw_only=True)
class TeacherResult:
    """How the network does that labelled the unlabelled text."""

    dev: Scores
    test: Scores


@dataclass(frozen=True, kw_only=True)
class TrainResult:
    """Holds a trained tagger, its scores, and an account of its training."""

    tagger: Tagger
    metric: Metric
    dev: Scores
    test: Scores
    test_interval: tuple[float, float]
    """The 95% interval of the metric on other such test sets. It leaves out the seed's noise."""
    tested_on: str
    """How `test` was measured. Without a test split, that was before the model learnt it all."""
    not_gold: tuple[str, ...]
    """Which of `dev` and `test` are no scores, but agreement with noisy labels or with names."""
    train_counts: dict[str, int]
    """How often the training split has each span type, or else each label."""
    confidence_error: float
    """How far a label's confidence is from how often it is right, on test and in points."""
    outside_bias: float
    """The bias that dev chose and the model holds. The main task's `dev` and `test` include it."""
    auxiliary: dict[str, AuxiliaryResult]
    curve: list[float]
    """The dev score after each epoch, with no bias."""
    kept_epoch: int
    train_tokens_per_second: float
    """The speed of training steps alone. A token counts once a forward pass, whatever its tasks."""
    vector_coverage: dict[str, float] | None = None
    """With word vectors: the percentages of `tokens`, `words` and `unseen_tokens` that have one."""

    teacher: TeacherResult | None = None
    unlabelled: dict[str, int] | None = None
    """The `sentences` and `tokens` of the text, and the sentences `left_out` as dev or test."""
    names: Agreement | None = None

    def __repr__(self) -> str:
        figure = "agreement" if "test" in self.not_gold else self.metric
        low, high = self.test_interval
        score = getattr(self.test, self.metric)
        return f"<TrainResult: {figure} {score:.1f} [{low:.1f}, {high:.1f}] on {self.tested_on}>"

    def to_dict(self) -> dict[str, Any]:
        """Give all but the tagger as JSON values. A figure that is no score is `agreement`."""
        values = asdict(replace(self, tagger=None))  # type: ignore[arg-type]
        del values["tagger"], values["not_gold"]
        values["test_interval"] = list(self.test_interval)
        values["agreement"] = values["test"] if "test" in self.not_gold else None
        for split in self.not_gold:
            values |= dict.fromkeys(_FIGURES[split])
            if self.teacher:
                values["teacher"][split] = None
        return values


@with_keywords(RunOptions)
def train(
    source: SourceLike | Sequence[SourceLike] | None = None,
    *more: SourceLike,
    out: str | Path | None = None,
    bundle_encoder: bool = False,
    **options: Any,
) -> TrainResult:
    """Train one tagger on `source` and on all else that is given, and save it in `out` if given.

    The model learns every training label, also those that are set aside to estimate its score.
    If a call with `out` is interrupted, the same call carries on from there.

    Args:
        source: The main task's labels, or a list of such sources. With `noisy`, or with `names`
            and `unlabelled`, it may be left out.
        more: Further sources of those labels. A later one corrects an earlier one.
        out: The model's folder.
        bundle_encoder: Whether `out` gets a copy of a frozen encoder, as in `Tagger.save`.
        options: The command's options and the recipe's settings, as in `epochs=5`.
    """
    asked = RunOptions.of({"source": [source, *more] if more else source} | options)
    find_device(asked.device)  # A mistake is named before any data is read.
    asked.warn_if_idle(vary={})
    with cpu_settings(asked.threads):
        runs = runs_for(asked)
    for kind, note in runs.final.notes().items():
        logger.info("%s: %s", kind, note)
    steps = _trainings(runs)
    folder = None if out is None else user_path(out)
    if folder:
        replaceable(folder, runs.final.tasks[0].task)
    threads = asked.threads if "threads" in asked.model_fields_set else None
    with carried_out(steps, folder, device=str(asked.device), threads=threads) as store:
        with cpu_settings(asked.threads):
            result = _result(runs, steps, store, asked.device)
        if folder:
            result.tagger.save(folder, bundle_encoder=bundle_encoder)
    return result


def _trainings(runs: Runs) -> list[Train]:
    """Make a step of each trial, and last one of the final run if that is another."""
    steps = [
        Train(name="the model", run=run, role=f"fold {number}" if len(runs.trials) > 1 else "")
        for number, run in enumerate(runs.trials, start=1)
    ]
    if runs.final is not runs.trials[0]:
        steps.append(Train(name="the model", run=runs.final, role="on all labels"))
    return steps


def _result(runs: Runs, steps: Sequence[Train], store: Store, device: str) -> TrainResult:
    def judge_of(step: Train) -> Judge:
        own = find_device(device, for_encoder=step.run.recipe.tune_encoder)
        return Judge(step.run, load_network(step.model(store)).to(own))

    judges = list(map(judge_of, steps))
    found = assess(runs, judges[: len(runs.trials)], judges[-1])
    run = runs.final
    record = steps[0].record(store)
    teaching = steps[0].teaching
    given = {"dev": runs.has_dev, "test": runs.has_test}
    not_gold = tuple(split for split in given if run.labels != "gold" and not given[split])
    if record.cut_short and "dev" not in not_gold and (runs.has_dev or not runs.rotates):
        logger.warning("the last epoch was the best on dev; more --epochs may score higher")
    if runs.has_dev:
        _warn_if_wide(found.dev, "dev", run.metric)
    if "test" not in not_gold:
        _warn_if_wide(found.test, "test", run.metric)

    scores = {"dev": metrics_of(found.dev.scores)} if runs.has_dev else {}
    scores["test" if runs.has_test else found.method] = metrics_of(found.test.scores)
    model = finished_model(
        steps[-1].model(store),
        run,
        scores=scores,
        outside_bias=found.outside_bias,
        calibration=found.calibration,
    )
    # Large arrays are mapped from a file of the store, which is about to go.
    model.arrays = {name: array.copy() for name, array in model.arrays.items()}
    main = run.tasks[0]
    text = run.resources.unlabelled
    vectors = run.recipe.vectors
    corpus = runs.trials[0].tasks[0].corpus
    return TrainResult(
        tagger=Tagger(model, device=device),
        metric=run.metric,
        dev=found.dev.scores,
        test=found.test.scores,
        test_interval=found.test.interval,
        tested_on=found.method,
        not_gold=not_gold,
        train_counts=count_kinds(main.corpus.train, has_spans=main.task.scheme is not None),
        confidence_error=found.confidence_error,
        outside_bias=found.outside_bias,
        auxiliary=_auxiliary(judges[0]),
        curve=record.curve,
        kept_epoch=record.kept_epoch,
        train_tokens_per_second=record.train_tokens_per_second,
        vector_coverage=coverage(vectors, corpus) if isinstance(vectors, Vectors) else None,
        teacher=_teacher(judge_of(teaching.inputs[0]), runs) if teaching else None,
        unlabelled=text.counts() if text else None,
        names=run.agreement,
    )


def _auxiliary(judge: Judge) -> dict[str, AuxiliaryResult]:
    found = {}
    for place, data in enumerate(judge.run.tasks[1:], start=1):
        dev, test = (
            judge.score(gold, 0.0, place) if gold and data.task.traits.has_classes else None
            for gold in (data.corpus.dev, data.corpus.test)
        )
        metric = choose_metric(None, data.task)
        found[data.task.name] = AuxiliaryResult(
            metric=metric, dev=dev, test=test, left_out=data.left_out
        )
    return found


def _teacher(judge: Judge, runs: Runs) -> TeacherResult:
    corpus = judge.main.corpus
    has_own_dev = runs.has_dev or not runs.rotates
    bias = choose_bias([judge]) if has_own_dev and judge.run.recipe.choose_bias else 0.0
    return TeacherResult(dev=judge.score(corpus.dev, bias), test=judge.score(corpus.test, bias))


def _warn_if_wide(estimate: Estimate, split: str, metric: Metric) -> None:
    low, high = estimate.interval
    if high - low > WIDE_INTERVAL:
        score = getattr(estimate.scores, metric)
        logger.warning(
            "the %s split (%d sentences) is too small to mean much: its %s of %.0f might be "
            "anything from %.0f to %.0f; label more, or give more with --%s",
            *(split, estimate.sentences, metric, score, low, high, split),
        )
