"""A trained model as users hold it, and the `tag` verb."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from auxtag.corpus.blocks import read_blocks
from auxtag.corpus.data import Corpus, Sentence
from auxtag.errors import AuxtagError
from auxtag.model.devices import cpu_settings, find_device
from auxtag.model.network import Network
from auxtag.model.prediction import Predictions, predict
from auxtag.model.storage import load_network, save_network
from auxtag.model.streaming import chunks, conllu_column, render

Tokens = Iterable[str] | Sentence


class Tagger:
    """Tags sentences for a main task and any auxiliary ones. Get one from `load` or `train`."""

    def __init__(self, network: Network) -> None:
        if not isinstance(network, Network):
            raise TypeError("open a model folder with Tagger.load(folder)")
        self._network = network

    @classmethod
    def load(cls, folder: str | Path, *, device: str = "auto") -> Self:
        """Open a model folder, on any device, wherever it was trained."""
        return cls(load_network(Path(folder).expanduser()).to(find_device(device)))

    def save(self, folder: str | Path) -> None:
        """Write to a folder that is new, empty, or holds an earlier model."""
        save_network(self._network, Path(folder).expanduser())

    @property
    def tasks(self) -> tuple[str, ...]:
        """The tasks' names, the main task first."""
        return tuple(self._network.tasks)

    def __repr__(self) -> str:
        return f"<Tagger for {', '.join(self.tasks)}>"

    def tag(self, tokens: Tokens, *, task: str | None = None) -> list[str]:
        """The labels of one sentence. For many sentences, `predict` is much faster."""
        (predictions,) = self.predict([tokens], tasks=[task or self.tasks[0]]).values()
        return predictions.labels[0]

    def predict(
        self,
        sentences: Iterable[Tokens],
        *,
        tasks: Sequence[str] | None = None,
        confidence: bool = False,
    ) -> dict[str, Predictions]:
        """The predictions of `tasks` (by default all), by name, from one pass over the text."""
        results = {name: Predictions() for name in self._checked(tasks or self.tasks)}
        for chunk in chunks(map(_tokens, sentences), len):
            for name, part in self._predict(chunk, list(results), confidence).items():
                results[name].labels.extend(part.labels)
                results[name].confidences.extend(part.confidences)
        return results

    def tag_file(
        self,
        path: str | Path,
        *,
        tasks: Sequence[str] | None = None,
        confidence: bool = False,
        column: str | None = None,
        encoding: str = "utf-8",
    ) -> Iterator[str]:
        """The file's text with predictions, piece by piece, in constant memory.

        A column file gets a further column for each of `tasks` (by default the main one). In
        CoNLL-U the first task fills `column` and the rest go to MISC.
        """
        names = self._checked(tasks or self.tasks[:1])
        into = conllu_column(self._network.tasks[names[0]], column)
        for blocks in chunks(read_blocks(path, encoding=encoding), lambda block: len(block.lines)):
            if column is not None and any(b.tokens and not b.is_conllu for b in blocks):
                raise AuxtagError(
                    f"{path}: is not CoNLL-U, so predictions go in a new column; leave out --column"
                )
            sentences = [block.tokens for block in blocks]
            yield render(blocks, self._predict(sentences, names, confidence), confidence, into)

    def _predict(
        self, sentences: Sequence[Sequence[str]], tasks: Sequence[str], confidence: bool
    ) -> dict[str, Predictions]:
        results = {name: Predictions() for name in tasks}
        if any(sentences):
            with cpu_settings(threads=1):
                text = self._network.vocabulary.encode(list(filter(None, sentences)))
                results = predict(self._network, text, tasks, confidence=confidence)
        for place in (place for place, sentence in enumerate(sentences) if not sentence):
            for predictions in results.values():
                predictions.labels.insert(place, [])
                if confidence:
                    predictions.confidences.insert(place, [])
        return results

    def _checked(self, tasks: Sequence[str]) -> Sequence[str]:
        names = [tasks] if isinstance(tasks, str) else tasks
        for name in names:
            if name not in self.tasks:
                raise AuxtagError(f"the model has no task {name!r}; give {', '.join(self.tasks)}")
        return names


def tag(
    model: Tagger | str | Path,
    source: str | Path | Iterable[Tokens],
    *,
    task: str | None = None,
    encoding: str = "utf-8",
) -> list[list[str]]:
    """The labels of each sentence of a file, or of sentences held in memory."""
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    if isinstance(source, Corpus):
        raise AuxtagError("expected sentences to tag; give one of the corpus's splits")
    if isinstance(source, str | Path):
        source = (block.tokens for block in read_blocks(source, encoding=encoding) if block.tokens)
    (predictions,) = tagger.predict(source, tasks=[task or tagger.tasks[0]]).values()
    return predictions.labels


def _tokens(sentence: Tokens) -> list[str]:
    tokens = list(sentence.tokens if isinstance(sentence, Sentence) else sentence)
    if isinstance(sentence, str) or not all(isinstance(token, str) for token in tokens):
        raise AuxtagError(
            f"expected a sentence as a list of tokens, such as ['Hi', '!']; got {sentence!r:.60}"
        )
    return [unicodedata.normalize("NFC", token) for token in tokens]
