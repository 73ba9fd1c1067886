import re
from pathlib import Path

from auxtag.training.recipe import Recipe

DOCS = Path(__file__).parent.parent / "docs"


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (DOCS / "python.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert names["tagger"].tasks == ("sentences", "verbs", "freqbin")
    assert len(names["found"].systems) == 2


def test_every_setting_is_documented():
    text = (DOCS / "training.md").read_text(encoding="utf-8")
    assert [name for name in Recipe.model_fields if f"`{name}`" not in text] == []
