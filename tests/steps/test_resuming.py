"""A student consumes its teacher's lesson, which comes from that teacher's model."""

import json
from contextlib import nullcontext

import pytest
from distributed import LocalCluster

from auxtag import study

# Dask's workers come back after every epoch, as they would from a long one.
PROGRAM = """
import json, sys, auxtag, auxtag.steps.cluster
auxtag.steps.cluster.SECONDS_AWAY = 0
auxtag.study(**json.loads(sys.argv[1]))
"""


@pytest.fixture(scope="module")
def options(sample, tiny):
    given = {"source": str(sample), "unlabelled": str(sample / "train.conll"), "train_size": 40}
    return tiny | given | {"seeds": 1, "epochs": 5, "jobs": 1}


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
        (lesson,) = until(lambda: list(folder.glob("steps/*/lesson.*")))
        until(lambda: list(folder.glob("steps/*/checkpoint.*")))  # the student's
        process.kill()
        process.wait()
        done = [lesson, *folder.glob("steps/*/training.json")]
        stamps = [path.stat().st_mtime_ns for path in done]
        assert len(done) == 3, "the baseline and the teacher are trained, and the student is not"
        assert study(**options) == expected

    assert [path.stat().st_mtime_ns for path in done] == stamps
    assert not list(folder.rglob("checkpoint.*"))
    assert (folder / "best/model.json").read_text() == (expected.best / "model.json").read_text()
