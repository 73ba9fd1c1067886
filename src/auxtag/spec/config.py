"""What a network is made of. A model folder stores these beside its weights."""

from dataclasses import fields
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from auxtag.runtime import limits
from auxtag.runtime.features import Feature
from auxtag.runtime.kinds import KINDS, Kind, KindName
from auxtag.runtime.labelling import Calibration, Labelling
from auxtag.runtime.patterns import Rule
from auxtag.runtime.schemes import Scheme
from auxtag.runtime.spellings import STANDARD, Spelling
from auxtag.settings import Frozen, option, unless_changed

Width = Annotated[int, Field(gt=0, le=limits.WIDTH)]
Depth = Annotated[int, Field(gt=0, le=limits.LAYERS)]


class EncoderName(Frozen):
    """A pretrained encoder, as far as it can be known without loading it."""

    name: str
    """A folder's whole path, or `repository@commit`. No run key depends on it."""
    digest: str
    """The hash of its weights, its settings and its tokenizer."""
    width: PositiveInt
    layers: PositiveInt
    head_labels: Annotated[int, Field(ge=0)] = unless_changed(0)
    """The number of a token classifier's labels, if its head is read. `digest` then covers that."""
    rough: bool = unless_changed(False)
    """Whether it may run in 8 bits, as a teacher's does. No model that a user gets has this."""


class Architecture(Frozen):
    """The layers that all tasks share."""

    features: tuple[Feature, ...] = option("Views of a word; their embeddings add up.", flag=False)
    word_width: Width = option("The width of word embeddings.")
    characters: bool = option("Input from characters, affixes and shapes.", flag="--no-characters")
    char_width: Width = option("The width of character embeddings.")
    char_hidden_width: Width = option("The character bi-LSTM's width, each way.", flag=False)
    hidden_width: Width = option("The width of each direction of each layer.")
    layers: Depth = option("Stacked bi-LSTMs.")
    residual: bool = option("A layer adds its input, cut or padded, to its output.", flag=False)
    combine: Literal["concat", "sum", "mean"] = option(
        "How word, character and pretrained parts make a token's input.", "concat", added=True
    )
    encoder: EncoderName | None = option(
        "A frozen encoder: a Hugging Face model or a folder.", None, added=True, path="if it exists"
    )
    tune_encoder: bool = option("Fine-tune the encoder, in place of bi-LSTMs.", False, added=True)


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
    project: tuple[tuple[str, str], ...] = unless_changed(())
    """The names in the project of Label Studio that it was trained on."""
    use: Literal["loss", "feature", "start"] = unless_changed("loss")
    """A `feature` task has a network of its own, whose predictions the other tasks read. A
    `start` task is learnt before the others, and then no more.
    """
    kind: KindName = unless_changed("tags")
    levels: PositiveInt = unless_changed(1)
    """The most spans that share a token. The head scores `labels` once for each level."""
    memory: float = unless_changed(0.0)
    """How far a word leans towards the types that it has elsewhere in its text."""
    calibration: Calibration | None = unless_changed(None)
    outside_bias: float = unless_changed(0.0)
    """Favours the outside label when labels are chosen. Below 0, more is marked."""
    spelling: Spelling = unless_changed(STANDARD)
    """The spelling of the user's corpus, which predictions take as they leave the tagger."""
    rules: tuple[Rule, ...] = unless_changed(())
    """The rules whose matches join the predictions."""

    @property
    def traits(self) -> Kind:
        """What its kind of head can do."""
        return KINDS[self.kind]

    @property
    def width(self) -> int:
        """How many scores the head gives a token."""
        return self.levels * len(self.labels)

    @property
    def takes_bias(self) -> bool:
        """Whether the head scores an outside label, which a bias can favour."""
        return self.outside in self.labels

    @property
    def labelling(self) -> Labelling:
        """The fields that decoding needs, in the form that an exported model has."""
        return Labelling(**{field.name: getattr(self, field.name) for field in fields(Labelling)})
