"""The format that the manual adds works wherever a source is taken."""

import re
from pathlib import Path

import auxtag
from auxtag.formats.registry import FORMATS

DOCS = Path(__file__).parents[2] / "docs"


def test_a_new_format_is_one_class_and_one_line(tmp_path, tiny, monkeypatch):
    page = (DOCS / "architecture.md").read_text("utf-8")
    (code,) = (c for c in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "class Bars" in c)
    exec(code, defined := {})
    monkeypatch.setitem(FORMATS, "bars", defined["Bars"])
    spans = [{"start": 0, "end": 3, "label": "PER"}]
    people = [{"text": f"Ana sang {number}.", "spans": spans} for number in range(12)]
    path = tmp_path / "people.bars"
    auxtag.convert(people, path)
    assert path.read_text() == "".join(f"Ana sang {number}.|0 3 PER\n" for number in range(12))
    assert auxtag.score(path, people).span_f1 == 100
    tagger = auxtag.train(path, **tiny).tagger
    assert "".join(tagger.tag_file(path)).startswith("Ana sang 0.")
