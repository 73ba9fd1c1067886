"""A run: all that decides a model's weights, and so can name them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import Literal, get_args

from auxtag.data.corpus import Sentence, Tokens
from auxtag.data.labels import count_kinds
from auxtag.data.pages import Page, pages_of
from auxtag.data.views import as_documents
from auxtag.exceptions import AuxtagError, Unsuited
from auxtag.measures.scores import Metric, deciding_metric
from auxtag.records import fingerprint
from auxtag.runtime.codec import plain_types
from auxtag.runtime.tokeniser import sees_as_reader
from auxtag.signals.name_labels import Agreement, agreement
from auxtag.spec.config import EncoderName, Task
from auxtag.training.overruling import Ruling, judged
from auxtag.training.recipe import SHARE_OF_EPOCHS, Recipe, Sized
from auxtag.training.resources import Resources
from auxtag.training.students import (
    CORRECTING_EPOCHS,
    TEACHER_MEMORY,
    copies_to_invent,
    noisy_passes,
    student_sized,
    taught_sample,
    teacher_recipe,
)
from auxtag.training.tasks.data import TaskData

# Raise this with any change that makes a run give other weights, so that none stored is reused.
TRAINING_VERSION = 1
# Raise this with a change that gives the same weights other predictions or scores.
SCORING_VERSION = 1
# Raise this with a change in how the outside label's bias is chosen.
BIAS_VERSION = 2
# Raise this with a change in how an encoder's word pieces become vectors.
PIECES_VERSION = 3
# Raise this with a change in how a network that sums its inputs is trained.
SUMMING_VERSION = 2
# Raise this with a change in how a student is taught.
STUDENT_VERSION = 2

Labels = Literal["gold", "noisy", "names"]

QUICK_TOKENS = 30_000
SHARE_CARRIED_ON = 0.3
"""The share of its start's epochs that a run gets if it carries on from another's weights."""


@dataclass(frozen=True, kw_only=True)
class Run:
    """One training of one network: its tasks, recipe, seed and resources."""

    tasks: tuple[TaskData, ...]
    """Its tasks, the main one first."""
    recipe: Recipe
    metric: Metric
    """The metric that chooses the checkpoint on dev."""
    seed: int
    resources: Resources = field(default_factory=Resources)
    is_taught: bool = True
    """Whether a teacher labels any unlabelled text for it, which makes it a student."""
    labels: Labels = "gold"
    """Where the main task's training labels come from. A student learns only gold."""
    has_gold_dev: bool = True
    """Whether dev has gold labels. If not, its figures on dev are only agreement."""
    reads_pages: bool = False
    """Whether its encoder reads each sentence in its context, as only a teacher's does."""
    start: "Run | None" = None
    """The same run on fewer sentences, from whose weights it carries on for a few epochs."""

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise AuxtagError(f"expected a whole number from 0 as the seed; got {self.seed!r}")
        if self.resources.rules and not self.tasks[0].task.scheme:
            raise AuxtagError(
                "--rules mark spans, and these labels mark none; give --names instead"
            )
        if self.resources.are_learnt and self.recipe.tune_encoder:
            raise Unsuited(
                "a fine-tuned encoder takes no --unlabelled, --names, --noisy or --teacher"
            )

    @cached_property
    def sized(self) -> Sized:
        """The settings that follow from the size of its data, and from any start or teacher."""
        if self.start:
            share = 1 if self.start.teacher else SHARE_CARRIED_ON  # A student has a new lesson.
            epochs = math.ceil(share * self.start.sized.epochs)
            return replace(self.start.sized, epochs=epochs, patience=epochs)
        main = self.tasks[0]
        recipe = self.recipe
        sentences = len(main.corpus.train)
        documents = main.task.kind == "spans"
        sized = recipe.sized(sentences=sentences, tokens=main.tokens, documents=documents)
        taught = sum(map(len, self.taught_text))
        if taught:
            leans = self.resources.has_vectors or not documents
            return student_sized(recipe, sized, labelled=main.tokens, taught=taught, leans=leans)
        if self.noisy and not recipe.epochs:
            return replace(sized, epochs=min(sized.epochs, CORRECTING_EPOCHS))
        if self.overrules_dev and not (recipe.epochs or recipe.tune_encoder):
            return replace(sized, epochs=round(SHARE_OF_EPOCHS * sized.epochs))
        return sized

    @cached_property
    def overrules_dev(self) -> bool:
        """Tell whether the last epoch is kept, though the recipe would let dev choose one."""
        main = self.tasks[0]
        recipe = self.recipe
        if recipe.keep == "last" or recipe.patience:
            return False
        if self.taught_text:  # A student's rate falls, and a small dev split stops it too soon.
            return True
        counts = count_kinds(main.corpus.dev, has_spans=main.task.scheme is not None)
        marked = sum(counts.values()) - counts.get(main.task.outside or "", 0)
        return marked < recipe.least_dev

    @cached_property
    def learns_dev(self) -> bool:
        """Whether training sentences stand in for dev, so that a figure on them means nothing."""
        corpus = self.tasks[0].corpus
        return {s.tokens for s in corpus.dev} <= {s.tokens for s in corpus.train}

    def after(self, trial: "Run", *, has_dev: bool) -> "Run":
        """Make this run on all labels follow a trial that set some aside.

        Training anew gives the better model. Where that would take long, it carries on instead.

        Args:
            trial: The run on the labels that were not set aside.
            has_dev: Whether this run has a dev split that may choose its epoch.
        """
        run = replace(self, seed=trial.seed)
        if trial.teacher or trial.recipe.tune_encoder or trial.tasks[0].tokens > QUICK_TOKENS:
            return replace(run, start=trial).unstopped()
        return run if has_dev else run.unstopped()

    def unstopped(self) -> "Run":
        """Keep the last epoch, for a run whose dev sentences may not choose one.

        It gets fewer epochs than the rule allows a run that dev can stop. A student and a
        fine-tuned encoder have rules that already suit a last epoch.
        """
        run = replace(self, recipe=self.recipe.model_copy(update={"keep": "last"}))
        if run.recipe.epochs or run.recipe.tune_encoder or run.teacher or run.start or run.noisy:
            return run
        epochs = round(SHARE_OF_EPOCHS * run.sized.epochs)
        return replace(run, recipe=run.recipe.model_copy(update={"epochs": epochs}))

    @cached_property
    def taught_text(self) -> Sequence[Tokens]:
        """The sentences that its teacher labels; none if it is no student."""
        text = self.resources.unlabelled
        if not (text and self.resources.can_teach and self.is_taught):
            return ()
        by_page = bool(self.resources.teacher)
        real = taught_sample(text, labels=self.tasks[0].task.width, by_page=by_page)
        variants = self._invented(sum(map(len, real)))
        return list(dict.fromkeys([*real, *variants]))

    def _invented(self, taught: int) -> list[Tokens]:
        """Vary its gold sentences, if an encoder has only so many tokens of real text to label."""
        main = self.tasks[0]
        encoder = self.resources.teacher
        copies = copies_to_invent(labelled=main.tokens, taught=taught)
        if not (copies and encoder) or self.labels != "gold" or self.resources.shuffled:
            return []
        from auxtag.training.inventing import invented  # which needs PyTorch

        return invented(main.corpus.train, encoder, outside=main.task.outside, copies=copies)

    @cached_property
    def teacher(self) -> "Run | None":
        """Its teacher's run: a small network on the same labels and seed, with any encoder."""
        if not self.taught_text:
            return None
        encoder = None if self.resources.shuffled else self.resources.teacher
        lean = teacher_recipe(self.recipe, encoder=encoder, batch_size=self.sized.batch_size)
        resources = replace(self.resources, teacher=None) if encoder else self.resources
        if self.labels != "gold":
            passes = noisy_passes(self.tasks[0].tokens)
            lean = lean.model_copy(update={"epochs": passes, "keep": "last"})
        if self.labels == "names":  # It would only learn to copy the list.
            resources = replace(resources, names=None)
        tasks = tuple(
            data.attached(layer=1, weight=data.weight, memory=data.task.memory and TEACHER_MEMORY)
            for data in self.tasks
            if not (lean.encoder and data.task.traits.direction is not None)
        )
        return replace(
            self,
            tasks=tasks,
            recipe=lean,
            resources=replace(resources, rules=()),
            is_taught=False,
            reads_pages=bool(encoder) and self.tasks[0].task.kind == "spans",
            start=None,
        )

    def pages_of(self, sentences: Iterable[Sentence]) -> list[Page]:
        """Give the pages that its encoder reads for these sentences, if it reads any."""
        return pages_of(sentences, self.tasks[0].tokeniser) if self.reads_pages else []

    @cached_property
    def taught_pages(self) -> list[Page]:
        """The pages on which its teacher reads the taught text."""
        text = self.resources.unlabelled
        taught = set(self.taught_text)
        if not (text and self.teacher and self.teacher.reads_pages):
            return []
        pages = [page for page in text.pages if not taught.isdisjoint(page)]
        on_pages = set(chain.from_iterable(pages))
        return pages + [(tokens,) for tokens in self.taught_text if tokens not in on_pages]

    @cached_property
    def noisy(self) -> list[TaskData]:
        """The noisy labels that it learns before its own. A student leaves them to its teacher."""
        main = self.tasks[0]
        sources = () if self.teacher else self.resources.noisy
        return [each.taught_to(main) for each in sources if each.agrees_with(main.corpus.train)]

    @property
    def labelled(self) -> list[Sentence]:
        """The sentences whose labels it learns."""
        return [sentence for data in (*self.tasks, *self.noisy) for sentence in data.corpus.train]

    @cached_property
    def agreement(self) -> Agreement | None:
        """How well its list of names agrees with its training sentences, if it has a list."""
        names = self.resources.names
        if names is None:
            return None
        main = self.tasks[0]
        has_spans = main.task.scheme is not None
        return agreement(names, main.corpus.train, has_spans=has_spans, outside=main.task.outside)

    @cached_property
    def ruling(self) -> Ruling:
        """Its rules, as its gold training labels judge them."""
        main = self.tasks[0]
        rules = self.resources.rules
        if not rules:
            return Ruling((), ())
        gold = as_documents(main.corpus.train) if self.labels == "gold" else []
        types = sorted(plain_types(main.task.labels))
        documents = [document for document, _ in gold]
        return judged(rules, documents, types, as_reader=sees_as_reader(main.tokeniser))

    def notes(self) -> dict[str, str]:
        """Say for users what each of its resources holds, and what it costs."""
        notes = {"unlabelled": self.resources.unlabelled, "names": self.agreement}
        written = {kind: str(note) for kind, note in notes.items() if note}
        if self.resources.rules:
            written["rules"] = str(self.ruling)
        if self.resources.noisy:
            gold = self.tasks[0].corpus.train
            written["noisy"] = "; ".join(each.note(gold) for each in self.resources.noisy)
        taught = sum(map(len, self.taught_text))
        if taught:
            read = round(self.sized.taught_passes * self.sized.epochs * taught)
            written["unlabelled"] += (
                f". A teacher labels {taught:,} tokens of it, and the student trains on {read:,}"
            )
        teacher = self.resources.teacher
        if teacher:
            use = "reads the text" if taught else "labels no text"
            written["teacher"] = f"{teacher.name} gives static vectors, and {use}"
        return written

    def describe(self) -> dict[str, object]:
        """Describe the run in JSON values. A feature that it does not use adds no key."""
        resources = self.resources
        described: dict[str, object] = {}
        if resources.are_learnt:
            described["resources"] = resources.describe() | {"is_taught": self.is_taught}
        if self.labels != "gold":
            described["labels"] = self.labels
        if resources.rules:
            described["rules"] = len(resources.rules)
        if self.reads_pages:
            described["reads_pages"] = True
        if resources.teacher or isinstance(self.recipe.vectors, EncoderName):
            described["pieces_version"] = PIECES_VERSION
        if self.recipe.combine != "concat":
            described["summing_version"] = SUMMING_VERSION
        if resources.can_teach and self.is_taught:
            described["student_version"] = STUDENT_VERSION
        if self.start:
            described["start"] = self.start.training_key
        return described | {
            "training_version": TRAINING_VERSION,
            "seed": int(self.seed),
            "metric": self.metric,
            "recipe": self.recipe.model_dump(mode="json", exclude={"encoder": {"name"}}),
            "tasks": [
                data.task.model_dump(mode="json", exclude={"labels"})
                | {"weight": float(data.weight), "data": data.digests["all"]}
                for data in self.tasks
            ],
        }

    @cached_property
    def training_key(self) -> str:
        """A hash of what decides the weights, as names, test sentences, rules and bias do not."""
        tasks = [
            data.task.model_dump(mode="json", exclude={"labels", "name", "column"})
            | {"weight": float(data.weight), "data": data.digests["train"]}
            for data in self.tasks
        ]
        recipe = self.recipe.model_copy(update={"choose_bias": False})
        bare = replace(self, recipe=recipe, resources=replace(self.resources, rules=()))
        dev = self.tasks[0].digests["dev"]
        return fingerprint(bare.describe() | {"tasks": tasks, "dev": dev})

    @cached_property
    def key(self) -> str:
        """A hash of what decides the scores."""
        parts: list[object] = [SCORING_VERSION, self.training_key, self.tasks[0].digests["test"]]
        parts += map(astuple, self.resources.rules)
        return fingerprint([*parts, BIAS_VERSION] if self.recipe.choose_bias else parts)


def choose_metric(asked: Metric | None, task: Task) -> Metric:
    """Check the metric that was asked for or, with none, give the one that suits the task."""
    if asked is None:
        return deciding_metric(task.scheme, task.outside)
    if asked not in get_args(Metric):
        raise AuxtagError(f"no metric is called {asked!r}; give {', '.join(get_args(Metric))}")
    if asked == "span_f1" and task.scheme is None:
        raise AuxtagError(f"{task.name}: its labels mark no spans; give token_f1 or accuracy")
    return asked
