"""Measuring commands, each in a process of its own. POSIX only."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from auxtag.data.corpus import Sentence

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


def measure(
    module: str,
    *arguments: object,
    output: Path = Path(os.devnull),
    env: Mapping[str, str] | None = None,
) -> Usage:
    """Run `python -m module arguments > output` to its end."""
    launch = [sys.executable, "-c", _LAUNCHER, str(output), *command(module, *arguments)]
    done = subprocess.run(launch, capture_output=True, text=True, env=env)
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


def write_tokens(path: Path, sentences: Iterable[Sentence], *, tokens: int) -> int:
    """Write sentences, from the top again if need be, until there are this many tokens."""
    written = 0
    with path.open("w", encoding="utf-8") as file:
        for sentence in cycle(sentences):
            if written >= tokens:
                break
            rows = zip(sentence.tokens, sentence.labels, strict=True)
            file.write("".join(f"{token}\t{label}\n" for token, label in rows) + "\n")
            written += len(sentence.tokens)
    return written


def run_parts(parts: Sequence[Callable[[Path, Path], None]], arguments: Sequence[str]) -> None:
    """Run the named parts, or all. Each gets the folder of models, and one that is then removed."""
    by_name = {part.__name__: part for part in parts}
    folder, *names = arguments
    if not set(names) <= by_name.keys():
        sys.exit(f"the parts are {', '.join(by_name)}")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in names or by_name:
        print(f"## {name}: {by_name[name].__doc__}\n", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            by_name[name](Path(folder), Path(scratch))
