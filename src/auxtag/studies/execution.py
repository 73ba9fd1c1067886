"""Carrying out runs, one single-threaded process a core."""

import time
from collections.abc import Mapping
from importlib.metadata import version

import joblib
import torch

from auxtag.measures.scores import sentence_counts
from auxtag.model.devices import cpu_settings
from auxtag.model.tagger import Tagger
from auxtag.studies.store import RunRecord, StudyFolder
from auxtag.training.api import tag_and_score
from auxtag.training.loop import fit
from auxtag.training.progress import metering
from auxtag.training.run import Run


def execute(
    runs: Mapping[str, Run],
    folder: StudyFolder,
    *,
    device: torch.device,
    threads: int,
    jobs: int | None,
) -> None:
    """Train and store `runs`, which are keyed by what to call them in the progress lines."""
    if not runs:
        return
    if jobs is None:
        jobs = max(1, joblib.cpu_count() // threads) if device.type == "cpu" else 1
    # joblib's workers neither fork nor import the user's script again, and die with an interrupt.
    parallel = joblib.Parallel(min(jobs, len(runs)), return_as="generator_unordered", batch_size=1)
    calls = (joblib.delayed(_carry_out)(name, runs[name], folder, device, threads) for name in runs)
    with metering(f"{len(runs)} runs") as meter:
        for done, summary in enumerate(parallel(calls), start=1):
            meter.advance_to(done / len(runs))
            meter.note(f"run {done}/{len(runs)}: {summary}")


def _carry_out(name: str, run: Run, folder: StudyFolder, device: torch.device, threads: int) -> str:
    start, main = time.monotonic(), run.tasks[0]
    with cpu_settings(threads):
        fitted = fit(run, device)
    tagger = Tagger(fitted.network)
    tagger.save(folder.model(run.key))
    if folder.has_run(run.key):  # only its model was wanted, and verdicts rest on the record
        return name
    dev_labels, dev = tag_and_score(tagger, main, "dev")
    test_labels, test = tag_and_score(tagger, main, "test")
    folder.write_predictions(run.key, "dev", main.corpus.dev, dev_labels)
    folder.write_predictions(run.key, "test", main.corpus.test, test_labels)
    counts = sentence_counts(main.corpus.test, test_labels, run.metric, outside=main.task.outside)
    record = RunRecord(
        settings=run.describe(),
        versions={package: version(package) for package in ("auxtag", "torch", "numba", "numpy")},
        device=str(device),
        threads=threads,
        seconds=time.monotonic() - start,
        train_tokens_per_second=fitted.tokens_per_second,
        curve=fitted.curve,
        kept_epoch=fitted.kept_epoch,
        cut_short=fitted.cut_short,
        dev=dev,
        test=test,
        test_counts=counts.tolist(),
    )
    folder.write_run(run.key, record)
    return f"{name}: dev {run.metric} {record.dev_score:.2f} at epoch {record.kept_epoch}"
