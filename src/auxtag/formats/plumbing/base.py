"""What a format is: a reader of sentences, and perhaps a writer."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from auxtag.data.corpus import Project, Sentence
from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.choice import choose_layer, holds_probabilities
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.source import Source
from auxtag.runtime import limits
from auxtag.runtime.schemes import split_label

logger = logging.getLogger(__name__)

DOCSTART = "-DOCSTART-"
_NO_CELL: dict[Any, Any] = {None: "_", "": "_"}

Tags = Mapping[str, Sequence[str]]
"""A sentence's predicted labels by task, each followed by `TASK.confidence` if asked for."""


class Format:
    """An open file. A format defines `claims` and `read`, and for writing `suffix` and `write`."""

    fields: tuple[str, ...] = ("tokens", "tags")
    """What `FILE:COLUMN` names or counts: the tokens, and each layer of labels."""
    token_field = 0
    named = True
    """Whether the fields' names are the file's own."""
    by_position = False
    """Whether the order of the fields holds from one file of a corpus to the next."""
    slots: tuple[str, ...] = ()
    """Fixed layers, which predictions replace. Without any, they follow the last layer."""
    suffix = ""
    holds_ids = False
    """Whether `write` keeps the documents' IDs."""
    wanted = "labels; put a tab and a label after each token"
    """What a file of tokens alone lacks, and the remedy."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.name = source.name

    @staticmethod
    def claims(source: Source) -> bool:
        """Tell whether the file is of this format, by `source.peek()` or by `source.path`."""
        raise NotImplementedError

    def read(self) -> Iterator[Passage]:
        """Give the file's passages in order, also those that have no tokens."""
        raise NotImplementedError

    @staticmethod
    def write(passages: Sequence[Passage], name: str) -> Iterator[str]:
        """Write the text of a file. The last layer is the task; messages call it all `name`."""
        raise NotImplementedError

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """Write a passage with predictions: by default a token a line, with offsets and labels.

        Args:
            passage: One that this file gave.
            tags: The predictions for its tokens.
            slot: The fixed layer that the first task replaces, in a format that has `slots`.
        """
        if not passage.tokens:
            return ""
        words = passage.as_written() or passage.tokens
        offsets = (map(str, edges) for edges in zip(*passage.offsets, strict=True))
        return as_rows(words, *offsets, *passage.layers.values(), *tags.values())

    def labels(self, passage: Passage, layer: str) -> Sequence[str | None]:
        """Give a passage's labels in one layer, with `None` for an unlabelled token."""
        return passage.layers[layer]

    def layers(self) -> list[str]:
        """List the layers that a conversion can keep."""
        return [name for i, name in enumerate(self.fields) if i != self.token_field]

    def layer(self, column: str | None, *, or_else: str = "") -> str:
        """Find the layer that a column stands for.

        Args:
            column: A name, a number from 1, or `None` for the likely task.
            or_else: What an error offers besides the names of the columns.
        """
        names = [name.lower() for name in self.fields] if self.named else []
        if len(self.fields) == 1:
            raise AuxtagError(f"{self.name}: has tokens but no {self.wanted}")
        if column is None:
            return self._default_layer()
        if column.lower() in names:
            index = names.index(column.lower())
        elif column.isdecimal() and 1 <= int(column) <= len(self.fields):
            index = int(column) - 1
        else:
            raise AuxtagError(
                f"{self.name}: has no column {column!r}; give a number up to {len(self.fields)}"
                + (f" or one of {', '.join(names)}{or_else}" if names else "")
            )
        if index == self.token_field:
            raise AuxtagError(
                f"{self.name}: column {index + 1} holds the tokens; name a column of labels, "
                "counting from 1, as in FILE:COLUMN"
            )
        return self.fields[index]

    def label_layers(self) -> list[str]:
        """List the layers apart from a tagger's probabilities. There is at least one."""
        layers = self.layers()
        if not layers:
            raise AuxtagError(f"{self.name}: has tokens but no {self.wanted}")
        return [layers[0], *(n for n in layers[1:] if not holds_probabilities(n, self.cells))]

    def _default_layer(self) -> str:
        """Choose the likely task, and say so where another layer may have been meant."""
        layers = self.label_layers()
        layer, doubt, rival = choose_layer(layers, self.cells)
        own, last = self._column(layer), self._column(layers[-1])
        if doubt and not rival:
            logger.warning(
                "%s: the column %s %s, so labels come from the column %s; name one outright, as "
                "in FILE:%s",
                *(self.name, last, doubt, own, own),
            )
        elif doubt and rival:
            logger.warning(
                "%s: labels come from the column %s, which %s; FILE:%s names another",
                *(self.name, own, doubt, self._column(rival)),
            )
        elif self.named and len(layers) > 1:
            others = ", ".join(name.lower() for name in layers[:-1])
            logger.info(
                "%s: labels come from the column %r; FILE:COLUMN names another (%s)",
                *(self.name, own, others),
            )
        elif rival:
            logger.info(
                "%s: labels come from the column %s; FILE:%s names one of spans",
                *(self.name, own, self._column(rival)),
            )
        return layer

    def _column(self, layer: str) -> str:
        """Name a layer as `FILE:COLUMN` does."""
        return layer.lower() if self.named else str(self.fields.index(layer) + 1)

    def cells(self, layer: str) -> Iterator[list[str]]:
        """Give each sentence's cells as written, since only the task's layer must hold labels."""
        found = (passage.layers.get(layer) for passage in self.whole)
        return (list(map(str, cells)) for cells in found if isinstance(cells, list | tuple))

    def check_labels(self, layer: str, sentences: Sequence[Sentence]) -> None:
        """Refuse, or warn of, a layer that cannot be meant as a task."""

    def in_text(self, passage: Passage) -> Passage:
        """Give a passage its text and offsets, in a format that has to search for them."""
        return passage

    def project(self, layer: str) -> Project:
        """Give the names that a layer has in the project of Label Studio that wrote the file."""
        return ()

    def is_model_labelled(self) -> bool:
        """Tell whether the file says that all its labels are a model's."""
        return False

    def take_as_predictions(self) -> None:
        """Let labels count though no person has reviewed them. Call it before any are read."""

    def take_as_training(self) -> None:
        """Let the last texts count as unlabelled if they look so. Call it before any are read."""

    def warn_of_losses(self) -> None:
        """Say what the file holds that its documents do not."""

    def name_classes(self, layer: str, names: Sequence[str]) -> None:
        """Say what a layer's integers stand for."""
        raise AuxtagError(f"{self.name}: is not JSON Lines; leave out --names")

    def slot(self, asked: str | None, origin: str | None, labels: Iterable[str]) -> str | None:
        """Choose the fixed layer that predictions go in, or `None` for a new column.

        Args:
            asked: The one that the user names.
            origin: The one that the task was read from.
            labels: The labels of the task.
        """
        if asked is not None:
            raise AuxtagError(
                f"{self.name}: is not CoNLL-U, so predictions go in a new column; "
                "leave out --column"
            )
        return None

    @classmethod
    def title(cls, layer: str, asked: str | None) -> str:
        """Choose the name under which a task's layer is written: that `asked` for, or its own."""
        return asked or layer

    def stream(self) -> Iterator[Passage]:
        """Give each passage within the limits, in constant memory."""
        for passage in self.read():
            if len("".join(passage.tokens)) > limits.TOKEN_CHARACTERS:  # The lower limit.
                limits.check_tokens(passage.tokens, f"{self.name}, line {passage.line}")
            yield passage

    def load(self) -> None:
        """Read the whole file now, so that any fault in it is raised."""
        _ = self.whole

    @cached_property
    def whole(self) -> list[Passage]:
        """The passages that have tokens, in memory. There is at least one."""
        found = [passage for passage in self.stream() if passage.tokens]
        if not found:
            raise AuxtagError(
                f"{self.name}: has no tokens; expected one token a line, with its label"
            )
        _check_passages(found, self.name)
        numbers: dict[str | int, int | None] = {}
        for passage in found:  # The sentences of one document need not be adjacent.
            if passage.id is not None:
                passage.document = numbers.setdefault(passage.id, passage.document)
        return found

    def documents(self, layer: str) -> list[Document]:
        """Give each text with the spans of this layer. A file of tokens has none."""
        return []

    def passages(self, layer: str) -> list[Passage]:
        """Give the passage of each of this layer's `sentences`, with any text that it has."""
        return list(map(self.in_text, self.whole))

    def place(self, layer: str, sentence: int, token: int) -> str:
        """Say where a token of this layer's `sentences` stands."""
        return f"{self.name}, line {self.whole[sentence].line_of(token)}"

    def sentences(self, layer: str | None, *, like: str | None = None) -> tuple[Sentence, ...]:
        """Label all the sentences from this layer, or from none.

        Where tokens depend on the layer, they are those of the layer `like`, if that is given.
        """
        shared: dict[str | None, str | None] = {}  # One string a distinct label, not one a token.
        sentences = []
        for passage in self.whole:
            cells = self.labels(passage, layer) if layer else [None] * len(passage.tokens)
            if layer and "" in cells:
                raise AuxtagError(
                    f"{self.name}, line {passage.line_of(cells.index(''))}: expected "
                    f"{len(self.fields)} columns, but found an empty cell in the column "
                    f"{self._column(layer)}; give each token a label, such as O, or name another "
                    "column, as in FILE:COLUMN"
                )
            labels = tuple(map(shared.setdefault, cells, cells))
            sentences.append(Sentence(passage.tokens, labels, passage.document))
        return tuple(sentences)


