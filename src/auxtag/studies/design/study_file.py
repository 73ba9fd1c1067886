"""Study files: a study's options in TOML."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import under, user_path
from auxtag.settings import declared
from auxtag.studies.design.options import Options
from auxtag.training.options import listed
from auxtag.training.recipe import Recipe
from auxtag.training.tasks.auxiliary import as_auxes

FORMAT_VERSION = 1
_HINTS = {
    "\u201c": "replace curly quotation marks with straight ones",
    "\u00a0": "replace no-break spaces with ordinary ones",
    "\\": "write paths with / or in single quotes",
}


def options_for(source: object, keywords: Mapping[str, Any]) -> tuple[Options, str | None]:
    """Make a study's options from its source and keywords.

    Args:
        source: The main task, or the path of a study file.
        keywords: Further options, which override the file's. One that is `None` is left out.

    Returns:
        The options, and the text of the study file if there is one.
    """
    given = {key: value for key, value in keywords.items() if value is not None}
    text: str | None
    if isinstance(source, str | Path) and str(source).lower().endswith(".toml"):
        options, text = _read(user_path(source), given)
    else:
        options = Options.of({"source": source} | given)
        text = None
    options.warn_if_idle(options.vary)
    return options, text


def _read(path: Path, overrides: Mapping[str, Any]) -> tuple[Options, str]:
    """Read a study file's options with these overrides, and its text."""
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
    """Parse a study file into keywords, with its paths resolved."""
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
    primary = given.get("primary")
    if isinstance(primary, str) and primary in listed(given.get("aux")):
        given["primary"] = as_auxes(primary, base=base)
    for key, option in declared(Options, Recipe).items():
        for table in (given, given.get("vary")):
            if option.path and isinstance(table, dict) and key in table:
                several = option.repeated or table is not given
                values = listed(table[key]) if several else [table[key]]
                found = [_resolved(_text(value, key), base, option.path) for value in values]
                table[key] = found if several else found[0]
    return given


def _resolved(text: str, base: Path, path: str) -> object:
    """Resolve a value against the data folder `base`, by the rule `path` of its `Option`."""
    if path == "in tasks":
        return as_auxes(text, base=base)
    return under(base, text) if path == "always" or os.path.exists(base / text) else text


def _with_underscores(table: dict[str, Any]) -> dict[str, Any]:
    """Replace `-` by `_` in all keys, which may be spelt as their flags are."""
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


def _path(value: object, key: str) -> Path:
    """Make a path, with `~` and environment variables filled in."""
    text = _text(value, key)
    for name in Template(text).get_identifiers():
        if not os.environ.get(name):
            raise AuxtagError(f"{key}: the environment variable {name} is not set")
    return user_path(Template(text).safe_substitute(os.environ))
