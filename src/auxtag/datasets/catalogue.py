"""The corpora that can be fetched: where each lies, and on what terms."""

import tomllib
from dataclasses import dataclass
from importlib import resources
from typing import NamedTuple

from auxtag.exceptions import AuxtagError

PAPER_TASKS = ("frames", "mpqa", "ner", "semtraits", "supersenses", "chunk", "deprels", "pos")


class RemoteFile(NamedTuple):
    """One file of a corpus, with its checksum."""

    name: str
    """Its name in the corpus's folder."""
    path: str
    """Its path in the repository."""
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """Files in a GitHub repository, at one commit or tag."""

    name: str
    """The name of the corpus, and of its folder."""
    about: str
    terms: str
    restricted: bool
    """Whether use is for research or non-commercial ends only, or no licence is stated."""
    credit: str
    repository: str
    ref: str
    files: tuple[RemoteFile, ...]
    aliases: tuple[str, ...] = ()
    note: str | None = None


def catalogue() -> list[Dataset]:
    """List every corpus that can be fetched."""
    tables = tomllib.loads((resources.files("auxtag.datasets") / "corpora.toml").read_text("utf-8"))
    for table in tables.values():
        table["files"] = tuple(RemoteFile(**file) for file in table["files"])
        table["aliases"] = tuple(table.get("aliases", ()))
    return [Dataset(name=name, **table) for name, table in tables.items()]


def find_datasets(name: str) -> list[Dataset]:
    """Find the corpus of that name, or the paper's eight tasks for `paper`."""
    datasets = catalogue()
    wanted = name.lower().rstrip("/").replace("ud:", "ud/")
    names = set(PAPER_TASKS) if wanted == "paper" else {wanted}
    found = [dataset for dataset in datasets if names & {dataset.name, *dataset.aliases}]
    if found:
        return found
    if wanted.startswith("ud"):
        pinned = ", ".join(dataset.name for dataset in datasets if dataset.name.startswith("ud"))
        raise AuxtagError(
            f"no checksums are known for the treebank {name!r}; give {pinned}, or download it "
            "from universaldependencies.org, whose folders auxtag reads as they are"
        )
    offered = ", ".join(dataset.name for dataset in datasets)
    raise AuxtagError(f"no corpus is called {name!r}; give paper, {offered}")
