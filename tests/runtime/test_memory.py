"""Document memory, and tagging texts with no Python for each token."""

import json
import random
import sys

import numpy as np
import pytest
from scipy.special import softmax

from auxtag import Tagger, export, train
from auxtag.runtime import memory
from auxtag.runtime.exported import Exported
from auxtag.runtime.vocabulary import distinct_words

CUES = {"PER": "Ask {} now", "LOC": "Fly to {} soon"}


def record(rng):
    """A name that one line gives away, and that a second line says nothing about."""
    name, label = "".join(rng.choices("bdfgklmnprst", k=6)).title(), rng.choice(list(CUES))
    text = f"{CUES[label].format(name)}\nWe like {name} a lot"
    places = text.index(name), text.rindex(name)
    return {"text": text, "spans": [{"start": p, "end": p + 6, "label": label} for p in places]}


RECORDS = [record(random.Random(number)) for number in range(160)]
TEXTS = [each["text"] for each in RECORDS[120:]]


@pytest.fixture(scope="module")
def tagger(tiny):
    settings = tiny | {"epochs": 12, "features": "lower,shape", "characters": False}
    return train(RECORDS[:100], dev=RECORDS[100:120], test=RECORDS[120:], **settings).tagger


def test_the_mean_elsewhere_is_that_of_a_plain_loop():
    sentences, contexts = [["a", "B", "A"], ["b", "a"], ["a", "c"]], [0, 0, 1]
    scores = np.random.default_rng(0).standard_normal((7, 4), np.float32)
    types = np.array([[0, 1, 1, 0], [0, 0, 0, 1]], np.float32)
    groups = memory.same_words(*distinct_words(sentences), contexts)
    keys = [(c, word.lower()) for c, s in zip(contexts, sentences, strict=True) for word in s]
    chances = softmax(scores, axis=1) @ types.T @ types
    for place, found in enumerate(memory.elsewhere(scores, types, groups)):
        others = [n for n, key in enumerate(keys) if key == keys[place] and n != place]
        assert found == pytest.approx(chances[others].sum(axis=0) / max(1, len(others)), abs=1e-6)


def test_a_name_keeps_the_type_that_its_text_gave_away(tagger):
    def right(spans):
        pairs = zip(spans, RECORDS[120:], strict=True)
        return sum([s.label for s in own[-1:]] == [r["spans"][0]["label"]] for own, r in pairs)

    assert right(tagger.tag_texts(TEXTS)) >= 38
    assert right(tagger.tag_texts([text.split("\n")[1] for text in TEXTS])) <= 28


def test_spans_do_not_depend_on_the_batch_or_the_way_in(tagger, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "CONTEXT_TOKENS", 30)
    monkeypatch.setattr("auxtag.runtime.engine._MOST_SCORES", 1)
    texts = [*TEXTS, "\n".join(TEXTS * 9), "", *TEXTS]
    alone = [[(s.start, s.end, s.label) for s in tagger.tag(text)] for text in texts]
    export(tagger, to="onnx", out=tmp_path / "onnx")
    in_pytorch = Tagger(tagger._model)
    in_pytorch._needs_pytorch = True
    for each in (tagger, Exported(tmp_path / "onnx"), in_pytorch):
        assert [[(s.start, s.end, s.label) for s in own] for own in each.tag_texts(texts)] == alone
    file = tmp_path / "texts.jsonl"
    file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    written = [json.loads(line) for line in tagger.tag_file(file, jobs=2)]
    assert [[tuple(span.values()) for span in each["spans"]] for each in written] == alone


def test_no_python_runs_for_a_token(tagger, tmp_path):
    def lines_run(tokens):
        file, lines = tmp_path / "texts.jsonl", 0
        text = "<p>Ask Bdfgkl now " + "a lot " * (tokens // 2)
        file.write_text((json.dumps({"text": text}) + "\n") * 400)

        def count(*_):
            nonlocal lines
            lines += 1
            return count

        earlier = sys.gettrace()
        sys.settrace(count)
        try:
            assert len(list(tagger.tag_file(file))) == 400
        finally:
            sys.settrace(earlier)
        return lines

    lines_run(20)  # which meets the words
    assert lines_run(100) - lines_run(20) < 0.5 * 80 * 400
