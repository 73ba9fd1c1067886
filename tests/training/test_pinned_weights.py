"""Stored runs are reused for as long as TRAINING_VERSION stands, so it must vouch for the weights.

If this fails, training has changed: raise TRAINING_VERSION, or STUDENT_VERSION if only a student
has changed, and add the new version's weights with
`python tests/training/test_pinned_weights.py`, which never replaces those of an earlier one.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from auxtag import train
from auxtag.signals.context_vectors import learn_contexts
from auxtag.training.run import STUDENT_VERSION, TRAINING_VERSION

PINNED = Path(__file__).with_name("pinned_weights.json")
TEXT = """Ana/B-PER Ruiz/I-PER sang in Oslo/B-LOC | They met Bo/B-PER
| Cy/B-PER left Rome/B-LOC at 9 | Ask Di/B-PER Berg/I-PER | Nobody came
| New/B-LOC York/I-LOC sleeps | We saw Ana/B-PER in Rome/B-LOC"""
ROWS = [[(*word.split("/"), "O")[:2] for word in part.split()] for part in TEXT.split("|")]
SENTENCES = [tuple(zip(*rows, strict=True)) for rows in ROWS]
WIDTHS = {"word_width": 6, "char_width": 4, "char_hidden_width": 4, "hidden_width": 5}
RUNS = {
    "default": {"aux": "freqbin@1", "epochs": 4, "batch_size": 2, "keep": "last"},
    "start": {"aux": "freqbin,use=start", "epochs": 2, "batch_size": 2, "keep": "last"},
    f"student {STUDENT_VERSION}": {
        "unlabelled": [[a, "in", b, "today"] for a in ("Ana", "Eva") for b in ("Rome", "Pisa")],
        "names": {"PER": ["Ana", "Cy", "Di Berg"]},
        "epochs": 3,
        "keep": "last",
    },
    "paper": {"aux": "freqbin@1", "epochs": 2, "recipe": "paper"},
}


def summary(settings):
    """Each tensor's length, and its product with a fixed direction."""
    with tempfile.TemporaryDirectory() as out, pytest.MonkeyPatch.context() as patch:
        for module in ("nn.storage", "spec.folder"):  # so that rows stay in the order of training
            patch.setattr(f"auxtag.{module}.concealed", lambda model: model)
        splits = {"dev": SENTENCES[:2], "test": SENTENCES[:2], "least_count": 1}
        result = train(SENTENCES, out=out, **splits, **WIDTHS, **settings)
        assert bool(result.teacher) == ("unlabelled" in settings)
        weights = load_file(next(Path(out).glob("*.safetensors")))
    flat = [weights[name].ravel() for name in sorted(weights) if not name.startswith("graph.")]
    return [float(x) for w in flat for x in (np.linalg.norm(w), w @ np.cos(np.arange(len(w))))]


@pytest.mark.parametrize("name", RUNS)
def test_this_version_of_training_gives_the_weights_that_it_always_did(name):
    pinned = json.loads(PINNED.read_text())[str(TRAINING_VERSION)][name]
    assert summary(RUNS[name]) == pytest.approx(pinned, abs=2e-4)


def likenesses():
    """Vectors from so small a text may be turned otherwise on each CPU, but keep their products."""
    text = [tokens for tokens, _ in SENTENCES]
    vectors = learn_contexts(text)(text[:2])
    return (vectors @ vectors.T / (vectors[0] @ vectors[0])).ravel().tolist()


def test_this_version_of_training_learns_the_vectors_that_it_always_did():
    pinned = json.loads(PINNED.read_text())[str(TRAINING_VERSION)]["contexts"]
    assert likenesses() == pytest.approx(pinned, abs=0.02)


def test_the_tolerance_lets_no_small_change_through():
    changed = summary(RUNS["default"] | {"learning_rate": 0.0061})
    assert changed != pytest.approx(summary(RUNS["default"]), abs=2e-4)


if __name__ == "__main__":
    versions = json.loads(PINNED.read_text())
    own = versions.setdefault(str(TRAINING_VERSION), {})
    for name, settings in RUNS.items():
        own.setdefault(name, [round(value, 6) for value in summary(settings)])
    own.setdefault("contexts", [round(value, 3) for value in likenesses()])
    PINNED.write_text(json.dumps(versions) + "\n")
