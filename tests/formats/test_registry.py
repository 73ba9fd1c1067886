"""The format that the manual adds works wherever a source is taken."""

import re
from pathlib import Path

import auxtag
from auxtag.formats.registry import FORMATS

DOCS = Path(__file__).parents[2] / "docs"


def test_a_new_format_is_one_class_and_one_line(tmp_path, tiny):
    manual = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    (code,) = (c for c in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "FORMATS[" in c)
    exec(code, {})
    try:
        people, path = [(["Ana", "sang"], ["B-PER", "O"])] * 12, tmp_path / "people.slash"
        auxtag.convert(people, path)
        assert path.read_text() == "Ana/B-PER sang/O\n" * 12
        assert auxtag.stats(path).tokens == 24 and auxtag.score(path, people).span_f1 == 100
        assert auxtag.convert(path, tmp_path / "people.conllu").train[0].labels == ("B-PER", "O")
        tagger = auxtag.train(path, **tiny).tagger
        assert "".join(tagger.tag_file(path)).startswith("Ana\tB-PER\t")
    finally:
        del FORMATS["slashes"]
