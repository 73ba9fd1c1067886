"""How a student, and the teacher that labels text for it, differ from the user's recipe."""

import math
from collections.abc import Sequence

from auxtag.data.corpus import Tokens
from auxtag.spec.config import EncoderName
from auxtag.training.recipe import SHARE_OF_EPOCHS, Recipe, Sized
from auxtag.training.resources import Unlabelled, first_of

TAUGHT_TOKENS = 250_000
"""The most unlabelled text that a teacher labels."""
LITTLE_TEXT, MOST_COPIES = 100_000, 12
"""Less text is filled up to so many tokens, with up to so many variants of each gold sentence."""
TAUGHT_PASSES, MOST_TAUGHT = 9, 700_000
"""A student reads that text so many times, but no more tokens than this in all."""
GOLD_SHARE = 0.25
"""The labelled tokens that it reads for each of those."""
NOISY_PASSES, MOST_NOISY = 3, 300_000
"""A teacher reads noisy labels so many times, but no more tokens than this in all. With more
passes it would learn their mistakes.
"""
LEAST_NOISY, MOST_NOISY_PASSES = 50_000, 30
"""It reads a small set more often, up to so many tokens or passes. Else it would learn nothing."""
TEACHER_WIDTH = 96
"""Of a teacher on a large encoder, however narrow its student is."""
CORRECTING_EPOCHS = 7
"""The most that it then spends on gold. With more it would forget the noisy labels' words."""


def taught_sample(text: Unlabelled, *, labels: int, by_page: bool) -> Sequence[Tokens]:
    """The teacher's scores of it must fit in memory however many labels there are."""
    sentences = text.on_pages if by_page and text.on_pages else text.sentences
    return first_of(sentences, min(TAUGHT_TOKENS, 50_000_000 // labels))


def copies_to_invent(*, labelled: int, taught: int) -> int:
    """Count the variants of each labelled sentence that go with so many tokens of real text."""
    return min(MOST_COPIES, max(0, LITTLE_TEXT - taught) // labelled)


def noisy_passes(tokens: int) -> int:
    """Count a teacher's passes over noisy labels of so many tokens."""
    usual = min(NOISY_PASSES, MOST_NOISY / tokens)
    return math.ceil(max(usual, min(MOST_NOISY_PASSES, LEAST_NOISY / tokens)))


def student_sized(
    recipe: Recipe, usual: Sized, *, labelled: int, taught: int, leans: bool
) -> Sized:
    """Size a student's training, all of whose epochs are run.

    Args:
        recipe: What the user has set stays.
        usual: What the rules give a run with no teacher.
        labelled: The tokens of the training split.
        taught: The tokens of the text that the teacher labels.
        leans: Whether it has vectors to lean on. If not, it learns its labels as usual.
    """
    read = min(MOST_TAUGHT, TAUGHT_PASSES * taught)
    least = min(8, usual.epochs) if leans else round(SHARE_OF_EPOCHS * usual.epochs)
    epochs = min(30, max(least, round(GOLD_SHARE * read / labelled)))
    return Sized(
        batch_size=recipe.batch_size or max(16, usual.batch_size),
        epochs=recipe.epochs or epochs,
        patience=recipe.patience or recipe.epochs or epochs,
        dropout_prob=0.3 if leans and recipe.dropout_prob is None else usual.dropout_prob,
        learning_rate=recipe.learning_rate or 4e-3,
        taught_passes=read / taught / epochs,
    )


def teacher_recipe(recipe: Recipe, *, encoder: EncoderName | None, batch_size: int) -> Recipe:
    """One layer is enough for few labels, and word features only distract from an encoder."""
    own: dict[str, object] = {
        "layers": 1,
        "main_layer": None,
        "batch_size": batch_size,
        "combine": "concat",
    }
    if not encoder:
        return recipe.model_copy(update=own | {"characters": not recipe.features})
    own |= {"features": ("shape",), "characters": False}
    own["encoder"] = encoder.model_copy(update={"rough": True})
    own["hidden_width"] = max(recipe.hidden_width, min(TEACHER_WIDTH, encoder.width // 8))
    return recipe.model_copy(update=own)
