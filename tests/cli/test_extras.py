import sys

import pytest


@pytest.mark.parametrize(
    ("command", "module", "extra"),
    [
        ("embed text.txt --method word2vec --width 2", "gensim.models", "word2vec"),
        ("train words.conll --encoder .", "transformers", "encoders"),
        ("study words.conll --scheduler cluster.json", "dask", "cluster"),
    ],
)
def test_a_missing_extra_is_named_with_its_command(
    auxtag, tmp_path, monkeypatch, command, module, extra
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_text("a dog saw a cat and a bird\n" * 20)
    (tmp_path / "words.conll").write_text("".join(f"a\tD\nw{n}\tN\n\n" for n in range(50)))
    (tmp_path / "config.json").write_text("{}")
    monkeypatch.setitem(sys.modules, module, None)
    for importer in ("auxtag.steps.cluster", "auxtag.steps.scheduler"):
        monkeypatch.delitem(sys.modules, importer, raising=False)
    status, _, stderr = auxtag(*command.split(), "--out", "new")
    assert status and f'python -m pip install "auxtag[{extra}]"' in stderr
