"""The `auxtag` command: a thin layer on the Python API, one module a command.

A command's module imports the API inside its function, so that `--help` starts at once.
"""

import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from auxtag.cli.memory import is_out_of_memory, likely_cause
from auxtag.cli.output import logging_to_stderr, say
from auxtag.exceptions import AuxtagError
from auxtag.outputs import standard_output

COMMANDS = (
    *("demo", "stats", "train", "tag", "export", "score", "errors", "suggest", "compare"),
    *("label", "advise", "study", "report", "derive", "embed", "fetch", "convert"),
)
"""Each is a function in the module of its name, in the order in which `--help` lists them."""

_SUMMARY = (
    "Train a small, fast sequence tagger from a few labelled documents and whatever else you have."
)
_REMEDIES = {
    errno.ENOSPC: "free some space, or write elsewhere",
    errno.EDQUOT: "free some space, or write elsewhere",
    errno.EFBIG: "raise the limit on a file's size (ulimit -f), or write elsewhere",
}


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit: with 0, with 2 for a user's mistake, or as if by a signal."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # newline="" keeps a tagged file's own line ends.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    arguments = sys.argv[1:] if arguments is None else arguments
    asked = arguments[0] if arguments else ""
    try:
        with logging_to_stderr(), standard_output():
            _app(asked)(arguments)
    except BrokenPipeError:
        # Python flushes standard output again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
    except CycloptsError as error:
        _fail(f"{error} See --help.".replace("Unused Tokens", "Unexpected arguments"))
    except AuxtagError as error:
        _fail(str(error))
    except Exception as error:
        if is_out_of_memory(error):
            _fail(f"out of memory; {likely_cause(error, asked)}")
        if not isinstance(error, OSError):
            raise
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        _fail(f"{message}; {_REMEDIES[error.errno]}" if error.errno in _REMEDIES else message)
    sys.exit(0)


def _app(asked: str) -> App:
    """Build the app with only the command that is asked for, or else with all of them."""
    app = App(
        name="auxtag",
        help=_SUMMARY,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_none",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    names = [asked] if asked in COMMANDS else COMMANDS
    for position, name in enumerate(names):
        command = getattr(import_module(f"auxtag.cli.{name}"), name)
        if name == asked and "options" in command.__annotations__:
            command = import_module("auxtag.cli.flags").with_flags(command)
        app.command(command, name=name, sort_key=position)
    if asked == "export":  # It has a --version of its own.
        app.version_flags = app[asked].version_flags = ()
    return app


def _fail(message: str) -> NoReturn:
    say(f"auxtag: error: {message}", file=sys.stderr)
    sys.exit(2)
