"""Putting an export into its folder, in place of an earlier one and of nothing else."""

import os.path
from collections.abc import Iterable
from pathlib import Path

from auxtag.exceptions import AuxtagError
from auxtag.exports.onnx_folder import Files
from auxtag.migrations import open_record
from auxtag.outputs import FolderKind
from auxtag.records import write_record
from auxtag.switching import files_in, finish_switch, remove_unused, replace_files

MANIFEST = "export.json"
_KIND = "export"
_VERSION = 1


def write_folder(files: Files, folder: Path) -> None:
    """Write an export's files all at once, and remove those that an earlier export listed."""
    manifest = folder / MANIFEST
    earlier: set[str] = set()

    def list_as_own(names: Iterable[str]) -> None:
        write_record(manifest, {"files": sorted(names)}, kind=_KIND, version=_VERSION)

    with FolderKind(name=_KIND, marker=MANIFEST, version=_VERSION).claimed(folder):
        finish_switch(folder)
        if manifest.exists():
            listed = set(open_record(manifest, kind=_KIND, version=_VERSION)["files"])
            earlier = listed & files_in(folder).keys()
        for name in sorted(files.keys() - earlier):
            if os.path.lexists(folder / name):
                raise AuxtagError(f"{folder / name}: is no part of an export; move it away")
        list_as_own({*earlier, *files})  # so that an export that is cut off can be run again
        replace_files(folder, files)
        remove_unused(folder / name for name in earlier - files.keys())
        list_as_own({*earlier, *files} & files_in(folder).keys())
