"""One small file for each kind that users of other taggers have brought."""

import json
from pathlib import Path

import pytest

INPUTS = Path(__file__).parents[1] / "fixtures/inputs"
MODEL = INPUTS.parent / "format-1/study/best"
EXPECTED = json.loads((INPUTS / "expected.json").read_bytes())
AMBIGUOUS = [entry for entry in EXPECTED if "mention" in entry]


def name(entry):
    return entry["source"]


@pytest.fixture(autouse=True)
def among_the_inputs(monkeypatch):
    monkeypatch.chdir(INPUTS)


def as_sentences(columns):
    parts = (part.splitlines() for part in columns.strip().split("\n\n"))
    found = (" ".join(row.replace("\t", "/") for row in rows) for rows in parts)
    return [sentence for sentence in found if not sentence.startswith("-DOCSTART-")]


@pytest.mark.parametrize("entry", EXPECTED, ids=name)
def test_each_file_gives_its_expected_result(auxtag, entry):
    status, stdout, stderr = auxtag("convert", entry["source"], "--scheme", "IOB2")
    assert status == 0
    if "want" in entry:
        assert as_sentences(stdout) == entry["want"]
    else:
        assert entry["mention"] in stderr


@pytest.mark.parametrize("entry", AMBIGUOUS, ids=name)
def test_every_command_gives_the_same_notices(auxtag, entry, tiny_flags, tmp_path):
    source = entry["source"]
    notices = auxtag("stats", source).stderr.splitlines()
    (notice,) = (line.rpartition(": ")[2] for line in notices if entry["mention"] in line)
    assert notice in auxtag("convert", source).stderr
    assert notice in auxtag("score", source, source).stderr
    assert notice in auxtag("errors", MODEL, source, "--out", tmp_path / "errors.html").stderr
    arguments = "--dev", source, "--test", source, "--set", "epochs=1", "--out", tmp_path / "model"
    assert notice in auxtag("train", source, *tiny_flags[:8], *arguments).stderr


@pytest.mark.parametrize("entry", [e for e in EXPECTED if e["source"] != "io.txt"], ids=name)
def test_each_file_is_scored_as_spans(auxtag, entry):
    result = auxtag("score", entry["source"], entry["source"], "--json")
    assert json.loads(result.stdout)["span_f1"] == 100
