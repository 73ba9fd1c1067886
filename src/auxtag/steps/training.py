"""The steps that lead to a model. PyTorch is imported only once one is carried out."""

import math
import shutil
import time
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors.numpy import load_file, save

from auxtag.progress import Meter, metering
from auxtag.records import fingerprint, write_atomically
from auxtag.spec.folder import DESCRIPTION, write_model
from auxtag.steps import records
from auxtag.steps.records import Trained
from auxtag.steps.step import Compute, Step, Store
from auxtag.training.run import Run

if TYPE_CHECKING:
    from auxtag.training.loop import Fitting

CHECKPOINT_SHARE = 0.03
"""The largest share of a step's time that goes to writing checkpoints.

Where epochs are short and the model is large, some go unsaved.
"""


@dataclass(frozen=True, kw_only=True, eq=False)
class Train(Step):
    """The step that trains a run's network, and stores its model and its record."""

    run: Run
    role: str = ""
    """What its meter calls it, such as `teacher` or `fold 2`."""
    shorter: "Train | None" = None
    """The same training with fewer epochs, from whose last checkpoint it carries on."""
    is_continued: bool = False
    """Whether it leaves that checkpoint for a longer one."""
    pause_after: int | None = None
    """The epochs after which it stops, and leaves a checkpoint and its record but no model."""

    @property
    def key(self) -> str:
        return self.run.training_key

    @property
    def inputs(self) -> list[Step]:
        return [step for step in (self.shorter, self.starting, self.teaching) if step]

    @cached_property
    def starting(self) -> "Train | None":
        """The training whose weights this one starts from, if there is one."""
        return Train(name=self.name, run=self.run.start) if self.run.start else None

    @cached_property
    def teaching(self) -> "Teach | None":
        """The step that makes its lesson, if the run has a teacher."""
        return Teach(name=self.name, run=self.run) if self.run.teacher else None

    @property
    def outputs(self) -> list[str]:
        if self.pause_after:
            return [f"epoch-{self.pause_after}.json"]
        return [f"model/{DESCRIPTION}", "training.json"]

    def model(self, store: Store) -> Path:
        """Give the folder of its model."""
        return store.folder(self) / "model"

    def drop_model(self, store: Store) -> None:
        """Delete its model, and keep its record."""
        # First the file that vouches for the rest, so that half a model is never taken for one.
        (self.model(store) / DESCRIPTION).unlink(missing_ok=True)
        shutil.rmtree(self.model(store), ignore_errors=True)

    def record(self, store: Store) -> Trained:
        """Read how the training went."""
        return records.read(Trained, store.folder(self) / self.outputs[-1], "training")

    def carry_out(self, store: Store, compute: Compute) -> None:
        from auxtag.nn.devices import cpu_settings, own_device
        from auxtag.nn.storage import load_network, model_of
        from auxtag.training.loop import Fitting
        from auxtag.training.teaching import Lesson

        checkpoint = store.checkpoint(self)
        device = own_device(compute.device, for_encoder=self.run.recipe.tune_encoder)
        with cpu_settings(compute.threads):
            lesson = Lesson(**load_file(self.teaching.lesson(store))) if self.teaching else None
            earlier = load_network(self.starting.model(store)) if self.starting else None
            fitting = Fitting(self.run, device, lesson, earlier)
            if self.shorter and not checkpoint.exists():
                start = store.checkpoint(self.shorter)
            else:
                start = checkpoint
            if start.exists():
                fitting.resume(start.read_bytes(), epochs=self.pause_after)
            self._fit(fitting, checkpoint, compute)
            if not fitting.has_ended(self.pause_after):
                return
            fitted = fitting.outcome()
        if self.pause_after or self.is_continued:
            write_atomically(checkpoint, fitting.checkpoint())
        if not self.pause_after:
            write_model(model_of(fitted.network), self.model(store))
        record = Trained(
            versions={name: version(name) for name in ("auxtag", "torch", "numba", "numpy")},
            device=str(device),
            threads=compute.threads,
            seconds=fitted.seconds,
            train_tokens_per_second=fitted.tokens_per_second,
            curve=fitted.curve,
            kept_epoch=fitted.kept_epoch,
            cut_short=fitted.cut_short,
        )
        records.write(record, store.folder(self) / self.outputs[-1], "training")

    def _fit(self, fitting: "Fitting", checkpoint: Path, compute: Compute) -> None:
        """Train to the end, or to the first checkpoint after the deadline."""
        role = ", ".join(filter(None, [self.role, "student" if self.teaching else ""]))
        due = time.monotonic() if compute.checkpoints else math.inf
        showing = metering(role or "training") if compute.shows_epochs else nullcontext()
        with showing as meter:
            while not fitting.has_ended(self.pause_after):
                if meter:
                    _shown_epoch(fitting, meter, role)
                else:
                    fitting.epoch()
                now = time.monotonic()
                if now >= min(due, compute.deadline) and not fitting.has_ended(self.pause_after):
                    write_atomically(checkpoint, fitting.checkpoint())
                    writing_seconds = time.monotonic() - now
                    due = now + writing_seconds / CHECKPOINT_SHARE
                    if now >= compute.deadline:
                        return

    def tidy(self, store: Store) -> None:
        if self.shorter:
            store.checkpoint(self.shorter).unlink(missing_ok=True)
        if not (self.pause_after or self.is_continued):
            super().tidy(store)


def _shown_epoch(fitting: "Fitting", meter: Meter, role: str) -> None:
    """Train one epoch with its progress on the meter, and log its score."""
    fitting.epoch(meter.advance_to)
    run = fitting.run
    curve = fitting.curve
    if curve:
        figure = run.metric if run.has_gold_dev else "agreement"
        note = f"epoch {len(curve)}/{run.sized.epochs}"
        if not run.learns_dev:
            note += f": dev {figure} {curve[-1]:.2f}"
        meter.note(f"{role}, {note}" if role else note)


@dataclass(frozen=True, kw_only=True, eq=False)
class Teach(Step):
    """The step in which a run's teacher labels its unlabelled text."""

    run: Run
    outputs = ("lesson.safetensors",)

    @cached_property
    def inputs(self) -> list[Train]:
        assert self.run.teacher
        return [Train(name=f"{self.name}: its teacher", run=self.run.teacher, role="teacher")]

    @cached_property
    def key(self) -> str:
        """A hash of the teacher's key, which covers the text and the names."""
        return fingerprint(["teach", self.inputs[0].key])

    def lesson(self, store: Store) -> Path:
        """Give the file of what the teacher made of the text."""
        return store.folder(self) / self.outputs[0]

    def carry_out(self, store: Store, compute: Compute) -> None:
        from auxtag.nn.devices import cpu_settings, own_device
        from auxtag.nn.storage import load_network
        from auxtag.training.teaching import teach

        (training,) = self.inputs
        teacher = load_network(training.model(store)).to(own_device(compute.device))
        with cpu_settings(compute.threads):
            lesson = teach(self.run, teacher)
        write_atomically(self.lesson(store), save(lesson._asdict()))
