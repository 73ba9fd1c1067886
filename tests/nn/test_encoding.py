"""Filling the cache of a frozen encoder: its precision, its progress and its time."""

import logging
import re
from itertools import count
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch

from auxtag import AuxtagError, progress, read_corpus, study, train
from auxtag.nn.devices import cpu_settings
from auxtag.nn.pretrained import cache, frozen, hub
from auxtag.nn.pretrained.frozen import FrozenEncoder

CPU = torch.device("cpu")
SENTENCES = [(str(number),) * 100 for number in range(2000)]


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AUXTAG_CACHE", str(tmp_path / "cache"))


def zeros(sentences):
    return np.zeros((sum(map(len, sentences)), 2), np.float16)


def test_bfloat16_fills_the_cache_with_nearly_the_same_states_and_never_tags(toy, few, monkeypatch):
    sentences, name = [sentence.tokens for sentence in few["dev"]], hub.describe(str(toy))
    exact = FrozenEncoder(name).states(sentences, CPU)
    monkeypatch.setattr(frozen, "has_bfloat16", lambda device: True)
    encoder = FrozenEncoder(name)
    assert np.array_equal(encoder.states(sentences, CPU), exact)
    encoder.remember(sentences, CPU)
    assert 0 < abs(encoder.states(sentences, CPU) - exact).max() < 0.05


def test_an_interruption_loses_one_shard_and_no_file_stays_open():
    asked = []

    def encode(sentences):
        if len(asked) == 30:
            raise KeyboardInterrupt
        asked.append(sum(map(len, sentences)))
        return zeros(sentences)

    with pytest.raises(KeyboardInterrupt):
        cache.cached_states(SENTENCES, encode, kind="k", width=2)
    assert max(asked) <= 4100
    assert 100 * len(cache.uncached(SENTENCES, kind="k")) == 200_000 - sum(asked)
    found = cache.cached_states(SENTENCES, zeros, kind="k", width=2)
    assert len(found) == len(SENTENCES)
    assert not [file for file in psutil.Process().open_files() if file.path.endswith(".npy")]


def test_without_a_terminal_encoding_logs_its_time_left_now_and_then(monkeypatch, caplog):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count(step=5).__next__))
    caplog.set_level(logging.INFO)
    for _ in range(2):
        cache.cached_states(SENTENCES, zeros, kind="k", width=2)
    first, *others = caplog.messages
    assert first.startswith("encoding 200,000 tokens")
    assert 5 < len(others) < 20 and all(line.endswith(" left") for line in others)


def test_a_meter_does_not_count_what_came_before_its_first_step(monkeypatch, caplog):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(progress, "time", clock)
    caplog.set_level(logging.INFO)
    now = 0
    with progress.metering("training") as meter:
        with progress.metering("encoding"):
            now = 3600
        meter.advance_to(0.1)
        now += 2
        meter.advance_to(0.2)
        meter.note("epoch 1")
    assert caplog.messages == ["epoch 1; 16s left"]


def test_a_token_is_timed_and_the_uncached_ones_are_counted(toy):
    encoder, sentences = FrozenEncoder(hub.describe(str(toy))), [("a",), ("b", "c"), ("d",) * 4]
    encoder.remember(sentences[:1], CPU)
    assert 0 < encoder.token_seconds(sentences, CPU) < 1
    assert encoder.uncached_tokens(sentences) == 6


def test_estimates_count_encoding_once_and_a_study_does_it_first(
    toy, few, tiny, tmp_path, monkeypatch
):
    monkeypatch.setattr(FrozenEncoder, "token_seconds", lambda *_: 100)
    options = few | tiny | {"encoder": toy, "aux": "freqbin", "seeds": 2, "jobs": 1}
    sentences = {sentence.tokens for split in few.values() for sentence in split}
    planned, encoder = study(**options, dry_run=True), FrozenEncoder(hub.describe(str(toy)))
    assert planned.encoding_seconds == 100 * encoder.uncached_tokens(sentences) > 0
    training = sum(run.seconds for run in planned.runs)
    assert planned.seconds == pytest.approx(planned.encoding_seconds + training)
    with pytest.raises(AuxtagError, match="a budget of 1h is too little"):
        study(**options, budget="1h", out=tmp_path / "race")

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("auxtag.steps.training.Train.carry_out", stop)
    with pytest.raises(KeyboardInterrupt):
        study(**options, out=tmp_path / "study")
    assert study(**options, dry_run=True).encoding_seconds == 0


def test_8_bits_give_a_teacher_nearly_the_same_states_in_any_batch(toy, few, monkeypatch):
    monkeypatch.setattr(frozen, "has_int8", lambda device: True)
    monkeypatch.setattr(frozen, "has_bfloat16", lambda device: False)
    sentences, name = [sentence.tokens for sentence in few["dev"]], hub.describe(str(toy))
    rough = FrozenEncoder(name.model_copy(update={"rough": True}))
    alone = rough.states(sentences[:1], CPU)
    rough.remember(sentences, CPU)
    found, exact = rough.states(sentences, CPU), FrozenEncoder(name).states(sentences, CPU)
    assert 0 < abs(found - exact).max() < 0.05
    assert np.allclose(found[: len(alone)], alone, atol=2e-3)
    assert FrozenEncoder(name).uncached_tokens(sentences) > 0


def test_train_encodes_on_every_core_and_says_first_how_long_it_will_take(
    toy, few, tiny, monkeypatch, caplog
):
    threads, encode = [], FrozenEncoder._encode_fast

    def counting(*arguments, **keywords):
        threads.append(torch.get_num_threads())
        return encode(*arguments, **keywords)

    monkeypatch.setattr(FrozenEncoder, "_encode_fast", counting)
    monkeypatch.setattr(FrozenEncoder, "token_seconds", lambda *_: 3600)
    monkeypatch.setattr("loky.cpu_count", lambda: 3)
    monkeypatch.setattr("auxtag.steps.workspace._QUICK_TOKENS", 0)
    caplog.set_level(logging.INFO)
    train(**few, **tiny, encoder=toy)
    first = next(line for line in caplog.messages if "should take" in line or "epoch" in line)
    assert re.fullmatch(r"this should take about \d+h\w*, of which encoding takes \d+h", first)
    assert threads[-1] == 3


def test_the_states_do_not_depend_on_the_threads(toy, sample):
    sentences = [sentence.tokens for sentence in read_corpus(sample).dev]
    encoder, found = FrozenEncoder(hub.describe(str(toy))), []
    for threads in (1, 3):
        with cpu_settings(threads):
            found.append(encoder._encode_fast(sentences, CPU))
            assert torch.get_num_threads() == threads
    assert np.array_equal(*found)
