"""Writing files so that a crash leaves the old content or the new, and never a part."""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from auxtag.exceptions import AuxtagError

DRAFT = re.compile(r"\.auxtag-[0-9a-f]{16}-\w{8}\.tmp")
"""The name of what a process leaves behind if it is killed in mid-write."""


def write_atomically(path: Path, content: bytes) -> None:
    """Write a draft beside `path` and rename it, keeping the permissions of what it replaces."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{draft_prefix(path)}{secrets.token_hex(4)}.tmp")
    with naming(path):
        try:
            with draft.open("xb") as file:
                if path.is_file() and not path.is_symlink():
                    with suppress(OSError):  # Not every file system has permissions.
                        shutil.copymode(path, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def draft_prefix(path: Path) -> str:
    """Give the start of the names of this file's drafts. Eight characters and `.tmp` follow."""
    return f".auxtag-{fingerprint(path.name)}-"


@contextmanager
def naming(place: Path | str) -> Iterator[None]:
    """Make an error of the system during a write name `place`.

    The error for a full disk names no file, and others name a draft.
    """
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(place)) from None


def write_record(path: Path, record: Mapping[str, Any], *, kind: str, version: int) -> None:
    """Write JSON that says which format it is in, with a checksum of its values.

    Args:
        path: The file to write.
        record: The JSON values.
        kind: What the record is of, such as `model`.
        version: Today's format of that kind.
    """
    stamped = {"format": f"auxtag {kind}", "format_version": version, **record}
    stamped["checksum"] = fingerprint(stamped)
    write_atomically(path, json.dumps(stamped, indent=1, allow_nan=False).encode())


def parse_record(path: Path, *, kind: str, version: int, remedy: str) -> dict[str, Any]:
    """Read what `write_record` wrote, unless it is of another kind, newer, or was altered.

    Args:
        path: The file to read.
        kind: What it should be, such as `model`.
        version: The latest format that is accepted. An earlier one is not upgraded here.
        remedy: What the user can do if it is damaged.
    """
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        is_ours = record["format"] == f"auxtag {kind}"
        is_newer = record["format_version"] > version
    except (ValueError, KeyError, TypeError, RecursionError):
        is_ours = False
    if not is_ours:
        raise AuxtagError(f"{path}: is damaged, or is not an auxtag {kind}; {remedy}")
    if is_newer:
        raise AuxtagError(
            f"{path}: has format version {record['format_version']}, and this auxtag reads up to "
            f"{version}; upgrade auxtag"
        )
    values = {key: value for key, value in record.items() if key != "checksum"}
    if "checksum" in record and record["checksum"] != fingerprint(values):
        raise AuxtagError(f"{path}: was altered after auxtag wrote it; {remedy}")
    return record


def fingerprint(values: object) -> str:
    """Compute a short hash of JSON values. Stored checksums and run keys depend on it."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]
