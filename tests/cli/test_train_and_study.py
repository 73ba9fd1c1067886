import json
import shlex

import pytest

from auxtag.api.demo import DEMO

SCORE_KEYS = {"accuracy", "token_precision", "token_recall", "token_f1", "span_f1"}


@pytest.fixture
def small(tiny_flags, tmp_path):
    return *tiny_flags, "--out", tmp_path / "out"


def test_train_gives_results_as_json_and_progress_apart(auxtag, sample, small):
    status, stdout, stderr = auxtag("train", sample, "--aux", "freqbin@1", "--json", *small)
    result = json.loads(stdout)
    assert status == 0 and result["train_tokens_per_second"] > 0
    assert result["dev"].keys() & result["test"].keys() >= SCORE_KEYS
    assert "outside label: O" in stderr and "epoch 2/2" in stderr and "left" in stderr


def test_flags_reach_the_model(auxtag, sample, tmp_path):
    flags = "--no-characters --unconstrained --head softmax --layers 1 --hidden-width 7 --epochs 1"
    assert "Kept epoch 1" in auxtag("train", sample, *flags.split(), "--out", tmp_path).stdout
    model = json.loads((tmp_path / "model.json").read_text())
    wanted = {"characters": False, "features": ["form"], "layers": 1, "hidden_width": 7}
    assert model["architecture"].items() >= wanted.items()
    assert (model["tasks"][0]["crf"], model["tasks"][0]["inner_scheme"]) == (False, None)


def test_study_gives_a_table_or_json(auxtag, sample, small):
    command = "study", sample, "--aux", "freqbin", "--seeds", 2, "--jobs", 1, *small
    table, result = auxtag(*command).stdout, json.loads(auxtag(*command, "--json").stdout)
    (system,) = result["systems"]
    assert (result["metric"], system["name"]) == ("span_f1", "freqbin")
    assert system["delta"] == pytest.approx(system["score"] - result["baseline"])
    assert "[{:+.2f}, {:+.2f}]".format(*system["interval"]) in table
    assert system["verdict"] in table and table.endswith(result["advice"] + "\n")


@pytest.mark.parametrize("verb", ["train", "study"])
@pytest.mark.parametrize(
    "mistake", ["--aux nowhere", "--set seed=1", "--set dropout", "--epochs few", "--threads 0"]
)
def test_a_mistake_is_one_message_and_status_2(auxtag, sample, tmp_path, verb, mistake):
    status, stdout, stderr = auxtag(verb, sample, *mistake.split(), "--out", tmp_path / "out")
    assert (status, stdout, stderr.count("auxtag: error:")) == (2, "", 1)


def test_the_demo_is_the_study_that_it_prints(auxtag, tmp_path, monkeypatch):
    monkeypatch.setitem(DEMO, "seeds", 2)
    monkeypatch.setitem(DEMO, "epochs", 1)
    status, stdout, _ = auxtag("demo", "--out", tmp_path / "a demo")
    (command,) = (line for line in stdout.splitlines() if "auxtag study" in line)
    again = auxtag(*shlex.split(command)[1:])
    assert status == 0 and "0 runs to train" in again.stderr
    assert stdout.endswith(again.stdout) and "verdict" in again.stdout


def test_the_command_in_the_report_repeats_the_study(auxtag, sample, small, tmp_path):
    flags = "--aux freqbin --vary train-size=10%,20 --vary aux_layer=1 --seeds 1 --no-characters"
    first = auxtag("study", sample, *flags.split(), "--paper-test", "--jobs", 1, *small)
    command = json.loads((tmp_path / "out/study.json").read_text())["plan"]["command"]
    again = auxtag(*shlex.split(command)[1:])
    assert "freqbin@1 [train_size=10%]" in first.stdout and "0 runs to train" in again.stderr
    assert first.stdout == again.stdout == auxtag("report", tmp_path / "out").stdout
    assert "0 runs to train, 4 to reuse" in auxtag(*shlex.split(command)[1:], "--dry-run").stdout
