"""A wheel that holds an ONNX folder, and its own copy of the code that tags with one."""

import json
import keyword
import re
import sys
import tempfile
import zipfile
from datetime import UTC, datetime
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version
from wheel.wheelfile import WheelFile

from auxtag.exceptions import AuxtagError
from auxtag.exports.onnx_folder import Files
from auxtag.outputs import claim_file, write_file
from auxtag.records import naming
from auxtag.runtime.exported import DESCRIPTION

GENERATOR = "Generator: auxtag"
_NUMBERED = f"{GENERATOR} --version"
"""The stamp of a wheel whose version the user gave."""

_RUNTIME = Path(__file__).parent.parent / "runtime"
_NEEDED = "numpy", "onnxruntime", "packaging", "flatbuffers", "protobuf", "google", "spacy", "pip"
_TAKEN = {"auxtag", "regex", "tokenizers", "huggingface_hub", *_NEEDED, *sys.stdlib_module_names}
_OPENING = '''"""A sequence tagger: `load().tag(["Ana", "sang"])` gives each token's label."""

from pathlib import Path

from ._runtime.errors import AuxtagError
from ._runtime.exported import Exported
from ._runtime.tokeniser import Tokeniser

__all__ = ["AuxtagError", "load"]


def load(*, tokeniser: Tokeniser | None = None, outside_bias: float | None = None) -> Exported:
    """Open the tagger, which has `tag`, `tag_many`, `tag_texts` and `with_bias`."""
    return Exported(Path(__file__).parent / "model", tokeniser, outside_bias)
'''
_METADATA = """Metadata-Version: 2.1
Name: {name}
Version: {version}
Summary: A sequence tagger, exported by auxtag.
Requires-Python: >=3.11
Requires-Dist: numpy>=2.0,<3
Requires-Dist: onnxruntime>=1.20,<2
{more}Provides-Extra: text
Requires-Dist: spacy>=3.8,<4; extra == "text"
Description-Content-Type: text/markdown

"""


def default_name(task: str) -> str:
    """Make the name that a task's wheel is imported as, unless the user gives one."""
    return "_".join([*re.findall("[a-z][a-z0-9]*", task.lower()), "tagger"])


def check_name(name: str) -> None:
    """Refuse a name that cannot be imported, or that Python or a dependency has taken."""
    if not re.fullmatch("[A-Za-z]([A-Za-z0-9_]*[A-Za-z0-9])?", name):
        raise AuxtagError(f"--name {name!r} cannot be imported; give one like {default_name(name)}")
    if keyword.iskeyword(name) or name.lower() in _TAKEN:
        raise AuxtagError(f"--name {name} is taken in Python; give one like {default_name(name)}")


def version_for(given: str | None) -> str:
    """Normalise a version. By default it is the time in UTC, since pip skips one that it has."""
    text = datetime.now(UTC).strftime("%Y.%m%d.%H%M%S.%f") if given is None else str(given)
    try:
        return str(Version(text))
    except InvalidVersion:
        raise AuxtagError(f"--version {text!r} is none that pip takes; give one like 2.1") from None


def write_wheel(
    folder: Path, name: str, version: str, model: Files, card: str, *, is_numbered: bool
) -> Path:
    """Write a wheel, and delete the earlier ones of its name unless the user numbered them.

    Args:
        folder: The folder for the wheel.
        name: What it is imported as.
        version: Its version, in normal form.
        model: The files of its ONNX folder.
        card: Its description, in Markdown.
        is_numbered: Whether the user gave the version, so that later exports leave this wheel.

    Returns:
        The wheel's path.
    """
    path = folder / _file_name(name, version)
    refusal = "was not exported by auxtag; give another --name or --out"
    earlier = set(folder.glob(f"{_project(name)}-*.whl")) - {path}
    for file in (path, *earlier):
        claim_file(file, is_own=lambda wheel: GENERATOR in _stamp(wheel), refusal=refusal)
    content = _packed(name, version, model, card, _NUMBERED if is_numbered else GENERATOR)
    # Its name has no version, so that the next export clears away what a killed one has left.
    draft = folder / f".{_project(name)}.draft"
    with naming(path):
        write_file(draft, content)
        draft.replace(path)
    for file in earlier:
        if _NUMBERED not in _stamp(file):
            file.unlink(missing_ok=True)
    return path


def _project(name: str) -> str:
    return re.sub("_+", "_", name.lower())


def _file_name(name: str, version: str) -> str:
    return f"{_project(name)}-{version}-py3-none-any.whl"


class _UndatedWheel(WheelFile):  # type: ignore[misc]
    """Gives every file one date, also the RECORD that it writes as it closes."""

    def writestr(self, name: Any, data: Any, *_: Any, **__: Any) -> None:
        entry = zipfile.ZipInfo(name)
        entry.external_attr = 0o100644 << 16
        super().writestr(entry, data, zipfile.ZIP_DEFLATED)


def _packed(name: str, version: str, model: Files, card: str, generator: str) -> bytes:
    """Pack an ONNX folder's files as the package `name`. The same input gives the same bytes."""
    files = {f"{name}/__init__.py": _OPENING.encode(), f"{name}/py.typed": b""}
    for module in sorted(_RUNTIME.rglob("*.py")):
        files[f"{name}/_runtime/{module.relative_to(_RUNTIME).as_posix()}"] = module.read_bytes()
    files |= {f"{name}/model/{path}": content for path, content in model.items()}
    licence = distribution("auxtag").read_text("licenses/LICENSE") or ""
    files[f"{name}/_runtime/LICENSE"] = licence.encode()
    about = f"{_project(name)}-{version}.dist-info"
    has_tokenizer = any(path.endswith(".tokenizer.json") for path in model)
    more = "Requires-Dist: tokenizers>=0.20,<1\n" if has_tokenizer else ""
    if json.loads(model[DESCRIPTION])["task"]["rules"]:
        more += "Requires-Dist: regex>=2024.4\n"
    metadata = _METADATA.format(name=name, version=version, more=more)
    files[f"{about}/METADATA"] = (metadata + card).encode()
    files[f"{about}/WHEEL"] = (
        f"Wheel-Version: 1.0\n{generator}\nRoot-Is-Purelib: true\nTag: py3-none-any\n".encode()
    )
    with tempfile.TemporaryDirectory() as scratch:
        packed = Path(scratch, _file_name(name, version))
        with _UndatedWheel(packed, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        return packed.read_bytes()


def _stamp(path: Path) -> str:
    """Read the part of a wheel that says what wrote it. Another file has none."""
    if not zipfile.is_zipfile(path):
        return ""
    with zipfile.ZipFile(path) as archive:
        stamps = (archive.read(name) for name in archive.namelist() if name.endswith("/WHEEL"))
        return b"".join(stamps).decode(errors="replace")
