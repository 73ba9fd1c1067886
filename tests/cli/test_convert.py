import json
from pathlib import Path

MODEL = Path(__file__).parent.parent / "fixtures/format-1/study/best"
NUMBERED = '{"id":"0","tokens":["Ana","Ruiz","sang"],"ner_tags":[1,2,0]}\n'


def test_integer_labels_get_their_names_and_a_scheme(auxtag):
    assert auxtag("convert", "-", stdin=NUMBERED).status == 2
    result = auxtag(
        "convert", "-", "--names", "O, B-PER, I-PER", "--scheme", "bilou", stdin=NUMBERED
    )
    assert result == (0, "Ana\tB-PER\nRuiz\tL-PER\nsang\tO\n\n", "")


def test_a_folder_converts_and_measures_as_before(auxtag, sample, tmp_path):
    assert "--out" in auxtag("convert", sample).stderr
    assert auxtag("convert", f"{sample}:3", "--to", "jsonl", "--out", tmp_path).status == 0
    ours, theirs = json.loads(auxtag("stats", tmp_path, f"{sample}:3", "--json").stdout)
    assert all(ours[key] == theirs[key] for key in ("sentences", "tokens", "ttr", "entropy"))


def test_json_lines_are_tagged_as_columns_are(auxtag):
    tagged = json.loads(auxtag("tag", MODEL, "-", stdin=NUMBERED).stdout)
    _, labels = tagged.popitem()
    assert tagged == json.loads(NUMBERED)
    assert labels == auxtag("tag", MODEL, "-", stdin="Ana\nRuiz\nsang\n").stdout.split()[1::2]
