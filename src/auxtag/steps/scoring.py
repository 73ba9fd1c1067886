"""The step that scores a trained model on a test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from auxtag.data.corpus import Sentence
from auxtag.exceptions import needing_whole_characters
from auxtag.formats.predictions import as_files
from auxtag.measures.scores import sentence_counts
from auxtag.records import write_atomically
from auxtag.steps import records
from auxtag.steps.records import MAIN_TEST, RunRecord, Tested
from auxtag.steps.step import Compute, Step, Store
from auxtag.steps.training import Train
from auxtag.training.run import Run

if TYPE_CHECKING:
    from auxtag.training.evaluation import Judge


@dataclass(frozen=True, kw_only=True, eq=False)
class Score(Step):
    """The step that scores a training's model on one test set.

    All of a run's test sets share its folder. With the main one, dev is scored too.
    """

    training: Train
    test: Sequence[Sentence]
    stem: str = MAIN_TEST
    """The stem of its files. That of a further test set holds a hash of the sentences."""
    shelf = "runs"

    @property
    def run(self) -> Run:
        """The run whose model is scored."""
        return self.training.run

    @property
    def key(self) -> str:
        return self.run.key

    @property
    def inputs(self) -> list[Step]:
        return [self.training]

    @property
    def outputs(self) -> list[str]:
        return [records.record_name(self.stem)]

    def record(self, store: Store) -> RunRecord:
        """Read the run's record, which is that of its main test set."""
        return records.read(RunRecord, store.folder(self) / records.record_name(MAIN_TEST), "run")

    def carry_out(self, store: Store, compute: Compute) -> None:
        from auxtag.nn.devices import cpu_settings, own_device
        from auxtag.nn.storage import load_network
        from auxtag.training.evaluation import Judge, calibrate, choose_bias

        folder = store.folder(self)
        device = own_device(compute.device, for_encoder=self.run.recipe.tune_encoder)
        with cpu_settings(compute.threads):
            network = load_network(self.training.model(store)).to(device)
            judge = Judge(self.run, network)
            bias = choose_bias([judge]) if self.run.recipe.choose_bias else 0.0
            record = _tested(judge, bias, self.test, folder / f"{self.stem}.conll")
            if self.stem == MAIN_TEST:
                dev = _tested(judge, bias, judge.main.corpus.dev, folder / "dev.conll")
                record = RunRecord(
                    **dict(record) | dict(self.training.record(store)),
                    settings=self.run.describe(),
                    dev=dev.test,
                    calibration=calibrate([judge], bias),
                    outside_bias=bias,
                )
        records.write(record, folder / self.outputs[-1], "run")


def _tested(judge: "Judge", bias: float, gold: Sequence[Sentence], predictions: Path) -> Tested:
    """Tag and score the gold sentences, and write the labels to the files of `predictions`."""
    from auxtag.training.evaluation import scores_of

    labels = judge.guess(gold, bias)
    counts = sentence_counts(gold, labels, judge.run.metric, outside=judge.main.task.outside)
    files = as_files(gold, labels)
    with needing_whole_characters():
        for ending, text in files.items():
            write_atomically(predictions.with_suffix(ending), text.encode())
    return Tested(
        test=scores_of(judge.main, gold, labels),
        test_counts=counts.tolist(),
        predictions=records.checksum("".join(files.values())),
    )
