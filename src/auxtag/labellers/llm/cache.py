"""A server's replies on disk, a file each, so that nothing is asked twice."""

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import cache_folder
from auxtag.records import write_atomically


class Reply(BaseModel):
    """What a language model answered to one request."""

    content: str
    is_whole: bool
    """Whether the model ended it, and no limit or filter did."""


def folder() -> Path:
    """Give the folder of all replies."""
    return cache_folder("replies")


def file_for(address: str, request: object) -> Path:
    """Name the file of a request's reply. The name is a hash, which shows neither."""
    key = hashlib.sha256(json.dumps([address, request], sort_keys=True).encode()).hexdigest()
    return folder() / key[:2] / f"{key[2:]}.json"


def read(file: Path) -> Reply | None:
    """Read a reply, unless it is missing or damaged."""
    try:
        return Reply.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        return None


def write(file: Path, reply: Reply) -> None:
    """Store a reply, or say how to choose a cache folder that can be written."""
    try:
        write_atomically(file, reply.model_dump_json().encode())
    except OSError as error:
        raise AuxtagError(
            f"{folder()}: {error.strerror}; set AUXTAG_CACHE to a folder that can be written"
        ) from None
