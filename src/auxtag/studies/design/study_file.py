"""Study files: a study's options in TOML."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

from auxtag.errors import AuxtagError
from auxtag.formats.paths import under, user_path
from auxtag.studies.design.options import Options
from auxtag.training.tasks.auxiliary import as_auxes

FORMAT_VERSION = 1
_HINTS = {
    "\u201c": "replace curly quotation marks with straight ones",
    "\u00a0": "replace no-break spaces with ordinary ones",
    "\\": "write paths with / or in single quotes",
}


def options_for(source: object, keywords: Mapping[str, Any]) -> tuple[Options, str | None]:
    """For a main task or a study file, with the file's text. A keyword of `None` is left out."""
    given = {key: value for key, value in keywords.items() if value is not None}
    if isinstance(source, str | Path) and str(source).lower().endswith(".toml"):
        return _read(user_path(source), given)
    return Options.of({"source": source} | given), None


def _read(path: Path, overrides: Mapping[str, Any]) -> tuple[Options, str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        given = _options(text, path)
        Options.of(given)
    except UnicodeDecodeError:
        raise AuxtagError(f"{path}: is not UTF-8, as TOML must be; save it as UTF-8") from None
    except OSError as error:
        raise AuxtagError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if sign in text), "")
        raise AuxtagError(f"{path}: is not valid TOML: {error}{hint}") from None
    except AuxtagError as error:
        raise AuxtagError(f"{path}: {error}") from None
    varied = overrides.get("vary", {})
    vary = {key: v for key, v in given.get("vary", {}).items() if key not in overrides} | varied
    kept = {key: value for key, value in given.items() if key not in varied}
    return Options.of(kept | dict(overrides) | {"vary": vary}), text


def _options(text: str, path: Path) -> dict[str, Any]:
    given = _with_underscores(tomllib.loads(text))
    version = given.pop("format_version", FORMAT_VERSION)
    if version not in range(1, FORMAT_VERSION + 1):
        raise AuxtagError(
            f"has format version {version!r}, and this auxtag reads up to {FORMAT_VERSION}; "
            "upgrade auxtag"
        )
    if "source" not in given:
        raise AuxtagError('names no main task; add a line such as source = "corpus" at the top')
    base = path.parent / _path(given.pop("data", "."), "data")
    out = path.parent / _path(given.get("out", f"runs/{path.stem}"), "out")
    given["out"] = out.resolve() if ".." in out.parts else out
    for key in given.keys() & {"source", "dev", "test"}:
        given[key] = under(base, _text(given[key], key))
    for table in (given, given.get("vary", {})):
        for key in table.keys() & {"vectors", "encoder"} if isinstance(table, dict) else ():
            found = [_if_there(base, text) for text in _texts(table, key)]
            table[key] = found if isinstance(table[key], list) else found[0]
    given["also_test"] = [under(base, text) for text in _texts(given, "also_test")]
    spelt = {text: as_auxes(text, base=base) for text in _texts(given, "aux")}
    given["aux"] = [spelt[text] for text in _texts(given, "aux")]
    given["pair_with"] = [as_auxes(text, base=base) for text in _texts(given, "pair_with")]
    if isinstance(primary := given.get("primary"), str):
        given["primary"] = spelt.get(primary, primary)
    return given


def _if_there(base: Path, name: str) -> str:
    """An encoder's name, and `none`, are no paths."""
    return under(base, name) if os.path.exists(base / name) else name


def _with_underscores(table: dict[str, Any]) -> dict[str, Any]:
    """Keys may be spelt as their flags are."""
    renamed = {
        key.replace("-", "_"): _with_underscores(value) if isinstance(value, dict) else value
        for key, value in table.items()
    }
    if len(renamed) < len(table):
        raise AuxtagError("gives one key twice, with - and with _; keep one")
    return renamed


def _text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise AuxtagError(f"{key}: expected text in quotes; got {value!r}")
    return value


def _texts(given: Mapping[str, Any], key: str) -> list[str]:
    values = given.get(key, [])
    return [_text(value, key) for value in (values if isinstance(values, list) else [values])]


def _path(value: object, key: str) -> Path:
    """With `~` and environment variables filled in."""
    text = _text(value, key)
    for name in Template(text).get_identifiers():
        if not os.environ.get(name):
            raise AuxtagError(f"{key}: the environment variable {name} is not set")
    return user_path(Template(text).safe_substitute(os.environ))
