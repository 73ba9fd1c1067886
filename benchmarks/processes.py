"""Measuring commands, each in a process of its own. POSIX only."""

import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "MKL", "OPENBLAS", "NUMBA")}

# A process's peak memory starts at its parent's size, so a small parent comes in between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[2:], stdout=open(sys.argv[1], "wb"), check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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
    launch = [sys.executable, "-c", _LAUNCHER, str(output), *command(module, *arguments)]
    done = subprocess.run(launch, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, max_rss = done.stdout.split()
    return Usage(float(seconds), megabytes(int(max_rss)))


def megabytes(max_rss: int) -> float:
    return max_rss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, for the docs."""
    header = list(header)
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
