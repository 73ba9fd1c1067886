import json

import pytest


@pytest.fixture
def gold(tmp_path):
    path = tmp_path / "gold.conll"
    path.write_text("Ana\tB-[red]\nRuiz\tI-[red]\nsang\tO\nOslo\tB-LOC\n")
    return path


PREDICTED = "Ana B-[red]\nRuiz I-[red]\nsang O\nOslo O\n"


def test_json(auxtag, gold):
    status, stdout, stderr = auxtag("score", gold, "-", "--json", stdin=PREDICTED)
    assert (status, stderr) == (0, "")
    expected = {"accuracy": 75, "token_precision": 100, "token_recall": 200 / 3, "token_f1": 80}
    assert json.loads(stdout).items() >= (expected | {"span_f1": 200 / 3}).items()


def test_report(auxtag, gold, tmp_path):
    train = tmp_path / "words.txt"
    train.write_text("Ana\nsang\n")
    stdout = auxtag("score", gold, "-", "--train", train, stdin=PREDICTED).stdout
    assert {" ".join(line.split()) for line in stdout.splitlines()} >= {
        "B-[red] 1 1 100.00 100.00 100.00",
        "spans 100.00 50.00 66.67",
        "tokens without O 100.00 66.67 80.00",
        "outside label O 50.00",
        "unseen words (2 tokens): accuracy 50.00, token F1 66.67",
        "Invalid IOB2 transitions: 0",
    }


def test_one_file_with_a_named_outside_label(auxtag):
    result = auxtag("score", "-", "--outside", "-", "--json", stdin="a - -\nb X X\nc X -\n")
    scores = json.loads(result.stdout)
    assert (scores["token_recall"], scores["span_f1"]) == (50, None)


def test_misaligned_predictions(auxtag, gold):
    status, _, stderr = auxtag("score", gold, "-", stdin="Ana O\nsang O\n")
    assert status == 2
    assert "standard input, line 2" in stderr
