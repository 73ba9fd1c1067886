import io
import sys
from typing import NamedTuple

import pytest

from auxtag.cli import main


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def auxtag(capsys, monkeypatch):
    """Run the command in this process: `auxtag("score", gold, "-", stdin="a O\\n")`."""

    def run(*arguments, stdin=""):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_:
            main([str(argument) for argument in arguments])
        return Result(exit_.value.code, *capsys.readouterr())

    return run
