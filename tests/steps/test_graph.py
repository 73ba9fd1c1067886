"""Steps that know nothing of taggers, so that each one's work can be counted and held up."""

import threading
import time
from contextlib import nullcontext
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from distributed import LocalCluster

from auxtag import AuxtagError
from auxtag.records import fingerprint, write_atomically
from auxtag.steps.executors import OutOfTime, executor_for
from auxtag.steps.step import Step, Store


@dataclass(frozen=True, kw_only=True, eq=False)
class Sum(Step):
    number: int
    parts: tuple = ()
    outputs = ("sum",)

    @property
    def key(self):
        return fingerprint([self.number, [part.key for part in self.parts]])

    @property
    def inputs(self):
        return self.parts

    def value(self, store):
        return int((store.folder(self) / "sum").read_text())

    def carry_out(self, store, compute):
        if self.number < 0:
            raise AuxtagError("it is negative")
        total = self.number + sum(part.value(store) for part in self.parts)
        write_atomically(store.folder(self) / "sum", str(total).encode())


class Endless(Sum):
    def carry_out(self, store, compute):
        threading.Event().wait()


def run(wanted, store):
    machines = SimpleNamespace(scheduler=None, jobs=1, device="cpu", threads=1, tunes_encoder=False)
    with executor_for(machines) as executor:
        return [(step.name, cause) for step, cause in executor.run(store.missing(wanted), store)]


def test_a_step_that_two_need_runs_once_and_only_while_one_of_them_is_missing(tmp_path):
    store, shared = Store(tmp_path), Sum(name="shared", number=1)
    first = Sum(name="first", number=10, parts=(shared,))
    last = Sum(name="last", number=100, parts=(Sum(name="renamed", number=1), first))
    assert [name for name, _ in run([first, last], store)] == ["shared", "first", "last"]
    assert last.value(store) == 112
    (store.folder(shared) / "sum").unlink()
    assert run([first, last], store) == []


def test_a_failure_takes_along_what_needs_it_and_nothing_else(tmp_path):
    bad, good = Sum(name="bad", number=-1), Sum(name="good", number=1)
    middle = Sum(name="middle", number=2, parts=(good, bad))
    wanted = [
        Sum(name="top", number=3, parts=(middle,)),
        Sum(name="apart", number=4, parts=(good,)),
    ]
    failed = dict.fromkeys(["bad", "middle", "top"], "it is negative")
    assert dict(run(wanted, Store(tmp_path))) == {"good": None, "apart": None} | failed


@pytest.mark.parametrize("on_dask", [False, True], ids=["in processes", "on Dask"])
def test_a_deadline_ends_the_wait_for_steps_that_never_end(on_dask, tmp_path):
    empty = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    empty["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**empty) if on_dask else nullcontext() as cluster:
        address = cluster and cluster.scheduler_address
        machines = SimpleNamespace(
            scheduler=address, jobs=2, device="cpu", threads=1, tunes_encoder=False
        )
        with executor_for(machines) as executor, pytest.raises(OutOfTime):
            soon = time.monotonic() + 0.2
            with executor.until(lambda: soon):
                list(executor.run([Endless(name="", number=n) for n in (1, 2)], Store(tmp_path)))
