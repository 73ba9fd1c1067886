"""What a network is made of. A model folder stores these beside its weights."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from auxtag import limits
from auxtag.data.kinds import KINDS, Kind, KindName
from auxtag.data.schemes import Scheme
from auxtag.errors import AuxtagError

Feature = Literal[
    "form", "lower", "shape", "prefix1", "prefix2", "prefix3", "prefix4", "prefix5", "prefix6",
    "suffix1", "suffix2", "suffix3", "suffix4",
]  # fmt: skip
Width = Annotated[int, Field(gt=0, le=limits.WIDTH)]


class Frozen(BaseModel):
    """Settings that cannot change, and in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, **settings: Any) -> Self:
        """From the user's settings, with the first fault as an `AuxtagError`."""
        try:
            return cls(**settings)
        except ValidationError as error:
            fault = error.errors()[0]
            message = f"{fault['loc'][0]}: {fault['msg']}; got {fault['input']!r}"
            raise AuxtagError(message) from None


def unless_changed(default: Any) -> Any:
    """For a field that came after the first release: at its default, it is left out of run keys."""
    return Field(default=default, exclude_if=lambda value: value == default)


class EncoderName(Frozen):
    """A pretrained encoder, as far as it can be known without loading it."""

    name: str
    digest: str
    """Of its weights, its settings and its tokenizer."""
    width: PositiveInt
    layers: PositiveInt


class Architecture(Frozen):
    """The layers that all tasks share."""

    features: tuple[Feature, ...]
    """The views of a word that have an embedding; a word's embeddings are summed."""
    word_width: Width
    characters: bool
    char_width: Width
    char_hidden_width: Width
    hidden_width: Width
    """Of one direction."""
    layers: Annotated[int, Field(gt=0, le=limits.LAYERS)]
    residual: bool
    """Whether each layer adds its input, cut or zero-padded to fit, to its output."""
    combine: Literal["concat", "sum", "mean"] = unless_changed("concat")
    encoder: EncoderName | None = unless_changed(None)
    tune_encoder: bool = unless_changed(False)
    """Whether the encoder's own layers take the place of the embedder and the bi-LSTMs."""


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
    """The CoNLL-U column, or the key of MISC, that the task was trained on."""
    use: Literal["loss", "feature"] = unless_changed("loss")
    """A `feature` task has a network of its own, whose predictions the other tasks read."""
    kind: KindName = unless_changed("tags")

    @property
    def traits(self) -> Kind:
        return KINDS[self.kind]
