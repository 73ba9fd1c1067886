"""Labelled sentences as the content of a file, in a format of tokens."""

import io
import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from auxtag.data.corpus import Sentence
from auxtag.exceptions import AuxtagError, needing_whole_characters
from auxtag.formats.annotated import TOOLS
from auxtag.formats.annotated.offsets.records import Records
from auxtag.formats.plumbing.packed import PACKED
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.registry import FORMATS, open_file
from auxtag.formats.source import Source
from auxtag.runtime.schemes import spans

logger = logging.getLogger(__name__)

Layers = dict[str, Sequence[Sentence]]
"""The same sentences under each of their layers of labels, by name; the last is the task."""


def suffixes() -> dict[str, str]:
    """Give the suffix of each format that can be written, by the format's name."""
    written = (name for name in FORMATS if name in TOOLS or not issubclass(FORMATS[name], Records))
    return {name: FORMATS[name].suffix for name in written if FORMATS[name].suffix}


def format_to_write(to: str | None, out: str | Path | None) -> str:
    """Choose the format that `to` names, or that the suffix of `out` names, or else columns."""
    suffix = Path(out or "").suffix.lower()
    known = suffixes()
    implied = {suffix: name for name, suffix in reversed(known.items())}
    implied |= {".json": "jsonl", ".tsv": "columns"}  # A tool's format is asked for by name.
    if suffix in {*PACKED, ".csv", ".xml"} - implied.keys():
        raise AuxtagError(f"{out}: auxtag writes no {suffix}; use {', '.join(sorted(implied))}")
    if to and to not in known:
        raise AuxtagError(f"no format is called {to!r}; give {', '.join(known)}")
    return to or implied.get(suffix, "columns")


@needing_whole_characters()
def write_files(
    layers: Layers,
    to: str,
    *,
    name: str,
    column: str | None = None,
    originals: Sequence[Passage] = (),
) -> dict[str, bytes]:
    """Write sentences in a format of tokens, and check that they read back the same.

    Args:
        layers: The sentences under each of their layers.
        to: A key of `FORMATS`.
        name: What messages call them.
        column: The name that the task's layer gets, if not its own.
        originals: The same sentences in their file, for its text and offsets.

    Returns:
        Each file's content by its suffix.
    """
    format_ = FORMATS[to]
    *others, task = layers
    titles = [*others, format_.title(task, column)]
    if titles[-1] in ("tokens", "document", "doc_id", *others):
        raise AuxtagError(
            f"the output has another column called {titles[-1]!r}; give --column a name"
        )
    titled = dict(zip(titles, layers.values(), strict=True))
    text = "".join(format_.write(as_passages(titled, originals, ids=format_.holds_ids), name))
    source = Source(f"output{format_.suffix}", content=io.StringIO(text, newline=""))
    source.name = f"{name} as {to}"
    _check_reading(source, layers[task], titles[-1] if format_.slots else None)
    return {format_.suffix: text.encode()}


def as_passages(layers: Layers, originals: Sequence[Passage], *, ids: bool) -> list[Passage]:
    """Give each sentence's passage with these layers.

    With `ids`, documents that have IDs are marked even where they group no sentences.
    """
    *_, sentences = layers.values()
    has_ids = ids and any(passage.id is not None for passage in originals)
    passages = []
    for index, sentence in enumerate(sentences):
        labels = {title: versions[index].labels for title, versions in layers.items()}
        passage = originals[index] if originals else Passage(sentence.tokens)
        number = passage.document if has_ids else sentence.document
        passages.append(replace(passage, layers=labels, document=number))
    return passages


def warn_of_lost_spans(sentences: Sequence[Sentence], name: str, to: str) -> None:
    """Count the spans of the sentences' documents that one label a token cannot show."""
    wanted = sum(len(sentence.origin.spans) for sentence in sentences if sentence.origin)
    shown = sum(len(spans(sentence.labels)) for sentence in sentences if sentence.origin)
    if wanted > shown:
        logger.warning(
            "%s: %d of the %d spans lie inside or across others, and are left out, since %s has "
            "one label a token; --to prodigy keeps them",
            *(name, wanted - shown, wanted, to),
        )


def _check_reading(source: Source, sentences: Sequence[Sentence], column: str | None) -> None:
    """Refuse output that reads back otherwise, as it does with a tab in a token.

    No format holds everything, so the reader has the last word.
    """
    remedy = "look for a token or label that the format reserves, or write JSON Lines"
    try:
        file = open_file(source)
        layer = file.layer(column or str(len(file.fields)))
        found = [(p.tokens, _filled(file.labels(p, layer))) for p in file.stream() if p.tokens]
    except AuxtagError as error:
        raise AuxtagError(f"the output would not read back ({error}); {remedy}") from None
    wanted = [(sentence.tokens, _filled(sentence.labels)) for sentence in sentences]
    for number, (ours, theirs) in enumerate(zip_longest(wanted, found), 1):
        if ours != theirs:
            tokens, _ = ours or theirs
            raise AuxtagError(
                f"{source.name}: sentence {number}, {' '.join(tokens)[:60]!r}, would "
                f"not read back as it is; {remedy}"
            )


def _filled(labels: Sequence[str | None]) -> list[str]:
    return [unicodedata.normalize("NFC", label or "_") for label in labels]
