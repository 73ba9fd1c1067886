"""A trained model as users hold it."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import Annotated
from auxtag.formats.collection import Collection, open_texts
from auxtag.formats.paths import user_path
from auxtag.formats.plumbing.base import Format
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.source import Source
from auxtag.formats.text import RunningText
from auxtag.inference.writing import Batch, OutputFormat, write_tagged
from auxtag.runtime.decoding import Predictions
from auxtag.runtime.engine import Engine
from auxtag.runtime.memory import in_contexts
from auxtag.runtime.streaming import in_order, with_progress
from auxtag.runtime.tagging import Tagging
from auxtag.runtime.tokeniser import Tokeniser, cuts_atoms
from auxtag.spec.building import parts_for
from auxtag.spec.config import Task
from auxtag.spec.folder import Model, bundle_in, naming_damage, read_model, write_model
from auxtag.spec.succession import make_way

if TYPE_CHECKING:
    from auxtag.nn.network import Network


class Tagger(Tagging):
    """Tags sentences for a main task and any auxiliary ones. Get one from `load` or `train`.

    It runs on ONNX Runtime. It imports PyTorch only for an encoder or a GPU, though spaCy does so
    too if text is split by a language's rules.
    """

    def __init__(
        self,
        model: Model,
        *,
        device: str = "auto",
        int8: bool = False,
        tokeniser: Tokeniser | None = None,
        bundle: Path | None = None,
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError("open a model folder with Tagger.load(folder)")
        super().__init__((task.labelling for task in model.tasks), tokeniser or model.tokeniser())
        self._model = model
        self._device = str(device)
        self._int8 = int8
        self._bundle = bundle
        self._needs_pytorch = model.architecture.encoder or self._device not in ("auto", "cpu")
        self._engines: dict[tuple[str, ...], list[Engine]] = {}
        if int8 and self._needs_pytorch:
            raise AuxtagError("--int8 is for the CPU and a model with no --encoder; leave it out")

    @classmethod
    def load(
        cls,
        folder: str | Path,
        *,
        device: str = "auto",
        int8: bool = False,
        tokeniser: Tokeniser | None = None,
        outside_bias: float | None = None,
    ) -> Self:
        """Open a model folder, on any device, wherever it was trained.

        A frozen encoder is loaded now, so that one that cannot be had fails here.

        Args:
            folder: The folder that `train` wrote, or a study's `best` folder.
            device: `auto`, `cpu`, `cuda` or `mps`.
            int8: Whether to compute in 8 bits, which is faster and changes a few labels.
            tokeniser: How running text is split: `spaces`, a language's code, or a function from a
                line to its tokens. By default it is split as the training data was.
            outside_bias: A bias in place of the model's own, as in `with_bias`.
        """
        path = user_path(folder)
        model = read_model(path)
        bundle = bundle_in(path)
        tagger = cls(model, device=device, int8=int8, tokeniser=tokeniser, bundle=bundle)
        if outside_bias is not None:
            tagger = tagger.with_bias(outside_bias)
        with naming_damage(path):
            if not tagger._needs_pytorch:
                tagger._engines_for(tagger.tasks[:1])
                return tagger
            network = tagger._network
        network.load_encoder()
        return tagger

    def with_bias(self, outside_bias: float) -> Self:
        """Make a tagger with another bias on the main task's outside label.

        Args:
            outside_bias: The bias. Lower gives more recall, and higher more precision.
        """
        return type(self)(
            self._model.with_bias(outside_bias),
            device=self._device,
            int8=self._int8,
            tokeniser=self._tokeniser,
            bundle=self._bundle,
        )

    def save(self, folder: str | Path, *, bundle_encoder: bool = False) -> None:
        """Write the model to a folder.

        Args:
            folder: A folder that is new, empty, or holds an earlier model of the same task. That
                model is kept in the subfolder `previous`.
            bundle_encoder: Whether the folder gets a copy of the frozen encoder, and so needs no
                download. It always does if this model came with a copy.
        """
        path = user_path(folder)
        bundle = None
        if self._model.architecture.encoder:
            from auxtag.nn.bundling import frozen_encoder, write_bundle

            encoder = frozen_encoder(self._network)
            if encoder and (bundle_encoder or encoder.folder):
                bundle = partial(write_bundle, encoder, path)
        write_model(self._model, path, first=partial(make_way, path, self._model), then=bundle)

    def tag_file(
        self,
        path: str | Path,
        *,
        tasks: Sequence[str] | None = None,
        confidence: bool = False,
        column: str | None = None,
        text: bool = False,
        language: str | None = None,
        format: OutputFormat | None = None,
        encoding: str = "utf-8",
        jobs: int = 1,
    ) -> Iterator[str]:
        """Tag a file as `auxtag tag` does, in constant memory.

        A column file gets a further column for each task. A file of texts, such as an annotation
        tool's, gets the spans of `tag_texts` in place of its own. A folder of text files, or a
        table with a column of texts, gives a record for each document.

        Args:
            path: A file, or a folder of texts.
            tasks: The names of the tasks, by default only the main one.
            confidence: Whether to add each label's or span's chance of being right.
            column: A table's column of texts, or the column of CoNLL-U that the first task fills.
                There, the other tasks go to MISC.
            text: Whether the file is running text. Each token then gets a line with its offsets.
            language: A code such as `de`, to split text by spaCy's rules for that language.
            format: `jsonl` or an annotation tool's format, to write in place of the file's own.
            encoding: The encoding of the files.
            jobs: How many threads tag at once.

        Returns:
            The text that `auxtag tag` prints, piece by piece.
        """
        names = self._checked(tasks or self.tasks[:1])
        if format not in (None, *get_args(OutputFormat)):
            known = ", ".join(get_args(OutputFormat))
            raise AuxtagError(f"no format is called {format!r}; give {known}, or leave it out")
        if jobs < 1:
            raise AuxtagError(f"expected 1 or more jobs; got {jobs}")
        first = self._stored_task(names[0])
        asked = [self._tasks[name] for name in names]
        tokeniser = language or self._tokeniser

        def pieces() -> Iterator[str]:
            source = Source.parse(path, encoding)
            source.column = column or source.column
            if text and not source.is_folder:
                source.tokeniser = tokeniser
            file = RunningText(source) if source.tokeniser else open_texts(source)
            slot = None
            if not isinstance(file, Collection):
                if source.column and (text or format):
                    raise AuxtagError("--column is for a table of texts or CoNLL-U; leave it out")
                slot = file.slot(source.column, first.column, first.labels)
            batches = self._batches(file, names, tokeniser, confidence=confidence, jobs=jobs)
            yield from write_tagged(
                batches,
                file,
                asked,
                output=format,
                slot=slot,
                confidence=confidence,
                project=first.project,
            )

        return pieces()

    def _batches(
        self,
        file: Format,
        tasks: Sequence[str],
        tokeniser: Tokeniser,
        *,
        confidence: bool = False,
        jobs: int = 1,
    ) -> Iterator[Batch]:
        """Tag a file's passages. Texts are cut as `tag_texts` cuts them, whatever spans they have.

        Only plain tags go on a text's own tokens, if it has any.
        """
        passages = file.stream()
        if isinstance(file, Annotated):
            are_tags = not any(self._tasks[name].scheme for name in tasks)
            passages = file.bare_passages(tokeniser, keep_tokens=are_tags)
        in_atoms = cuts_atoms(tokeniser) and isinstance(file, Annotated | RunningText)

        def tagged(batch: tuple[list[Passage], list[int]]) -> Batch:
            chunk, contexts = batch
            sentences = [passage.tokens for passage in chunk]
            places = (file.in_text(passage).place() for passage in chunk)
            results = self._predict(
                sentences, tasks, confidence, places, contexts=contexts, in_atoms=in_atoms
            )
            return Batch(chunk, results, in_atoms)

        passages = with_progress(passages, "sentences")
        batches = in_contexts(
            passages,
            size=lambda passage: len(passage.tokens) or 1,
            text_of=lambda passage: passage.origin or object(),
        )
        return in_order(tagged, batches, jobs=jobs)

    def _stored_task(self, name: str | None) -> Task:
        """Find all that the model holds of a task, by default the main one."""
        (name,) = self._checked([name or self.tasks[0]])
        return self._model.tasks[self.tasks.index(name)]

    def _learnt_keys(self, task: str) -> set[int]:
        """Give the keys of the text that a task was trained on. An older model has none."""
        card = self._model.card
        return set(card.learnt.get(task, ()) if card else ())

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what is built from the model when it is needed."""
        state = {name: value for name, value in vars(self).items() if name != "_network"}
        return state | {"_engines": {}}

    @cached_property
    def _network(self) -> "Network":
        from auxtag.nn.devices import find_device
        from auxtag.nn.storage import network_of

        device = find_device(self._device, for_encoder=bool(self._model.architecture.encoder))
        return network_of(self._model, bundle=self._bundle).to(device)

    def _engines_for(self, tasks: Sequence[str]) -> list[Engine]:
        key = tuple(sorted(tasks))
        if key not in self._engines:
            self._engines[key] = list(map(Engine, parts_for(self._model, key, int8=self._int8)))
        return self._engines[key]

    def _run(
        self,
        sentences: Sequence[Sequence[str]],
        contexts: Sequence[int],
        tasks: Sequence[str],
        confidence: bool,
    ) -> dict[str, Predictions]:
        if self._needs_pytorch:
            from auxtag.nn.prediction import predict_in_turn

            return predict_in_turn(self._network, sentences, contexts, tasks, confidence=confidence)
        engines = self._engines_for(tasks)
        each = (engine.predict(sentences, contexts, confidence=confidence) for engine in engines)
        return {name: found for results in each for name, found in results.items()}
