"""Corpora in their publishers' own formats, told apart by content and dealt into splits."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from auxtag.data.corpus import SPLITS, Sentence
from auxtag.datasets.framenet import HEADS_FILE, Heads, framenet_sentences, read_heads
from auxtag.datasets.markup import read_xml, xml_files
from auxtag.datasets.mpqa import is_mpqa, read_mpqa
from auxtag.datasets.semcor import semcor_sentences
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.general.xml_files import Xml
from auxtag.formats.corpora import as_sentences
from auxtag.formats.paths import split_files
from auxtag.formats.plumbing.lines import BOM
from auxtag.formats.source import Source

logger = logging.getLogger(__name__)

Documents = Mapping[str, Sequence[Sentence]]


def is_native(source: Source) -> bool:
    """Tell whether this is MPQA or XML. A folder's own train, dev and test files come first."""
    path = Path(source.path)
    if source.path == "-":
        return False
    if is_mpqa(path):
        return True
    files = xml_files(path)
    try:
        named = [Path(file.path) for file in split_files(source, SPLITS).values()]
    except AuxtagError:
        return bool(files)
    if files and Xml.claims(source.at(named[0])):
        return False
    return all(file in files or (files and file.is_dir()) for file in named)


def read_native(
    source: Source, *, splits: Path | None, heads: Path | None, documents: bool
) -> dict[str, tuple[Sentence, ...]]:
    """Read the sentences of each split of MPQA, FrameNet or SemCor.

    Args:
        source: The corpus's file or folder.
        splits: A file that gives each document's split. Without one, all are `train`.
        heads: FrameNet's table of heads, if it is not beside the corpus.
        documents: Whether each sentence gets the number of its document.
    """
    path = Path(source.path)
    read = read_mpqa(source) if is_mpqa(path) else _read_xml(path, heads)
    split_of = _read_splits(splits, read) if splits else dict.fromkeys(read, "train")
    parts = {}
    for split in SPLITS:
        names = [name for name in split_of if split_of[name] == split and read[name]]
        if names:
            parts[split] = as_sentences(
                replace(sentence, document=number) if documents else sentence
                for number, name in enumerate(names)
                for sentence in read[name]
            )
    if not parts:
        raise AuxtagError(f"{path}: has no sentences; give a corpus's annotated documents")
    return parts


def _read_xml(path: Path, heads_file: Path | None) -> Documents:
    """Read FrameNet's or SemCor's documents, by the names of their files."""
    documents: dict[str, Sequence[Sentence]] = {}
    heads, first = None, None
    for file in xml_files(path):
        kind, root = read_xml(file)
        first = first or kind
        if kind != first or kind not in ("fullTextAnnotation", "contextfile"):
            raise AuxtagError(
                f"{file}: holds <{kind}>; give FrameNet's full-text files or SemCor's, "
                "in a folder with no other XML"
            )
        if file.name in documents:
            raise AuxtagError(f"{file}: another document has the same name; keep one of them")
        if kind == "contextfile":
            documents[file.name] = semcor_sentences(root, file)
        else:
            heads = _heads(path, heads_file) if heads is None else heads
            documents[file.name] = framenet_sentences(root, file, heads)
    return documents


def _heads(source: Path, given: Path | None) -> Heads:
    """Read the table of heads that is given, or else the one beside the corpus."""
    beside = (source if source.is_dir() else source.parent) / HEADS_FILE
    if given or beside.is_file():
        return read_heads(given or beside)
    logger.warning(
        "%s: with no table of heads, each multiword target labels its second word; "
        "give --heads %s, which auxtag fetch framenet-sample downloads",
        *(source, HEADS_FILE),
    )
    return {}


def _read_splits(path: Path, documents: Documents) -> dict[str, str]:
    """Read rows of a document and its split, or documents under headings such as `train:`."""
    split_of: dict[str, str] = {}
    heading = ""
    for number, line in enumerate(Source(path).lines(), 1):
        cells = line.removeprefix(BOM).split()
        if not cells or [cell.lower() for cell in cells[:2]] == ["document", "split"]:
            continue
        if len(cells) == 1 and cells[0].endswith(":"):
            heading = cells[0][:-1]
            continue
        name = cells[0]
        split = (cells[1] if len(cells) > 1 else heading).lower()
        if split not in SPLITS or split_of.setdefault(name, split) != split:
            raise AuxtagError(
                f"{path}, line {number}: expected one split for {name!r}; follow each document "
                "once with a tab and train, dev or test"
            )
    unlisted = [name for name in documents if name not in split_of]
    if unlisted:
        raise AuxtagError(
            f"{path}: gives no split for {unlisted[0]!r} ({len(unlisted)} documents in all); "
            "list every document, or remove it from the corpus"
        )
    absent = [name for name in split_of if name not in documents]
    if absent:
        logger.warning(
            "%s: the corpus lacks %d documents, such as %s", path, len(absent), absent[0]
        )
    return {name: split for name, split in split_of.items() if name in documents}
