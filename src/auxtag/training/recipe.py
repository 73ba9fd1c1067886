"""Recipes: every setting of a run apart from its data and its seed."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError

from auxtag.errors import AuxtagError
from auxtag.model.config import Architecture

Probability = Annotated[float, Field(ge=0, lt=1)]


class Recipe(Architecture):
    """An architecture and the way it is trained; docs/training.md describes each setting."""

    main_layer: PositiveInt | None = None
    head: Literal["auto", "softmax", "crf"]
    constrain: bool
    embedding_std: PositiveFloat

    dropout_prob: Probability = 0.0
    word_dropout: NonNegativeFloat = 0.0
    noise_sigma: NonNegativeFloat = 0.0

    optimizer: Literal["adam", "sgd"]
    learning_rate: PositiveFloat
    decay_share: Annotated[float, Field(ge=0, le=1)] = 0.0
    mean_loss: bool
    average_epochs: NonNegativeFloat = 0.0

    batch_size: PositiveInt | None = None
    epochs: PositiveInt | None = None
    patience: PositiveInt | None = None
    keep: Literal["best", "last"]

    sampling: Literal["ratio", "proportional", "uniform", "temperature"]
    aux_ratio: PositiveFloat = 1.0
    temperature: Annotated[float, Field(ge=1)] = 2.0
    share_passes: bool

    def budget(self, *, sentences: int, tokens: int) -> tuple[int, int]:
        """The batch size and the most epochs, by rule from the main task's size where not set."""
        batch_size = self.batch_size or min(32, max(8, round(sentences / 256)))
        epochs = self.epochs or min(40, max(6, round(10 * (200_000 / tokens) ** 0.3)))
        return batch_size, epochs

    def rate(self, progress: float) -> float:
        """Constant, then falling to zero over the last `decay_share` of training."""
        left = (1 - progress) / self.decay_share if self.decay_share else 1
        return self.learning_rate * min(1, left)

    def gives_up(self, *, stale_epochs: int, epochs: int) -> bool:
        """Whether to stop early. A set number of epochs is all run, unless patience is set too."""
        by_rule = math.inf if self.epochs else max(3, epochs // 3)
        return stale_epochs >= (self.patience or by_rule)


RECIPES = {
    "default": Recipe(
        features=("lower", "shape", "prefix2", "prefix3", "suffix2", "suffix3", "suffix4"),
        word_width=100,
        characters=True,
        char_width=32,
        char_hidden_width=48,
        hidden_width=100,
        layers=2,
        residual=True,
        head="auto",
        constrain=True,
        embedding_std=0.05,
        dropout_prob=0.33,
        word_dropout=0.5,
        optimizer="adam",
        learning_rate=5e-3,
        mean_loss=True,
        average_epochs=1.0,
        keep="best",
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


def make_recipe(name: str, settings: Mapping[str, Any]) -> Recipe:
    """A named recipe with some settings changed; `None` leaves a setting as it is."""
    if name not in RECIPES:
        raise AuxtagError(f"no recipe is called {name!r}; give {' or '.join(RECIPES)}")
    check_setting_names(settings)
    changes = {key: value for key, value in settings.items() if value is not None}
    if isinstance(changes.get("features"), str):
        changes["features"] = changes["features"].split(",")
    try:
        recipe = Recipe(**RECIPES[name].model_dump() | changes)
    except ValidationError as error:
        fault = error.errors()[0]
        raise AuxtagError(f"{fault['loc'][0]}: {fault['msg']}; got {fault['input']!r}") from None
    for setting, sampling in (("aux_ratio", "ratio"), ("temperature", "temperature")):
        if setting in changes and recipe.sampling != sampling:
            raise AuxtagError(f"{setting} has no effect here; give it with --sampling {sampling}")
    if not recipe.characters and "features" not in changes:
        # Words only: affixes and shape are views of the spelling too.
        return recipe.model_copy(update={"features": ("form",)})
    return recipe


def check_setting_names(names: Iterable[str]) -> None:
    if unknown := set(names) - Recipe.model_fields.keys():
        raise AuxtagError(
            f"no setting is called {min(unknown)!r}; give {', '.join(sorted(Recipe.model_fields))}"
        )
