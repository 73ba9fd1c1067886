"""Measuring commands, each in a process of its own. POSIX only."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "MKL", "OPENBLAS", "NUMBA")}


def data_folder() -> Path:
    if "AUXTAG_DATA" not in os.environ:
        sys.exit("set AUXTAG_DATA to the folder of corpora")
    return Path(os.environ["AUXTAG_DATA"])


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    """Peak resident memory."""


def command(module: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", module, *map(str, arguments)]


def measure(module: str, *arguments: object, output: Path = Path(os.devnull)) -> Usage:
    """Run `python -m module arguments > output` to its end."""
    start = time.perf_counter()
    with output.open("wb") as out, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command(module, *arguments), stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(errors.read().decode())
    return Usage(time.perf_counter() - start, megabytes(usage.ru_maxrss))


def megabytes(max_rss: int) -> float:
    return max_rss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, for the docs."""
    header = list(header)
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
