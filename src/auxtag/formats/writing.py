"""Labelled sentences as the text of a file, in any format that has a writer."""

import io
import unicodedata
from collections.abc import Sequence
from itertools import groupby, zip_longest
from pathlib import Path

from auxtag.data.corpus import Sentence
from auxtag.data.document import Document, Passage
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.lines import Input
from auxtag.formats.registry import FORMATS, open_file

Layers = dict[str, Sequence[Sentence]]
"""The same sentences under each of their layers of labels, by name; the last is the task."""


def suffixes() -> dict[str, str]:
    """Of the formats that can be written, by name."""
    return {name: format_.suffix for name, format_ in FORMATS.items() if format_.suffix}


def format_to_write(to: str | None, out: str | Path | None) -> str:
    """The one that is asked for, or that the suffix of `out` names, or else columns."""
    suffix, known = Path(out or "").suffix.lower(), suffixes()
    implied = {".json": "jsonl"} | {suffix: name for name, suffix in known.items()}
    if suffix in {".gz", ".csv", ".xml"} - implied.keys():
        raise AuxtagError(f"{out}: auxtag writes no {suffix}; use {', '.join(known.values())}")
    if to and to not in known:
        raise AuxtagError(f"no format is called {to!r}; give {', '.join(known)}")
    return to or implied.get(suffix, "columns")


def write_text(layers: Layers, to: str, *, name: str, column: str | None = None) -> str:
    """Text that reads back as these sentences, with the task as `column`. Messages say `name`."""
    *others, task = layers
    titles = [*others, FORMATS[to].title(task, column)]
    if titles[-1] in ("tokens", "document", *others):
        raise AuxtagError(
            f"the output has another column called {titles[-1]!r}; give --column a name"
        )

    def passage(versions: Sequence[Sentence]) -> Passage:
        labels = {title: s.labels for title, s in zip(titles, versions, strict=True)}
        return Passage(versions[-1].tokens, labels)

    groups = groupby(zip(*layers.values(), strict=True), lambda versions: versions[-1].document)
    documents = [Document(list(map(passage, group)), number) for number, group in groups]
    text = "".join(FORMATS[to].write(documents, name))
    source = Input(f"output{FORMATS[to].suffix}", content=io.StringIO(text, newline=""))
    source.name = f"{name} as {to}"
    _check_reading(source, layers[task], titles[-1] if FORMATS[to].slots else None)
    return text


def _check_reading(source: Input, sentences: Sequence[Sentence], column: str | None) -> None:
    """No format holds everything, such as a tab in a token, so the reader has the last word."""
    remedy = "look for a token or label that the format reserves, or write JSON Lines"
    try:
        file = open_file(source)
        layer = file.layer(column or str(len(file.fields)))
        found = [(p.tokens, _filled(file.labels(p, layer))) for p, _ in file.stream() if p.tokens]
    except AuxtagError as error:
        raise AuxtagError(f"the output would not read back ({error}); {remedy}") from None
    wanted = [(sentence.tokens, _filled(sentence.labels)) for sentence in sentences]
    for number, (ours, theirs) in enumerate(zip_longest(wanted, found), 1):
        if ours != theirs:
            raise AuxtagError(
                f"{source.name}: sentence {number}, {' '.join((ours or theirs)[0])[:60]!r}, would "
                f"not read back as it is; {remedy}"
            )


def _filled(labels: Sequence[str | None]) -> list[str]:
    return [unicodedata.normalize("NFC", label or "_") for label in labels]
