"""A longer training consumes a shorter one's checkpoint, and scoring consumes its model."""

import json
from contextlib import nullcontext

import pytest
from distributed import LocalCluster

from auxtag import study

SHORT, LONG = 2, 10
# Dask's workers come back after every epoch, as they would from a long one.
PROGRAM = """
import json, sys, auxtag, auxtag.steps.cluster
auxtag.steps.cluster.SECONDS_AWAY = 0
auxtag.study(**json.loads(sys.argv[1]))
"""


@pytest.fixture(scope="module")
def options(sample, tiny):
    settings = {key: value for key, value in tiny.items() if key != "epochs"}
    return settings | {"source": str(sample), "seeds": 1, "vary": {"epochs": [SHORT, LONG]}}


@pytest.fixture(scope="module")
def expected(options, tmp_path_factory):
    return study(out=tmp_path_factory.mktemp("calm"), **options)


@pytest.mark.parametrize("on_dask", [False, True], ids=["locally", "on Dask"])
def test_a_step_consumes_anothers_output_through_a_kill(
    on_dask, options, expected, start, until, tmp_path
):
    workers = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address=None, **workers) if on_dask else nullcontext() as cluster:
        folder = tmp_path / "study"
        options = options | {"out": str(folder), "scheduler": cluster and cluster.scheduler_address}
        (tmp_path / "program.py").write_text(PROGRAM)
        process = start("program", json.dumps(options), cwd=tmp_path)
        until(lambda: len(list(folder.glob("steps/*/checkpoint.*"))) == 2)
        process.kill()
        process.wait()
        (shorter,) = folder.glob("steps/*/training.json")
        stamp, before = shorter.stat().st_mtime_ns, json.loads(shorter.read_text())
        assert study(**options) == expected

    (longer,) = set(folder.glob("steps/*/training.json")) - {shorter}
    after = json.loads(longer.read_text())
    assert (len(before["curve"]), len(after["curve"])) == (SHORT, LONG)
    assert shorter.stat().st_mtime_ns == stamp and not list(folder.rglob("checkpoint.*"))
    assert (folder / "best/model.json").read_text() == (expected.best / "model.json").read_text()
