import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from auxtag import study

EPOCHS = 8


@pytest.fixture(scope="session")
def undisturbed(sample, tiny, tmp_path_factory):
    """A study to disturb: its keywords, and its result."""
    options = tiny | {"aux": [f"{sample}:2,size=0.5"], "seeds": 2, "epochs": EPOCHS}
    return options, study(sample, out=tmp_path_factory.mktemp("calm"), jobs=1, **options)


@pytest.fixture
def start(tmp_path):
    """Start a Python module as a process, which the test's end takes down with its children."""
    started = []
    # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*arguments, **keywords):
        with (tmp_path / f"{len(started)}.log").open("w") as log:
            command = [sys.executable, "-m", *map(str, arguments)]
            started.append(psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT, **keywords))
        return started[-1]

    yield start
    for process in started:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()
        process.wait()


@pytest.fixture
def until():
    def until(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)
        return value

    return until
