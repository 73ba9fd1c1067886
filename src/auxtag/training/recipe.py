"""Recipes: every setting of a run apart from its data and its seed."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PlainSerializer,
    PositiveFloat,
    PositiveInt,
)

from auxtag.exceptions import AuxtagError, check_names
from auxtag.formats.paths import user_path
from auxtag.settings import option
from auxtag.spec.config import Architecture, EncoderName

if TYPE_CHECKING:
    from auxtag.formats.vectors import Vectors
else:
    Vectors = Any  # `loaded` checks it, so that `--help` does not wait for the readers of files

SHARE_OF_EPOCHS = 0.6
"""The share of the epochs that the rule allows, for a run that no dev split stops."""

Probability = Annotated[float, Field(ge=0, lt=1)]
Sampling = Literal["ratio", "proportional", "uniform", "temperature"]


@dataclass(frozen=True, kw_only=True)
class Sized:
    """The settings that depend on how much data there is."""

    batch_size: int
    epochs: int
    patience: int
    dropout_prob: float
    learning_rate: float
    taught_passes: float = 0
    """The passes over the text that a teacher has labelled, in each epoch."""


class Recipe(Architecture):
    """An architecture and the way it is trained. A field without a default has one in `RECIPES`."""

    words: bool = option("Learnt embeddings of word features.", True, added=True, flag="--no-words")
    vectors: Annotated[Vectors, PlainSerializer(lambda v: v.digest)] | None = option(
        "A file from word2vec, GloVe, fastText or `embed`, or an encoder's word pieces.",
        None,
        added=True,
        path="if it exists",
    )
    tune_vectors: bool = option("Train the vectors of the training words too.", False, added=True)

    main_layer: PositiveInt | None = option("The layer that the main head reads.", None, flag=False)
    head: Literal["auto", "softmax", "crf"] = option("The main head; `auto` is a CRF for spans.")
    constrain: bool = option("Learning spans in BIOES, and legal decoding.", flag="--unconstrained")
    embedding_std: PositiveFloat = option("The spread of the initial embeddings.", flag=False)

    dropout_prob: Probability | None = option("Dropout before layers and heads.", None, flag=False)
    word_dropout: NonNegativeFloat = option("Makes rare features unknown.", 0.0, flag=False)
    least_count: PositiveInt = option(
        "A feature that is seen less often is not kept.", 1, added=True, flag=False
    )
    recased: Annotated[float, Field(ge=0, le=1)] = option(
        "The share of sentences that are read in lower case or capitals.",
        0.0,
        added=True,
        flag=False,
    )
    noise_sigma: NonNegativeFloat = option("Noise on words and before heads.", 0.0, flag=False)

    optimizer: Literal["adam", "sgd"] = option("Adam, or plain gradient descent.", flag=False)
    learning_rate: PositiveFloat | None = option("The step size of the optimiser.", None)
    mean_loss: bool = option("Divide a batch's loss by a main batch's mean tokens.", flag=False)
    average_epochs: NonNegativeFloat = option("Epochs to average weights over.", 0.0, flag=False)

    batch_size: PositiveInt | None = option("Sentences a step. By default a rule sets it.", None)
    epochs: PositiveInt | None = option(
        "Passes over the main task. By default a rule sets the most, and training stops early.",
        None,
    )
    patience: PositiveInt | None = option(
        "Training stops after so many epochs with no gain on dev.", None, flag=False
    )
    keep: Literal["best", "last"] = option("Which epoch's weights are kept.", flag=False)
    least_dev: NonNegativeInt = option(
        "With fewer spans or marked tokens, dev chooses no epoch.", 0, added=True, flag=False
    )
    choose_bias: bool = option(
        "Choose the outside label's bias on dev, after training.", False, added=True, flag=False
    )

    sampling: Sampling = option("How many auxiliary batches go with the main ones.")
    aux_ratio: PositiveFloat = option("Auxiliary batches for each main one, under `ratio`.", 1.0)
    temperature: Annotated[float, Field(ge=1)] = option(
        "Under `temperature`, 1 is proportional, and higher is nearer uniform.", 2.0
    )
    share_passes: bool = option("Tasks on the same sentences share a forward pass.", flag=False)

    def sized(self, *, sentences: int, tokens: int, documents: bool = False) -> Sized:
        """Fill in what is not set, by rule from the size of the main task's training split.

        Args:
            sentences: The number in that split.
            tokens: The number in that split.
            documents: Whether the main task is the spans of documents.
        """
        if self.encoder and self.tune_encoder:
            batch_size = self.batch_size or min(16, max(8, round(sentences / 128)))
            # New heads need some hundreds of steps, and a narrow encoder bears larger ones.
            epoch_steps = math.ceil(sentences / batch_size)
            epochs = min(20, max(4, math.ceil(400 / epoch_steps)))
            rate = 5e-5 * max(1, min(2000 / sentences, 1536 / max(384, self.encoder.width)))
        else:
            batch_size = self.batch_size or min(32, max(8, round(sentences / 256)))
            epochs = min(40, max(5, round(8 * (200_000 / tokens) ** 0.35)))
            rate = min(4e-3 if documents else 6e-3, 3e-3 * max(1, 100_000 / tokens))
        dropout_prob = min(0.5, max(0.25, 0.25 * (100_000 / tokens) ** 0.45))
        return Sized(
            batch_size=batch_size,
            epochs=self.epochs or epochs,
            patience=self.patience or self.epochs or max(3, epochs // 3),
            dropout_prob=dropout_prob if self.dropout_prob is None else self.dropout_prob,
            learning_rate=self.learning_rate or rate,
        )


RECIPES = {
    "default": Recipe(
        features=(
            *("lower", "shape", "prefix3", "prefix4", "prefix6"),
            *("suffix1", "suffix2", "suffix3", "suffix4"),
        ),
        word_width=104,
        characters=True,
        char_width=32,
        char_hidden_width=48,
        hidden_width=100,
        layers=2,
        residual=True,
        head="auto",
        constrain=True,
        embedding_std=0.05,
        word_dropout=1.0,
        least_count=2,
        optimizer="adam",
        mean_loss=True,
        average_epochs=2.0,
        keep="best",
        least_dev=50,
        choose_bias=True,
        sampling="ratio",
        share_passes=True,
    ),
    "paper": Recipe(
        features=("form",),
        word_width=64,
        characters=True,
        char_width=100,
        char_hidden_width=100,
        hidden_width=100,
        layers=3,
        residual=False,
        head="softmax",
        constrain=False,
        embedding_std=0.125,  # Glorot's, for one vector of 64
        dropout_prob=0.0,
        noise_sigma=0.2,
        optimizer="sgd",
        learning_rate=0.1,
        mean_loss=False,
        batch_size=1,
        epochs=30,
        keep="last",
        sampling="proportional",
        share_passes=False,
    ),
}
RECIPES["small"] = RECIPES["default"].model_copy(
    update={"word_width": 64, "characters": False, "hidden_width": 64, "layers": 1}
)

# Documents repeat their own names, so a network must learn to do without the words that it knows,
# and a dev split needs more spans to be a fair sample. New ones may come in any letter case.
DOCUMENTS = {"word_dropout": 4.0, "average_epochs": 5.0, "least_dev": 250, "recased": 0.3}

# With other inputs to lean on, a network does better if it can seldom trust a word that it knows.
LEANING = {"word_dropout": 20.0}

# Such a student loses little with one layer, whose inputs are summed once for each distinct word.
_LEAN = {"layers": 1, "combine": "sum", "characters": False}
LEAN = {
    "default": _LEAN | {"word_width": 80, "hidden_width": 80},
    "small": _LEAN | {"word_width": 64, "hidden_width": 48},
}

# What a recipe changes, unless the user sets it, when an encoder's own layers are trained.
FINE_TUNING = {
    "features": (),
    "characters": False,
    "least_count": 1,
    "optimizer": "adam",
    "learning_rate": None,
    "mean_loss": True,
    "dropout_prob": 0.1,
    "noise_sigma": 0.0,
    "batch_size": None,
    "epochs": None,
    "average_epochs": 2.0,  # or the last quarter of the steps, if that is less
}
_RECURRENT = {*Architecture.model_fields, "words", "vectors", "word_dropout", "least_count"}
_RECURRENT -= {"encoder", "tune_encoder"}


def make_recipe(
    name: str,
    settings: Mapping[str, Any],
    *,
    documents: bool = False,
    leaning: bool = False,
    lean: bool = False,
) -> Recipe:
    """Make a named recipe with some settings changed.

    Args:
        name: One of `RECIPES`.
        settings: What the user has set. `None` leaves a setting as it is.
        documents: Whether the main task is the spans of documents.
        leaning: Whether the run has vectors from unlabelled text or from a teacher.
        lean: Whether it is also a student, with no auxiliary task that may want a higher layer.
    """
    if name not in RECIPES:
        raise AuxtagError(f"no recipe is called {name!r}; give {', '.join(RECIPES)}")
    check_names(settings, Recipe.model_fields, "setting")
    changes = {key: loaded(key, value) for key, value in settings.items() if value is not None}
    for part in ("vectors", "encoder"):
        # So that a study can set `none` against a tuned one.
        if part in changes and changes[part] is None:
            changes.pop(f"tune_{part}", None)
    has_pieces = isinstance(changes.get("vectors"), EncoderName)
    named = dict(RECIPES[name])
    if name != "paper":
        if documents:
            named |= DOCUMENTS
        if leaning or has_pieces:
            named |= LEANING
        if lean and changes.keys().isdisjoint(["main_layer", "encoder", "words"]):
            named |= LEAN[name]
    recipe = Recipe.checked(**named | changes)
    for setting, sampling in (("aux_ratio", "ratio"), ("temperature", "temperature")):
        if setting in changes and recipe.sampling != sampling:
            raise AuxtagError(f"{setting} has no effect here; give it with --sampling {sampling}")
    if recipe.tune_vectors and (has_pieces or not recipe.vectors):
        raise AuxtagError("tune_vectors has no effect here; give it with --vectors FILE")
    if recipe.tune_encoder:
        if not recipe.encoder:
            raise AuxtagError("tune_encoder has no effect here; give it with --encoder NAME")
        unused = _RECURRENT.intersection(changes)
        if unused:
            raise AuxtagError(f"{min(unused)} has no effect on a fine-tuned encoder; leave it out")
        return Recipe.checked(
            **dict(recipe) | FINE_TUNING | changes | {"layers": recipe.encoder.layers}
        )
    if not recipe.words:
        recipe = recipe.model_copy(update={"features": ()})
    elif "characters" in changes and not recipe.characters and "features" not in changes:
        # Words only: affixes and shape are views of the spelling too.
        recipe = recipe.model_copy(update={"features": ("form",)})
    if not (recipe.features or recipe.characters or recipe.vectors or recipe.encoder):
        raise AuxtagError("the network has no input; keep words or characters")
    return recipe


def loaded(setting: str, value: Any) -> Any:
    """Turn a setting's text into its value, and read the vectors or the encoder that it names."""
    if setting == "features" and isinstance(value, str):
        return value.split(",")
    if setting not in ("vectors", "encoder") or not isinstance(value, str | Path):
        if setting == "vectors" and not hasattr(value, "digest"):
            raise AuxtagError(f"vectors: Input should be an instance of Vectors; got {value!r}")
        return value
    if value == "none":
        return None
    path = user_path(value)
    files = [path, *path.glob("*")] if path.exists() else []
    stamps = tuple((file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files)
    return _read(setting, str(value), stamps)


_HUB_NAME = r"(\w[\w.-]*/)?\w[\w.-]*(@.+)?"
_VECTOR_SUFFIXES = {".vec", ".txt", ".bin", ".gz", ".bz2", ".xz", ".zip"}


@lru_cache(maxsize=4)  # since each of a study's systems makes its recipe
def _read(setting: str, name: str, _stamps: object) -> object:
    """Read a file of vectors, or describe an encoder. `_stamps` only key the cache."""
    path = user_path(name)
    is_file = path.is_file() or _VECTOR_SUFFIXES.intersection(path.suffixes)
    may_be_on_hub = not is_file and re.fullmatch(_HUB_NAME, name)
    if setting == "vectors" and not path.is_dir() and not may_be_on_hub:
        from auxtag.formats.vectors import read_vectors

        return read_vectors(path)
    from auxtag.nn.pretrained import hub  # which needs PyTorch

    try:
        return hub.describe(name)
    except AuxtagError as error:
        if setting == "vectors" and not path.exists():
            raise AuxtagError(
                f"{name}: no such file of vectors, and as an encoder: {error}"
            ) from None
        raise
