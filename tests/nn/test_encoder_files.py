"""Where an encoder comes from: Hugging Face's cache, a folder, or the model's own folder."""

import shutil
import socket
import time
from pathlib import Path

import huggingface_hub.constants
import pytest
import transformers

from auxtag import AuxtagError, Tagger, study, train
from auxtag.nn.pretrained import hub

FIRST, SECOND = "1" * 40, "2" * 40
WORDS = ["a", "cab"]


def other_weights(folder):
    transformers.BertModel(transformers.AutoConfig.from_pretrained(folder)).save_pretrained(folder)


@pytest.fixture
def repository(toy, tmp_path, monkeypatch):
    """`acme/toy` in a cache of its own, with a closed port in place of the hub."""
    folder = tmp_path / "hub/models--acme--toy"
    shutil.copytree(toy, folder / "snapshots" / FIRST)
    other_weights(shutil.copytree(toy, folder / "snapshots" / SECOND))
    (folder / "refs").mkdir()
    (folder / "refs/main").write_text(FIRST)
    (folder / "refs/v2").write_text(SECOND)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for name, value in {
            "HF_HUB_CACHE": str(folder.parent),
            "HF_HUB_OFFLINE": False,
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
        }.items():
            monkeypatch.setattr(huggingface_hub.constants, name, value)
        yield folder


@pytest.fixture
def model(toy, few, tiny, tmp_path):
    """A tagger that is saved in `model`, and whose encoder is in `copy`."""
    copy = shutil.copytree(toy, tmp_path / "copy")
    return train(**few, encoder=copy, out=tmp_path / "model", **tiny | {"epochs": 1}).tagger


@pytest.mark.parametrize(("offline", "cause"), [(True, "HF_HUB_OFFLINE"), (False, "be reached")])
def test_with_no_network_the_cache_serves_and_what_it_lacks_fails_at_once(
    repository, monkeypatch, offline, cause
):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", offline)
    (repository / "snapshots" / SECOND / "model.safetensors").unlink()
    start = time.monotonic()
    assert hub.load(hub.describe("acme/toy")).model.config.hidden_size == 16
    for name in ("acme/other", "acme/toy@v3", "acme/toy@v2"):
        with pytest.raises(AuxtagError, match=f"{name}: is not in Hugging Face's cache.*{cause}"):
            hub.describe(name)
    assert time.monotonic() - start < 10


def test_a_model_keeps_to_the_commit_that_it_was_trained_with(repository, few, tiny, tmp_path):
    tagger = train(**few, encoder="acme/toy", out=tmp_path / "model", **tiny).tagger
    assert f'"acme/toy@{FIRST}"' in (tmp_path / "model/model.json").read_text()
    (repository / "refs/main").write_text(SECOND)
    assert Tagger.load(tmp_path / "model").tag(WORDS) == tagger.tag(WORDS)
    assert hub.describe("acme/toy@v2") == hub.describe(f"acme/toy@{SECOND}")
    assert hub.describe("acme/toy@v2").digest != hub.describe(f"acme/toy@{FIRST}").digest
    shutil.rmtree(repository / "snapshots" / FIRST)
    with pytest.raises(AuxtagError, match="is not in Hugging Face's cache"):
        Tagger.load(tmp_path / "model")


def test_run_keys_hold_neither_name_nor_revision(repository, toy, few, tiny):
    plans = (
        study(**few, encoder=name, aux="freqbin", seeds=1, dry_run=True, **tiny)
        for name in (toy, f"acme/toy@{FIRST}")
    )
    local, cached = ([run.key for run in plan.runs] for plan in plans)
    assert local == cached


@pytest.mark.parametrize("shard_size", ["1GB", "4KB"])
def test_a_saved_copy_is_the_same_encoder_whole_or_in_shards(toy, tmp_path, shard_size):
    headed = transformers.AutoModelForTokenClassification.from_pretrained(toy)
    headed.save_pretrained(tmp_path, max_shard_size=shard_size)
    transformers.AutoTokenizer.from_pretrained(toy).save_pretrained(tmp_path)
    assert (len(list(tmp_path.glob("*.safetensors"))) > 1) == (shard_size == "4KB")
    assert hub.holds(tmp_path, hub.describe(str(toy)))


def test_a_process_loads_an_encoder_once_and_fine_tunes_a_copy(toy, few, tmp_path, monkeypatch):
    copy, loads, parts = shutil.copytree(toy, tmp_path / "copy"), [], hub._parts
    monkeypatch.setattr(hub, "_parts", lambda name: loads.append(name) or parts(name))
    train(**few, encoder=copy, epochs=1).tagger.tag(WORDS)
    train(**few, encoder=copy, epochs=1, tune_encoder=True)
    encoder = hub.describe(str(copy))
    assert hub._digest(hub.load(encoder)) == encoder.digest
    assert len(loads) == 1


def test_a_moved_encoder_is_named_on_loading(model, tmp_path):
    (tmp_path / "copy").rename(tmp_path / "moved")
    with pytest.raises(AuxtagError, match="copy: the folder of the model's encoder is gone"):
        Tagger.load(tmp_path / "model")
    with pytest.raises(AuxtagError, match="copy: is no folder"):
        hub.describe(str(tmp_path / "copy"))


def test_a_bundled_encoder_goes_wherever_the_model_is_saved(model, tmp_path):
    expected = model.tag(WORDS)
    assert not (tmp_path / "model/encoder").exists()
    model.save(tmp_path / "model", bundle_encoder=True)
    shutil.rmtree(tmp_path / "copy")
    for folder in ("model", "again"):
        Tagger.load(tmp_path / "model").save(tmp_path / folder)
    shutil.rmtree(tmp_path / "model")
    assert Tagger.load(tmp_path / "again").tag(WORDS) == expected


def test_an_earlier_models_bundle_is_ignored_or_set_aside(model, toy, tmp_path, caplog):
    other_weights(shutil.copytree(toy, tmp_path / "model/encoder"))
    assert Tagger.load(tmp_path / "model").tag(WORDS) == model.tag(WORDS)
    assert "is not the model's encoder" in caplog.text
    earlier = (tmp_path / "model/encoder/model.safetensors").read_bytes()
    for _ in range(2):
        model.save(tmp_path / "model", bundle_encoder=True)
    assert [folder.name for folder in tmp_path.glob("model/encoder-*")] == ["encoder-1"]
    assert (tmp_path / "model/encoder-1/model.safetensors").read_bytes() == earlier
    assert f"now in {tmp_path / 'model/encoder-1'}" in caplog.text
    shutil.rmtree(tmp_path / "copy")
    assert Tagger.load(tmp_path / "model").tag(WORDS) == model.tag(WORDS)


def test_a_model_of_format_2_keeps_its_bundle(tmp_path):
    stored = Tagger.load(Path(__file__).parents[1] / "fixtures/format-2/models/frozen")
    stored.save(tmp_path)
    assert Tagger.load(tmp_path).tag(WORDS) == stored.tag(WORDS)
