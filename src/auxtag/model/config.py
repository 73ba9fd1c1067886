"""What a network is made of. A model folder stores these beside its weights."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from auxtag.corpus.schemes import Scheme

Feature = Literal[
    "form", "lower", "shape", "prefix1", "prefix2", "prefix3", "prefix4", "prefix5", "prefix6",
    "suffix1", "suffix2", "suffix3", "suffix4",
]  # fmt: skip


class Frozen(BaseModel):
    """Settings that cannot change, and in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Architecture(Frozen):
    """The layers that all tasks share."""

    features: tuple[Feature, ...] = Field(min_length=1)
    """The views of a word that have an embedding; a word's embeddings are summed."""
    word_width: PositiveInt
    characters: bool
    char_width: PositiveInt
    char_hidden_width: PositiveInt
    hidden_width: PositiveInt
    """Of one direction."""
    layers: PositiveInt
    residual: bool
    """Whether each layer adds its input, cut or zero-padded to fit, to its output."""


class Task(Frozen):
    """One head, and how its outputs turn into the user's labels."""

    name: str
    labels: tuple[str, ...] = Field(min_length=1)
    """What the head scores."""
    layer: PositiveInt
    crf: bool
    inner_scheme: Scheme | None
    """The scheme that `labels` are in and that decoding keeps to; `None` leaves decoding free."""
    scheme: Scheme | None
    """The scheme of the user's corpus, in which predictions are written."""
    outside: str | None
    column: str | None
    """The CoNLL-U column that the task was trained on."""
    # Left out at its default, so that the runs of other tasks keep their keys.
    use: Literal["loss", "feature"] = Field(default="loss", exclude_if=lambda use: use == "loss")
    """A `feature` task has a network of its own, whose predictions the other tasks read."""
