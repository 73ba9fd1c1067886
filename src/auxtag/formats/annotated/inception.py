"""Which files of a folder are WebAnno's documents, also in a project that INCEpTION exported.

Such a project has `annotation/DOCUMENT/USER.tsv`, and `curation/DOCUMENT/CURATION_USER.tsv`.
"""

from pathlib import Path

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import files_in, id_of

HEADER = "#FORMAT=WebAnno TSV 3"
_STAGES = ("annotation", "curation")


def documents_in(folder: Path) -> list[Path]:
    """Find one file for each document: the curated one, or else that of its only annotator."""
    versions: dict[Path, list[Path]] = {}
    for file in filter(_has_header, files_in(folder, ".tsv") if folder.is_dir() else ()):
        stage = file.absolute().parent.parent
        if stage.name not in _STAGES:
            versions[file] = [file]
        elif file.stem != "INITIAL_CAS":  # The document before anybody worked on it.
            versions.setdefault(stage.parent / file.parent.name, []).append(file)
    return [_final(files) for files in versions.values()]


def document_id(file: Path, source: Path) -> str:
    """Name a file's document. In a project, its folder has that name and the file a user's."""
    folder = file.absolute().parent
    return Path(folder.name).stem if folder.parent.name in _STAGES else id_of(file, source)


def _final(files: list[Path]) -> Path:
    """Choose the curated version of a document, or else its only one."""
    curated = [file for file in files if file.absolute().parent.parent.name == "curation"]
    first, *others = curated or files
    if others:
        raise AuxtagError(
            f"{first.parent}: has the work of several annotators ({first.name}, {others[0].name}); "
            "curate the document, or keep one of the files"
        )
    return first


def _has_header(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return HEADER.encode() in stream.read(100)
    except OSError as error:
        raise AuxtagError(f"{file}: {error.strerror}; make it readable, or move it") from None
