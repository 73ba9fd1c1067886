"""A study's options as the command that asks for them, which its report shows."""

import json
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from auxtag.settings import declared
from auxtag.studies.design.options import Options
from auxtag.training.options import listed
from auxtag.training.recipe import Recipe
from auxtag.training.tasks.auxiliary import Aux


def command_line(given: Mapping[str, Any]) -> str | None:
    """Write the command that asks for these options, or give `None` if data is held in memory."""
    try:
        return shlex.join(["auxtag", "study", *_words(given)])
    except TypeError:
        return None


def _words(given: Mapping[str, Any]) -> Iterator[str]:
    options = declared(Options, Recipe)
    for key, value in given.items():
        flag = "--" + key.replace("_", "-")
        if value is None:
            continue
        if key == "source":
            yield _word(value)
        elif key in Recipe.model_fields and (
            isinstance(value, bool) or options[key].flag is not True
        ):
            yield from ("--set", f"{key}={','.join(map(_word, listed(value)))}")
        elif key == "vary":
            for name, values in value.items():
                yield from (flag, f"{name}={','.join(map(_word, listed(values)))}")
        elif options[key].path == "in tasks":
            for candidate in listed(value):
                yield from (flag, "+".join(map(_word, listed(candidate))))
        elif isinstance(value, bool):
            yield flag if value else flag.replace("--", "--no-")
        elif key != "scheduler" or isinstance(value, str):
            for item in listed(value):
                yield from (flag, _word(item))


def _word(value: object) -> str:
    """Spell a value as on the command line, or raise `TypeError` if it has no such spelling."""
    if isinstance(value, Aux):
        name = f",name={value.name}" if value.name else ""
        return _word(value.source) + value.suffix + name
    if isinstance(value, str | Path):
        return str(value)
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    raise TypeError(value)
