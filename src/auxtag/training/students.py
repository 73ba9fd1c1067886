"""How a student, and the teacher that labels text for it, differ from the user's recipe."""

import math
from collections.abc import Sequence

from auxtag.data.corpus import Tokens
from auxtag.spec.config import EncoderName
from auxtag.training.recipe import SHARE_OF_EPOCHS, Recipe, Sized
from auxtag.training.resources import Unlabelled, first_of

TAUGHT_TOKENS = 250_000
"""The most unlabelled text that a teacher labels."""
LITTLE_TEXT = 100_000
"""Less text is filled up to so many tokens, with variants of the gold sentences."""
MOST_COPIES = 12
"""The most variants of one gold sentence."""
TAUGHT_PASSES = 9
"""How often a student reads the taught text."""
MOST_TAUGHT = 700_000
"""The most taught tokens that a student reads in all."""
GOLD_SHARE = 0.25
"""The labelled tokens that a student reads for each taught one."""
NOISY_PASSES = 3
"""How often a teacher reads noisy labels. With more passes it would learn their mistakes."""
MOST_NOISY = 300_000
"""The most noisy tokens that a teacher reads in all."""
LEAST_NOISY = 50_000
"""A small noisy set is read more often, up to so many tokens. Else nothing would be learnt."""
MOST_NOISY_PASSES = 30
"""The most passes over such a small set."""
TEACHER_MEMORY = 3.0
"""The weight of a teacher's document memory. It gains from more than its student does."""
TEACHER_WIDTH = 96
"""The width of a teacher on a large encoder, however narrow its student is."""
CORRECTING_EPOCHS = 7
"""The most epochs on gold after noisy labels. With more, their words would be forgotten."""


def taught_sample(text: Unlabelled, *, labels: int, by_page: bool) -> Sequence[Tokens]:
    """Choose the text that a teacher labels, no more than has scores that fit in memory.

    Args:
        text: The unlabelled text.
        labels: The number of scores that the teacher gives a token.
        by_page: Whether to take the sentences of whole pages, if the text has any.
    """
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
        recipe: The user's recipe. What it sets stays.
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
    """Derive a teacher's recipe from its student's.

    One layer is enough for few labels, and word features only distract from an encoder.
    """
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
