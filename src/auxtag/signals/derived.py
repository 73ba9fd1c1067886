"""The table of derived tasks."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from auxtag.data.corpus import SPLITS, Corpus
from auxtag.data.labels import count_labels, find_outside
from auxtag.exceptions import AuxtagError
from auxtag.formats.source import Locate, Source, as_source
from auxtag.runtime.kinds import KINDS, Kind, KindName
from auxtag.signals import freqbin, functions, neighbours, pauses, relabelling, sentence_labels
from auxtag.signals.functions import Function
from auxtag.signals.request import Labeller, Request

_VARIANT = "(:(?P<variant>.+))?"
_PATH = "(:(?P<path>.+))?"


@dataclass(frozen=True)
class DerivedTask:
    """An entry of the table: how a task is written, and how its labels are made."""

    usage: str
    syntax: str
    """What may follow the name, with the groups `variant` and `path`."""
    fit: Callable[[Request, Corpus], Labeller] | None = None
    """Learns what it needs from a corpus's training split, and labels any sentence."""
    read: Callable[[Request], Corpus] | None = None
    """Makes sentences of its own from the path, where one is given."""
    kind: KindName = "tags"
    needs_labels: bool = False

    @property
    def traits(self) -> Kind:
        """What its kind of head can do."""
        return KINDS[self.kind]


DERIVED_TASKS = {
    "freqbin": DerivedTask("freqbin[:uniformK|:skewedB]", _VARIANT, freqbin.bins),
    "freqbin:regression": DerivedTask("freqbin:regression", "", freqbin.logarithms, kind="number"),
    "next-word": DerivedTask(
        "next-word[:TEXT]", _PATH, neighbours.fit, neighbours.read, kind="next word"
    ),
    "previous-word": DerivedTask(
        "previous-word[:TEXT]", _PATH, neighbours.fit, neighbours.read, kind="previous word"
    ),
    "contains": DerivedTask(
        "contains[:LABEL]", _VARIANT, relabelling.contains, kind="sentence", needs_labels=True
    ),
    "boundaries": DerivedTask("boundaries", "", relabelling.boundaries, needs_labels=True),
    "coarse": DerivedTask("coarse:MAPPING", ":(?P<path>.+)", relabelling.coarse, needs_labels=True),
    "sentence-labels": DerivedTask(
        "sentence-labels:TABLE", ":(?P<path>.+)", read=sentence_labels.read, kind="sentence"
    ),
    "pauses": DerivedTask(
        "pauses[:500ms]:LOG", r"(:(?P<variant>\d+)ms)?:(?P<path>.+)", read=pauses.read
    ),
    "python": DerivedTask(
        "python:FILE.py:FUNCTION", r":(?P<path>.+):(?P<variant>\w+)", functions.fit
    ),
}


@dataclass(frozen=True)
class Derived:
    """A derived task as it was asked for."""

    name: str
    task: DerivedTask
    request: Request

    @classmethod
    def of(cls, given: str | Function, locate: Locate = as_source) -> "Derived":
        """Parse a derived task's text, or wrap a user's function.

        Args:
            given: A text such as `pauses:500ms:log.csv`, or a function from tokens to labels.
            locate: Turns the path in the text into a source.
        """
        if not isinstance(given, str):
            name = getattr(given, "__name__", "function").strip("<>")
            task = DerivedTask(name, "", lambda *_: functions.labeller(given, name))
            return cls(name, task, Request(task=name))
        key, match = _match(given)
        parts = match.groupdict("")
        source: Source = locate(parts.get("path", ""))
        request = Request(task=key, variant=parts.get("variant", ""), source=source)
        short = with_path(given, lambda path: Path(path).name.removesuffix(Path(path).suffix))
        return cls(short, DERIVED_TASKS[key], request)

    @property
    def has_own_text(self) -> bool:
        """Whether it reads sentences of its own, and not those of the main task."""
        return bool(self.task.read and self.request.source.path)

    def own_corpus(self) -> Corpus:
        """Read and label the task's own sentences."""
        assert self.task.read
        corpus = replace(self.task.read(self.request), name=self.name)
        return self.relabelled(corpus) if self.task.fit else corpus

    def relabelled(self, corpus: Corpus, *, like: Corpus | None = None) -> Corpus:
        """Label every split of `corpus`, from what its training split or that of `like` shows."""
        assert self.task.fit
        if not (like or corpus).train:
            raise AuxtagError(
                f"{self.name} needs a training split to count words in, and there is none; "
                "give a file, or a folder in which one has train in its name"
            )
        label = self.task.fit(self.request, like or corpus)
        train, dev, test = (
            tuple(replace(s, labels=tuple(label(s))) for s in getattr(corpus, split))
            for split in SPLITS
        )
        # Bins and words are labels that all mean something, even the word "o".
        marks_nothing = self.request.task != "freqbin" and self.task.traits.is_sequence
        outside = find_outside(count_labels(train)) if marks_nothing else None
        return Corpus(name=self.name, train=train, dev=dev, test=test, outside=outside)


def is_derived(name: str) -> bool:
    """Tell whether `name` is a derived task, such as `freqbin:skewed10`, and not a path."""
    return name.partition(":")[0] in DERIVED_TASKS


def with_path(name: str, change: Callable[[str], str]) -> str:
    """Apply `change` to the path in a derived task's text, if it has one."""
    key, match = _match(name)
    if not match.groupdict().get("path"):
        return name
    start, end = (len(key) + place for place in match.span("path"))
    return name[:start] + change(name[start:end]) + name[end:]


def _match(name: str) -> tuple[str, re.Match[str]]:
    """Find a task's key in the table, and match the rest of its text against its syntax."""
    key = name if name in DERIVED_TASKS else name.partition(":")[0]
    if key not in DERIVED_TASKS:
        usages = [task.usage for task in DERIVED_TASKS.values()]
        raise AuxtagError(f"no derived task is called {name!r}; give {', '.join(usages)}")
    match = re.fullmatch(DERIVED_TASKS[key].syntax, name.removeprefix(key), re.DOTALL)
    if match is None:
        raise AuxtagError(
            f"{name}: expected {DERIVED_TASKS[key].usage}; for a file of this name, write ./{name}"
        )
    return key, match
