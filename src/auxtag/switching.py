"""Replacing several files of a folder at once, so that a kill leaves all old ones or all new ones.

The new files are staged in a hidden folder. Each name then becomes a symbolic link that leads
through `current` to a copy of its old file, and one rename turns `current` to the new files. These
are then moved over the links. The folder itself and its other files are never touched.
"""

import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from auxtag.outputs import holds
from auxtag.records import naming, write_atomically

SWITCH = ".auxtag-switch"


def replace_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files by their relative paths. One that is already right is left alone."""
    finish_switch(folder)
    draft = folder / SWITCH / "draft"
    try:
        for name, content in files.items():
            path = folder / name
            if not (path.is_file() and holds(path, content)):
                with naming(path):
                    write_atomically(draft / name, content)
        if draft.exists():
            draft.rename(folder / SWITCH / "new")
    finally:
        finish_switch(folder)


def finish_switch(folder: Path) -> None:
    """Put the staged files in place if all of them were written, and clear away the rest."""
    staged = files_in(folder / SWITCH / "new")
    for name in staged:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    if staged:
        with suppress(OSError):  # Where there are no links, the files change one by one.
            _turn(folder.resolve(), staged)
    for name, file in staged.items():
        with naming(folder / name):
            file.replace(folder / name)
    shutil.rmtree(folder / SWITCH, ignore_errors=True)


def remove_unused(files: Iterable[Path]) -> None:
    """Delete files, except those that Windows holds on to because they are mapped into memory."""
    for file in files:
        with suppress(PermissionError):
            file.unlink(missing_ok=True)


def files_in(folder: Path) -> dict[str, Path]:
    """List all files by their relative paths."""
    return {f.relative_to(folder).as_posix(): f for f in sorted(folder.rglob("*")) if f.is_file()}


def _turn(folder: Path, names: Iterable[str]) -> None:
    """Make every name lead to its staged file, in one step. A kill may have left this half done."""
    work = folder / SWITCH
    current = work / "current"
    old = work / "old"

    def link(path: Path, target: Path) -> None:
        (work / "link").unlink(missing_ok=True)
        (work / "link").symlink_to(os.path.relpath(target, path.parent))
        (work / "link").replace(path)

    if current.resolve() == work / "new":
        return
    link(current, old)
    for name in names:
        path = folder / name
        if path.is_file() and path.resolve() != old / name:
            (old / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, old / name)
        link(path, current / name)
    link(current, work / "new")
