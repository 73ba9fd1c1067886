"""Checking an export against the network that PyTorch trained, on made-up sentences."""

import random
import string
from collections.abc import Iterator
from dataclasses import dataclass

from auxtag.data.corpus import Tokens
from auxtag.inference.tagger import Tagger
from auxtag.nn.prediction import predict_in_turn
from auxtag.runtime.decoding import Predictions
from auxtag.runtime.exported import Exported
from auxtag.runtime.vocabulary import Vocabulary

_WORDS, _TRIES = 3000, 10


@dataclass(frozen=True, kw_only=True)
class Fidelity:
    """Says how often an export agrees with the network that PyTorch trained."""

    percent: float
    tokens: int
    checked_on: str

    def __str__(self) -> str:
        return (
            f"The export gives the original's label to {self.percent:.2f}% of {self.tokens:,} "
            f"tokens, in {self.checked_on}"
        )


def agreement(exported: Exported, original: Tagger, task: str) -> Fidelity:
    """Count the tokens that get the same label and spans from both."""
    sentences = made_up_sentences(original._model.vocabulary())
    contexts = [0] * len(sentences)
    wanted = predict_in_turn(original._network, sentences, contexts, [task], confidence=False)[task]
    found = exported._run(sentences, contexts, [task], confidence=False)[task]
    agrees = [a == b for a, b in zip(_by_token(wanted), _by_token(found), strict=True)]
    percent = 100 * sum(agrees) / len(agrees)
    return Fidelity(percent=percent, tokens=len(agrees), checked_on="made-up sentences")


def made_up_sentences(vocabulary: Vocabulary) -> list[Tokens]:
    """String random words together. Each is the most familiar to the model of several tries."""
    rng = random.Random(0)
    alphabet = vocabulary.alphabet or string.printable
    letters = [c for c in alphabet if c.isalpha() and not c.isupper()] or list(alphabet)
    signs = [c for c in alphabet if not (c.isalpha() or c.isspace())] or letters
    words = []
    for _ in range(_WORDS):
        is_sign = rng.random() < 0.2
        pool = signs if is_sign else letters
        size = 1 if is_sign else rng.randint(1, 6)
        case = str.title if rng.random() < 0.3 else str
        words += [case("".join(rng.choices(pool, k=size))) for _ in range(_TRIES)]
    text = vocabulary.encode([words])
    is_known = text.features >= len(vocabulary.rows)  # The first rows stand for unknown values.
    known = is_known.sum(axis=1)[text.sentences.values]
    best = known.reshape(_WORDS, _TRIES).argmax(axis=1).tolist()
    chosen = [words[_TRIES * number + place] for number, place in enumerate(best)]
    return [tuple(chosen[start : start + 15]) for start in range(0, _WORDS, 15)]


def _by_token(predictions: Predictions) -> Iterator[object]:
    """Give each token's label with the spans that it is in, since a label shows only one."""
    for number, labels in enumerate(predictions.labels):
        parts = predictions.parts[number] if predictions.parts else []
        for place, label in enumerate(labels):
            around = (part for part in parts if part.first <= place < part.stop)
            yield label, {part._replace(confidence=0) for part in around}
