"""Each step on a CUDA GPU beside the CPU: `python -m benchmarks.devices`."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import auxtag
from benchmarks.documents import Row, exact_f1, read
from benchmarks.processes import print_table
from benchmarks.students import TEACHER


def timed(work: Callable[[], float]) -> str:
    """Give the seconds that some work takes, and the score that it gives."""
    start = time.perf_counter()
    score = work()
    return f"{time.perf_counter() - start:.1f} s, F1 {score:.1f}"


def steps_on(device: str, scratch: Path) -> dict[str, str]:
    """Run each step on one device, with a cache of its own. The CPU uses one core."""
    os.environ["AUXTAG_CACHE"] = str(scratch / device)
    test = read("conll2003", "test")
    data = {"source": Row("conll2003", 35).labelled(), "device": device, "threads": 1}
    data |= {"dev": read("conll2003", "dev")[:10], "test": test[:10]}
    text = [record["text"] for record in read("conll2003", "train")[1:40]]
    auxtag.train(**data, epochs=1)  # which loads the kernels

    model, out = scratch / f"model-{device}", scratch / f"study-{device}"

    def train(**options: object) -> float:
        return auxtag.train(**data, **options).test.span_f1

    def study() -> float:
        return auxtag.study(**data, aux="freqbin", seeds=2, epochs=3, jobs=1, out=out).baseline

    return {
        "training": timed(lambda: train(out=model)),
        "tagging": timed(lambda: exact_f1(auxtag.Tagger.load(model, device=device), test * 4)),
        "a study": timed(study),
        "a teacher and its student": timed(
            lambda: train(teacher=TEACHER, unlabelled=[text], epochs=3)
        ),
        "fine-tuning": timed(lambda: train(encoder=TEACHER, tune_encoder=True, epochs=1)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        cpu, cuda = (steps_on(device, Path(folder)) for device in ("cpu", "cuda"))
    print_table(("Step", "CPU", "CUDA"), [(step, cpu[step], cuda[step]) for step in cpu])
