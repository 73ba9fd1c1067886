"""The `convert` verb."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from auxtag.data.corpus import SPLITS, Corpus, Sentence
from auxtag.data.document import Document
from auxtag.data.labels import count_labels, find_outside
from auxtag.data.odd_labels import checked
from auxtag.data.respelling import SCHEMES, respelt
from auxtag.data.views import documents_of, have_documents
from auxtag.datasets.native import is_native, read_native
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.held import open_records
from auxtag.formats.annotated.offsets.base import Writing
from auxtag.formats.annotated.saving import labelled_documents, write_documents
from auxtag.formats.corpora import InMemory, SourceLike, name_of, read_text
from auxtag.formats.layers import Layer, corpus_of, read_layers
from auxtag.formats.paths import check_exists, user_path
from auxtag.formats.plumbing.passage import Passage, passages_of
from auxtag.formats.registry import with_offsets
from auxtag.formats.source import Source, as_source
from auxtag.formats.writing import (
    Layers,
    as_passages,
    format_to_write,
    suffixes,
    warn_of_lost_spans,
    write_files,
)
from auxtag.outputs import claim_file, holds, standard_output, write_many

logger = logging.getLogger(__name__)

_TASK = "tags"
"""The name of a task whose layer has none."""


class _Split(NamedTuple):
    layers: Layers
    passages: Sequence[Passage] = ()
    """Its sentences as they stand in their file."""
    documents: Sequence[Document] = ()
    """Its documents, if its task is the spans of texts."""

    @property
    def task(self) -> Sequence[Sentence]:
        return list(self.layers.values())[-1]


def convert(
    source: SourceLike,
    out: str | Path | None = None,
    *,
    to: str | None = None,
    scheme: str | None = None,
    column: str | None = None,
    all_columns: bool = False,
    names: Sequence[str] = (),
    splits: str | Path | None = None,
    heads: str | Path | None = None,
    mark_documents: bool = False,
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> Corpus:
    """Read a source or a native corpus, return it, and write it to `out` if that is given.

    Args:
        source: A file, a folder of splits, data in memory, or FrameNet, MPQA or SemCor.
        out: A file, `-` for standard output, or a folder if there are several splits.
        to: The format to write. By default it is what the suffix of `out` says, or else `columns`.
        scheme: The tag scheme to write spans in, such as `BIOES`. By default they keep theirs.
        column: The CoNLL-U column or JSON list that gets the labels in the output.
        all_columns: Whether the source's other columns of labels are kept too.
        names: What the integer labels of JSON Lines stand for, from 0.
        splits: A file that gives the split of each document of a native corpus.
        heads: FrameNet's table of the head word of each multiword target.
        mark_documents: Whether to mark where each document of a native corpus starts.
        encoding: The encoding of the files that are read.
        overwrite: Whether files that hold something else may be replaced.
    """
    to = format_to_write(to, out)
    if scheme is not None and scheme.upper() not in SCHEMES:
        raise AuxtagError(f"no tag scheme is called {scheme!r}; give {', '.join(SCHEMES)}")
    if isinstance(names, str) or not all(names):
        raise AuxtagError(f"expected a list of label names, none of them empty; got {names!r}")

    source = as_source(source, encoding)
    if isinstance(source, Source):
        check_exists(source)
    name = name_of(source)
    if isinstance(source, Source) and is_native(source):
        if source.column or names:
            raise AuxtagError(f"{source.name}: has one task; leave out :COLUMN and --names")
        read = read_native(
            source,
            splits=Path(splits) if splits else None,
            heads=Path(heads) if heads else None,
            documents=mark_documents,
        )
        parts = {split: _Split({_TASK: read[split]}) for split in read}
    elif splits or heads or mark_documents:
        raise AuxtagError(
            "--splits, --heads and --mark-documents are for FrameNet, MPQA and SemCor in their "
            "own formats; leave them out"
        )
    elif isinstance(source, Source):
        tasks = _checked(read_layers(source, names=names, needs_labels=False), name)
        parts = {split: _kept(layer, every=all_columns) for split, layer in tasks.items()}
    else:
        parts = _held(source, every=all_columns)

    if out is not None and to not in with_offsets():
        for split, part in parts.items():
            for sentences in part.layers.values():
                warn_of_lost_spans(sentences, f"{name} ({split})", to)
    if scheme is not None:
        _respell([part.layers for part in parts.values()], scheme, name)
    if out is not None:
        _write(parts, name, out, to, column, overwrite)
    corpus = Corpus.of(name, {split: part.task for split, part in parts.items()})
    texts = parts["train"].documents if "train" in parts else ()
    return replace(
        corpus,
        outside=find_outside(count_labels(corpus.sentences)),
        unreviewed=tuple(document for document in texts if not document.known),
    )


def _checked(layers: Mapping[str, Layer], name: str) -> dict[str, Layer]:
    """Check the splits' labels together, as those of any corpus are."""
    corpus = corpus_of(name, layers)
    corpus = checked(replace(corpus, outside=find_outside(count_labels(corpus.sentences))))
    return {
        split: replace(layer, sentences=getattr(corpus, split)) for split, layer in layers.items()
    }


def _kept(layer: Layer, *, every: bool) -> _Split:
    """Keep the task's layer and, before it if `every`, the file's other layers."""
    file, task, sentences = layer.file, layer.name, layer.sentences
    documents = layer.documents
    assert file
    title = task if file.named else _TASK
    others = [name for name in file.layers() if name != task]
    if others and not every:
        logger.info(
            "%s: writes %s and leaves out %s, which --all-columns keeps",
            *(file.name, title, ", ".join(others)),
        )
    file.warn_of_losses()
    layers: Layers = {name: file.sentences(name, like=task) for name in others if every}
    has_spans = have_documents(sentences) or not sentences
    return _Split(layers | {title: sentences}, file.passages(task), documents if has_spans else ())


