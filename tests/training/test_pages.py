"""A teacher's encoder reads whole pages of a document, each of them once."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from auxtag import train
from auxtag.data.pages import PAGE_TOKENS, paged
from auxtag.formats.text_sample import sample_text
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.steps.encoding import to_encode
from auxtag.steps.training import Train
from tests.training.test_noisy import DEV, GOLD, NOISY, QUICK, TEST, final_run

CPU = torch.device("cpu")


@given(st.lists(st.integers(1, 90), max_size=30))
def test_pages_hold_every_sentence_in_order_and_are_about_even(lengths):
    sentences = [(str(number),) * length for number, length in enumerate(lengths)]
    pages = paged(sentences)
    assert [sentence for page in pages for sentence in page] == sentences
    assert all(0 < sum(map(len, page)) <= PAGE_TOKENS + 91 for page in pages)


def test_a_drawn_page_stays_within_its_document():
    sample = sample_text([["a b\nc d", "e f"], ["g"]], tokens=99, paged_tokens=99)
    assert set(sample.pages) == {(("a", "b"), ("c", "d")), (("e", "f"),), (("g",),)}


def test_a_sentence_gets_the_states_that_it_has_on_its_page(toy):
    first, second = ("a", "b"), ("c",)
    encoder, plain = FrozenEncoder(hub.describe(str(toy))), FrozenEncoder(hub.describe(str(toy)))
    encoder.read([(first, second)], CPU)
    encoder.remember([second], CPU)
    found = encoder.states([second], CPU)
    assert np.allclose(found, plain.states([first + second], CPU)[2:], atol=0.05)
    assert not np.allclose(found, plain.states([second], CPU), atol=0.05)


def test_training_encodes_no_more_than_the_pages(toy, monkeypatch, tmp_path):
    def joined(records):
        pairs = zip(records[::2], records[1::2], strict=True)
        return [a | {"text": f"{a['text']}\n{b['text']}"} for a, b in pairs]

    monkeypatch.setenv("AUXTAG_CACHE", str(tmp_path))
    encoded, encode = [], FrozenEncoder._encode

    def recording(self, sentences, device):
        encoded.extend(sentences)
        return encode(self, sentences, device)

    monkeypatch.setattr(FrozenEncoder, "_encode", recording)
    monkeypatch.setattr("auxtag.training.students.LITTLE_TEXT", 0)
    gold, dev, test, noisy = map(joined, (GOLD, DEV, TEST[:4], NOISY[:20]))
    options = {"dev": dev, "test": test, "noisy": noisy, "teacher": toy}
    options["unlabelled"] = [[record["text"] for record in joined(NOISY[:30])]]
    train(gold, **options, **QUICK | {"epochs": 1})
    assert len(encoded) == 6 + 4 + 2 + 15 and all(page.count(".") == 2 for page in encoded)
    (planned,) = to_encode([Train(name="", run=final_run(gold, **options))]).values()
    assert planned < set(encoded) and len(planned) == 6 + 4 + 15
