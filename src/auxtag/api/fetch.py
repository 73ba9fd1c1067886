"""The `fetch` verb."""

import hashlib
import io
import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import pooch

from auxtag.datasets.catalogue import Dataset, RemoteFile, find_datasets
from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import user_path
from auxtag.records import write_atomically

logger = logging.getLogger(__name__)

GITHUB = "https://raw.githubusercontent.com"


def fetch(
    name: str,
    *,
    out: str | Path | None = None,
    accept_terms: bool | Callable[[str], bool] = False,
    mirror: str | None = None,
) -> Path:
    """Download a corpus into a folder of its own, and check its files.

    Args:
        name: A corpus, such as `ud/eu`, or `paper` for the paper's eight tasks.
        out: The folder that holds the corpora's folders, by default `AUXTAG_DATA`.
        accept_terms: Whether the terms of a corpus whose use is restricted are accepted. It may
            also be a function that is given the corpus's name, and answers.
        mirror: A server that is asked for `MIRROR/repository/ref/path`, in place of GitHub.

    Returns:
        The corpus's folder, or `out` for `paper`.
    """

    def accept(names: Sequence[str]) -> bool:
        return all(map(accept_terms, names)) if callable(accept_terms) else accept_terms

    return fetch_all([name], out=out, accept=accept, mirror=mirror)[0]


def fetch_all(
    names: Sequence[str],
    *,
    out: str | Path | None,
    accept: Callable[[Sequence[str]], bool],
    mirror: str | None,
) -> list[Path]:
    """Fetch several corpora with one question. Nothing is downloaded before all is in order.

    Args:
        names: Names that `fetch` takes.
        out: The folder that holds the corpora's folders, or `None` for `AUXTAG_DATA`.
        accept: Is given the names of the restricted corpora, and tells whether to go on.
        mirror: The server to ask, or `None` for GitHub.

    Returns:
        The folder for each name.
    """
    named = [find_datasets(name) for name in names]
    given = out or os.environ.get("AUXTAG_DATA")
    if not given:
        raise AuxtagError("there is no folder to fetch into; set AUXTAG_DATA, or give --out")
    root = user_path(given)
    base = (mirror or GITHUB).rstrip("/")
    if not base.startswith(("http://", "https://")):
        raise AuxtagError(f"expected a mirror that starts with http:// or https://; got {base!r}")

    missing = {d: _missing(d, root / d.name) for datasets in named for d in datasets}
    for dataset in missing:
        _show(dataset)
    restricted = {d.name: d.terms for d, files in missing.items() if files and d.restricted}
    if restricted and not accept(list(restricted)):
        raise AuxtagError(
            f"{', '.join(restricted)}: nothing was fetched, as the terms were not accepted: "
            f"{' '.join(dict.fromkeys(restricted.values()))} To accept them, give --accept-terms"
        )
    for dataset, files in missing.items():
        folder = root / dataset.name
        # All are checked before any is written, since a folder short of a split looks whole.
        contents = {file.name: _download(base, dataset, file) for file in files}
        for file_name, content in contents.items():
            write_atomically(folder / file_name, content)
        logger.info("%s: %s", folder, f"fetched {', '.join(contents)}" if files else "is complete")
    return [root / datasets[0].name if len(datasets) == 1 else root for datasets in named]


def _missing(dataset: Dataset, folder: Path) -> list[RemoteFile]:
    """Find the files that have yet to be fetched, and refuse any that has been altered."""
    for parent in (folder, *folder.parents):
        if parent.is_file():
            raise AuxtagError(f"{parent}: is a file; move it away, or give another --out")
    missing = []
    for file in dataset.files:
        path = folder / file.name
        if not os.path.lexists(path):
            missing.append(file)
        elif not path.is_file() or pooch.file_hash(str(path)) != file.sha256:
            raise AuxtagError(
                f"{path}: differs from the published file, and is left as it is; move it away, "
                "or give another --out"
            )
    return missing


def _show(dataset: Dataset) -> None:
    lines = {
        dataset.name: dataset.about,
        "  From": f"github.com/{dataset.repository} at {dataset.ref}",
        "  Terms": dataset.terms,
        "  Credit": dataset.credit,
        "  Note": dataset.note,
    }
    logger.info("%s", "\n".join(f"{key}: {text}" for key, text in lines.items() if text))


def _download(base: str, dataset: Dataset, file: RemoteFile) -> bytes:
    url = f"{base}/{dataset.repository}/{dataset.ref}/{file.path}"
    logger.info("fetching %s", url)
    content = io.BytesIO()
    try:
        pooch.HTTPDownloader()(url, content, None)
    except (OSError, ValueError) as error:  # Every error of `requests` is one of these.
        raise AuxtagError(
            f"{url}: the download failed ({error}); check the connection and fetch again, "
            "or give --mirror"
        ) from None
    found = hashlib.sha256(content.getvalue()).hexdigest()
    if found != file.sha256:
        raise AuxtagError(
            f"{url}: the download has the SHA-256 {found}, not {file.sha256}, so it is cut "
            f"short or altered and nothing of {dataset.name} was written; fetch again"
        )
    return content.getvalue()
