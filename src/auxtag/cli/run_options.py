"""The options that `train` and `study` share."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from auxtag.cli.options import Outside, Repeated
from auxtag.errors import AuxtagError, check_names


@Parameter(name="*", group="Data and training")
@dataclass(kw_only=True)
class RunOptions:
    """An option that is left out takes the recipe's value.

    Parameters
    ----------
    dev
        The development split, which chooses the checkpoint.
    test
        The test split.
    metric
        By default span F1 for spans, token F1 if there is an outside label, else accuracy.
    recipe
        `default`, or `paper` for that of Martínez Alonso & Plank (2017).
    epochs
        Passes over the main task. By default a rule sets the most, and training stops early.
    batch_size
        Sentences a step. By default a rule sets it.
    learning_rate
        The step size of the recipe's optimiser.
    seed
        The seed, by default 1; in a study, the first one.
    layers
        Stacked bi-LSTMs.
    hidden_width
        The width of each direction of each layer.
    word_width
        The width of word embeddings.
    char_width
        The width of character embeddings.
    no_characters
        Words only: no characters, affixes or shapes.
    no_words
        No learnt embeddings of words, affixes or shapes.
    vectors
        A file of word vectors, from word2vec, GloVe, fastText or `auxtag embed`.
    tune_vectors
        Train the vectors of the training words too.
    encoder
        A pretrained encoder: the name of a Hugging Face model, or a folder. It is frozen.
    tune_encoder
        Fine-tune the encoder, with the heads on its own layers.
    combine
        How word, character and pretrained parts make a token's input; by default `concat`.
    head
        The main task's output layer; `auto` is a CRF for spans and a softmax otherwise.
    unconstrained
        Learn span labels as they are written, and allow illegal sequences.
    sampling
        How many auxiliary batches go with the main ones.
    aux_ratio
        With `--sampling ratio`: auxiliary batches for each main one.
    temperature
        With `--sampling temperature`: 1 is proportional, and higher is nearer uniform.
    set
        Any other setting of the recipe, as KEY=VALUE. May be repeated.
    device
        `auto` (the default), `cpu`, `cuda` or `mps`.
    threads
        Threads for one run; by default 1.
    """

    dev: str | None = None
    test: str | None = None
    outside: Outside = None
    encoding: Annotated[str | None, Parameter(help="Of the input files; by default UTF-8.")] = None
    metric: Literal["accuracy", "token_precision", "token_recall", "token_f1", "span_f1"] | None = (
        None
    )
    recipe: str | None = None
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    seed: int | None = None
    layers: int | None = None
    hidden_width: int | None = None
    word_width: int | None = None
    char_width: int | None = None
    no_characters: bool = False
    no_words: bool = False
    vectors: str | None = None
    tune_vectors: bool | None = None
    encoder: str | None = None
    tune_encoder: bool | None = None
    combine: Literal["concat", "sum", "mean"] | None = None
    head: Literal["auto", "softmax", "crf"] | None = None
    unconstrained: bool = False
    sampling: Literal["ratio", "proportional", "uniform", "temperature"] | None = None
    aux_ratio: float | None = None
    temperature: float | None = None
    set: Repeated = ()
    device: str | None = None
    threads: int | None = None

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments for `train` or `study`."""
        from auxtag.training.recipe import Recipe

        arguments = {key: value for key, value in asdict(self).items() if value is not None}
        off = {"no_characters": "characters", "no_words": "words", "unconstrained": "constrain"}
        for flag, setting in off.items():
            if arguments.pop(flag):
                arguments[setting] = False
        for item in arguments.pop("set"):
            key, equals, value = item.partition("=")
            if not equals:
                raise AuxtagError(f"--set {item}: expected KEY=VALUE, such as dropout_prob=0.5")
            check_names([key := key.replace("-", "_")], Recipe.model_fields, "setting")
            arguments[key] = value
        return arguments