def _held(source: Corpus | InMemory, *, every: bool) -> dict[str, _Split]:
    """Read the splits of a corpus or a list in memory."""
    if not isinstance(source, Corpus):
        source = list(source)
        file = open_records(source)
        if file:
            if file.is_model_labelled():
                file.take_as_predictions()
            file.take_as_training()
            layer = Layer.of(file, file.layer(None), needs_labels=False)
            return {"train": _kept(layer, every=every)}
    corpus = read_text(source)
    parts = {}
    for split in SPLITS:
        sentences = getattr(corpus, split)
        if have_documents(sentences):
            documents = [document for document, _ in documents_of(sentences)]
            if split == "train":
                documents += corpus.unreviewed
            parts[split] = _Split({_TASK: sentences}, passages_of(sentences), documents)
        elif sentences:
            parts[split] = _Split({corpus.column or _TASK: sentences})
    return parts


def _respell(parts: Iterable[Layers], scheme: str, name: str) -> None:
    """Rewrite every layer that spells spans in another scheme, in place."""
    has_spans = False
    for layers in parts:
        *_, task = layers
        for title, sentences in layers.items():
            found = respelt(sentences, scheme, name, is_task=title == task)
            if found:
                layers[title] = found
                has_spans = True
    if not has_spans:
        raise AuxtagError(
            f"{name}: the labels have no prefixes such as B-, so they have no tag scheme; "
            "leave out --scheme, or name another column, as in FILE:COLUMN"
        )


def _write(
    parts: Mapping[str, _Split],
    name: str,
    out: str | Path,
    to: str,
    column: str | None,
    overwrite: bool,
) -> None:
    """Write every split, once all of their files are known to be free."""
    own = suffixes()[to]
    path = user_path(out)
    is_folder = _is_folder(out, to, len(parts))
    is_one_text = to in with_offsets() and with_offsets()[to].is_one_text
    contents = {}
    for split, part in parts.items():
        apart = is_one_text and is_folder and _has_several(part)
        for ending, content in _files(part, f"{name} ({split})", to, column, apart=apart).items():
            if apart:
                file = path / ending if list(parts) == ["train"] else path / split / ending
            elif is_folder:
                file = path / f"{split}{ending}"
            else:
                file = path if ending == own else path.with_suffix(ending)
            contents[file] = content
    if out == "-":
        with standard_output() as stream:
            stream.writelines(content.decode() for content in contents.values())
        return
    for file, content in contents.items():
        claim_file(file, is_own=partial(holds, content=content), overwrite=overwrite)
    write_many(contents)
    if len(contents) > 2 * len(parts):
        logger.info("wrote %d files in %s", len(contents), path)
    else:
        for file in contents:
            logger.info("wrote %s", file)


def _is_folder(out: str | Path, to: str, splits: int) -> bool:
    """Tell whether `out` is to be a folder, and refuse one that cannot hold the output."""
    own = suffixes()[to]
    if out == "-":
        if splits > 1:
            raise AuxtagError(f"there are {splits} splits to write; give a folder with --out")
        if to in ("brat", "spacy"):
            raise AuxtagError(f"{to} is no single text to print; give --out, as in corpus{own}")
        return False
    path = user_path(out)
    is_folder = splits > 1 or path.is_dir() or str(out).endswith(("/", "\\"))
    is_folder |= to == "brat" and not path.suffix
    if is_folder and (path.is_file() or (path.suffix in suffixes().values() and not path.exists())):
        raise AuxtagError(f"{out}: names a file, but each split needs its own; give a folder")
    if not is_folder and to in ("brat", "spacy") and path.suffix != own:
        raise AuxtagError(f"{out}: {to} knows its files by their suffix; end the name in {own}")
    return is_folder


def _has_several(part: _Split) -> bool:
    """Tell whether a split has documents to keep apart: several, or one with an ID."""
    if part.documents:
        return len(part.documents) > 1 or part.documents[0].id is not None
    numbers = {each.document for each in part.passages or part.task}
    return len(numbers) > 1 or any(passage.id is not None for passage in part.passages)


def _files(
    part: _Split, name: str, to: str, column: str | None, *, apart: bool
) -> dict[str, bytes]:
    """Write one split's files, by their suffix or, if `apart`, by their path within a folder."""
    if to not in with_offsets():
        if not part.task:
            raise AuxtagError(
                f"{name}: has no labelled text, as every item is not annotated; export the "
                "annotated items with their spans, or write an annotation tool's format"
            )
        unreviewed = sum(not document.known for document in part.documents)
        if unreviewed:
            logger.warning("%s: %s leaves out the %d unreviewed texts", name, to, unreviewed)
        return write_files(part.layers, to, name=name, column=column, originals=part.passages)
    if len(part.layers) > 1 or column:
        raise AuxtagError(
            f"{to} is written with one layer; leave out --all-columns and --column, and name "
            "the layer as in FILE:COLUMN"
        )
    documents = part.documents
    writing = Writing()
    if not documents:
        passages = as_passages(part.layers, part.passages, ids=True)
        documents, writing = labelled_documents(part.task, passages, to, name)
    if with_offsets()[to].is_one_text and not apart and len(documents) > 1 and _has_several(part):
        logger.warning(
            "%s: a file of %s holds one text, so the %d documents are joined; give a folder as "
            "--out to keep them apart",
            *(name, to, len(documents)),
        )
    return write_documents(documents, writing, to, name=name, apart=apart)
