"""Kills, interrupts, failing runs, a second process and a full disk."""

import errno
import json
import os
import signal
import sys
from itertools import count

import psutil
import pytest
import safetensors.torch

from auxtag import AuxtagError, report, study
from auxtag.training.loop import Fitting

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def running(start, until, undisturbed, sample, tiny_flags, folder):
    """The study as a command with two workers, once both are in mid-run."""
    options, _ = undisturbed
    flags = "--aux", *options["aux"], "--seeds", 2, *tiny_flags, f"--set=epochs={options['epochs']}"
    command = "auxtag", "study", sample, *flags, "--jobs", 2, "--out", folder
    process = start(*command, start_new_session=True)
    until(lambda: len(list(folder.glob("steps/*/checkpoint.*"))) == 2)
    return process


def are_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


def epochs_on_disk(folder):
    total = 0
    for run in folder.glob("steps/*"):
        if (run / "training.json").exists():
            total += len(json.loads((run / "training.json").read_text())["curve"])
        elif (run / "checkpoint.safetensors").exists():
            history = safetensors.torch.load_file(run / "checkpoint.safetensors")["history"]
            total += len(json.loads(history.numpy().tobytes())["curve"])
    return total


def test_a_killed_study_carries_on_from_its_last_epochs_to_the_same_results(
    running, until, undisturbed, sample, folder, monkeypatch
):
    options, expected = undisturbed
    workers = running.children(recursive=True)
    running.kill()
    until(lambda: are_gone(workers))
    assert report(folder).pending > 0

    saved, epochs, original = epochs_on_disk(folder), [], Fitting.epoch
    monkeypatch.setattr(Fitting, "epoch", lambda *a: epochs.append(original(*a)))
    assert study(sample, out=folder, jobs=1, **options) == expected
    assert saved >= 2 and len(epochs) == 4 * options["epochs"] - saved
    assert (folder / "best/model.json").read_text() == (expected.best / "model.json").read_text()
    assert not [*folder.rglob("checkpoint.*"), *folder.rglob("*.tmp")]


@posix
def test_a_second_process_is_refused_and_ctrl_c_leaves_no_worker(
    running, until, undisturbed, sample, folder, tmp_path
):
    running.suspend()
    with pytest.raises(AuxtagError, match="another auxtag process"):
        study(sample, out=folder, **undisturbed[0])
    running.resume()
    workers = running.children(recursive=True)
    os.killpg(running.pid, signal.SIGINT)
    assert running.wait() == 130
    until(lambda: are_gone(workers))
    log = (tmp_path / "0.log").read_text()
    assert log.endswith("the same command carries on from here\n") and "Traceback" not in log


def test_a_worker_that_is_killed_fails_its_own_run_alone(running, folder):
    max(running.children(), key=lambda child: child.memory_info().rss).kill()
    assert running.wait() == 0
    (failure,) = report(folder).failures
    assert "its process was killed" in failure
    assert len(list(folder.glob("runs/*/run.json"))) == 3


def test_a_run_that_diverges_is_reported_and_stops_no_other(sample, tiny, folder):
    aux = ["freqbin,weight=1e38", "freqbin"]
    result = study(sample, aux=aux, seeds=2, jobs=1, out=folder, **tiny)
    diverged, sound = result.to_dict()["systems"]
    assert (diverged["score"], diverged["delta"], diverged["verdict"]) == (None, None, "undecided")
    assert sound["interval"] and result.pending == 0
    assert len(result.failures) == 2 and "diverged" in result.failures[0]
    assert result.failures[0] in (folder / "report.html").read_text(encoding="utf-8")


def test_a_study_whose_runs_all_fail_is_an_error(sample, tiny, folder):
    with pytest.raises(AuxtagError, match=r"no system finished a seed.*diverged"):
        study(sample, seeds=1, out=folder, **tiny | {"learning_rate": 1e38})


def test_a_disk_that_fills_at_any_write_is_named_and_corrupts_nothing(
    sample, tiny, tmp_path, monkeypatch
):
    options = tiny | {"aux": "freqbin", "seeds": 1, "jobs": 1, "train_size": 20}
    expected = study(sample, out=tmp_path / "roomy", **options)
    # Each attempt has room for one write more than the last, and reuses what those stored.
    for room in count():
        writes = iter(range(room))

        def sync(_, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", sync)
        monkeypatch.setattr("auxtag.api.study.write_report", lambda folder: None)
        try:
            study(sample, out=tmp_path / "full", **options)
            break
        except AuxtagError as error:
            assert "the disk is full" in str(error)
    monkeypatch.undo()
    assert room > 5 and report(tmp_path / "full") == expected