def in_documents(passages: Iterable[tuple[Passage, bool]]) -> Iterator[Passage]:
    """Number the documents of passages, each given with whether it opens one.

    The `id` of a passage that opens a document passes to the others. To repeat it opens none.
    """
    number: int | None = None
    id_: str | int | None = None
    has_text = False
    for passage, opens in passages:
        if opens and (id_ is None or passage.id != id_):
            if number is None:
                number = 1 if has_text else 0  # Any text before the first mark takes up the 0.
            else:
                number += 1
            id_ = passage.id
        has_text = has_text or bool(passage.tokens)
        passage.document = number
        passage.id = id_
        yield passage


def by_document(passages: Iterable[Passage]) -> list[list[Passage]]:
    """Group passages by their document. Those of no document are one group."""
    return [list(group) for _, group in groupby(passages, lambda passage: passage.document)]


def as_rows(*columns: Iterable[str | None]) -> str:
    """Write a token a line, with tabs between cells and `_` for no label, then a blank line."""
    filled = (map(_NO_CELL.get, cells, cells) for cells in map(list, columns))
    rows = map("\t".join, zip(*filled, strict=True))
    return "\n".join([*rows, "\n"])


def _check_passages(passages: Sequence[Passage], name: str) -> None:
    """Warn of misplaced blank lines, and refuse a file that has labels for tokens."""
    longest = max(len(passage.tokens) for passage in passages)
    if len(passages) == 1 and longest > 100:
        logger.warning(
            "%s: all %d tokens form one sentence; a blank line ends a sentence", name, longest
        )
    elif len(passages) >= 10 and longest == 1:
        logger.warning(
            "%s: every sentence has one token; blank lines belong between sentences only", name
        )
    tokens = {token for passage in passages[:100] for token in passage.tokens} - {"O", DOCSTART}
    if len(tokens) > 1 and all(token[0].isupper() and split_label(token)[1] for token in tokens):
        raise AuxtagError(
            f"{name}, line {passages[0].line}: expected tokens, but found labels such as "
            f"{min(tokens)!r}; put each token before its labels"
        )
