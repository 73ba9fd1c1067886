"""One system beside its baseline, token by token: where it gains, and what it fixed and broke."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from statistics import mode

import numpy as np

from auxtag.formats.predictions import Tagged
from auxtag.measures.intervals import by_unit, scores_of, uncertainty, units_of
from auxtag.reports.sheets import COUNT, DIFFERENCE, INTERVAL, SCORE, TEXT, Cell, Sheet
from auxtag.runtime.schemes import Extent, spans
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.records import StoredSystem
from auxtag.studies.results.verdicts import ALPHA

_BANDS = {0: "unseen", 1: "once", 2: "2 to 4", 5: "5 to 19", 20: "20 to 99", 100: "100 or more"}
_SHORT = 30

Items = Callable[[int, Tagged], Iterable[Set[tuple[object, ...]]]]
"""Gives the gold and the predicted items of a numbered sentence. Each item ends with its row."""


@dataclass(frozen=True)
class VotedSentence:
    """A test sentence, with the label that most seeds gave each token."""

    tokens: Sequence[str]
    gold: Sequence[str]
    before: Sequence[str]
    after: Sequence[str]

    @property
    def gain(self) -> int:
        """The tokens that the system fixed, less those that it broke."""
        rows = zip(self.gold, self.before, self.after, strict=True)
        return sum((after == gold) - (before == gold) for gold, before, after in rows)


class Contrast:
    """Compares a system with its baseline on the main test set, on the seeds that both finished."""

    def __init__(self, finished: Finished, baseline: StoredSystem, system: StoredSystem) -> None:
        self.finished = finished
        self.baseline = baseline
        self.system = system
        self.rounds = finished.rounds(baseline, system)
        self.runs = [
            [finished.predictions(each, *seeds) for seeds in self.rounds]
            for each in (baseline, system)
        ]
        """The tagged sentences, by system (the baseline first) and then by round."""
        first_seed = self.rounds[0][0]
        self.outside = finished.records(system, first_seed)[0].test.outside

    def by_label(self) -> Sheet:
        """Tabulate both systems' F1 for each type of span, or for each label of tokens."""

        def tokens(_: int, sentence: Tagged) -> Iterator[set[tuple[object, ...]]]:
            for labels in (sentence.gold, sentence.predicted):
                yield {(i, label) for i, label in enumerate(labels) if label != self.outside}

        def extents(_: int, sentence: Tagged) -> Iterable[set[Extent]]:
            if sentence.spanned:
                return sentence.spanned.gold, sentence.spanned.predicted
            return set(spans(sentence.gold)), set(spans(sentence.predicted))

        if self.finished.plan.metric == "span_f1":
            rows = self._rows(extents)
            return self._sheet("labels", "Span F1 by type", "type", rows.values())
        return self._sheet("labels", "Token F1 by label", "label", self._rows(tokens).values())

    def by_frequency(self) -> Sheet | None:
        """Tabulate both systems' scores by how often training had the word.

        A folder that holds no word counts gives `None`.
        """
        known = self.finished.word_counts(self.system, *self.rounds[0])
        if known is None:
            return None
        edges = list(_BANDS)
        names = list(_BANDS.values())

        def tokens(number: int, sentence: Tagged) -> Iterator[set[tuple[object, ...]]]:
            counts = (known[number].get(word, 0) for word in sentence.tokens)
            bands = [names[bisect_right(edges, count) - 1] for count in counts]
            for labels in (sentence.gold, sentence.predicted):
                yield {(i, a, bands[i]) for i, a in enumerate(labels) if a != self.outside}

        rows = self._rows(tokens)
        metric = "Token F1" if self.outside else "Accuracy"
        title = f"{metric} by how often the main task's training split has the word"
        return self._sheet("frequency", title, "word", (rows[n] for n in names if n in rows))

    def examples(self) -> dict[str, list[VotedSentence]]:
        """List the sentences that were `fixed` and `broke`, short ones and large changes first."""
        baseline_runs, system_runs = (
            [[sentence.in_full() for sentence in run] for run in runs] for runs in self.runs
        )
        before = _majority_labels(baseline_runs)
        after = _majority_labels(system_runs)
        every = [
            VotedSentence(sentence.tokens, sentence.gold, old, new)
            for sentence, old, new in zip(baseline_runs[0], before, after, strict=True)
        ]
        fixed = [sentence for sentence in every if sentence.gain > 0]
        broken = [sentence for sentence in every if sentence.gain < 0]
        return {
            "fixed": sorted(fixed, key=_showing_order),
            "broke": sorted(broken, key=_showing_order),
        }

    def _rows(self, items: Items) -> dict[object, list[Cell]]:
        """Compute both systems' F1 for each row that has gold items, the most frequent first."""
        baseline_runs, _ = self.runs
        seeds = len(baseline_runs)
        shape = (2, seeds, len(baseline_runs[0]))  # systems, seeds, sentences
        sizes: Counter[object] = Counter()
        entries: defaultdict[object, list[tuple[int, ...]]] = defaultdict(list)
        for system, seed, number in np.ndindex(shape):
            gold, found = items(number, self.runs[system][seed][number])
            if system == seed == 0:
                sizes.update(item[-1] for item in gold)
            # F1 is twice the right items, over the gold and the found ones.
            numerator = [*gold & found] * 2
            denominator = [*gold, *found]
            for part, group in enumerate((numerator, denominator)):
                for item in group:
                    entries[item[-1]].append((system, seed, number, part))
        documents = self.finished.plan.tests[0].documents
        units = units_of([documents[place] for place in self.finished.places(self.rounds[0])])
        rows: dict[object, list[Cell]] = {}
        for name in sorted(sizes, key=lambda name: (-sizes[name], str(name))):
            counts = np.zeros((*shape, 2), np.int64)
            np.add.at(counts, tuple(np.array(entries[name]).T), 1)
            before, after = scores_of(counts).mean(axis=1).tolist()
            delta = after - before
            interval = None
            if seeds > 1:
                spread = uncertainty(by_unit(counts, units))
                reach = spread.half_width(seeds, comparisons=1, alpha=ALPHA).item()
                interval = (delta - reach, delta + reach) if reach else None
            rows[name] = [str(name), sizes[name], before, after, delta, interval]
        return rows

    def _sheet(self, name: str, title: str, heading: str, rows: Iterable[list[Cell]]) -> Sheet:
        scores = {"gold": COUNT, "baseline": SCORE, "system": SCORE, "difference": DIFFERENCE}
        return Sheet(
            name=name,
            title=f"{title}: {self.system.name} against {self.baseline.name}",
            columns={heading: TEXT, **scores, "95% interval": INTERVAL},
            rows=list(rows),
        )


def _majority_labels(runs: Sequence[Sequence[Tagged]]) -> list[list[str]]:
    """Find the label that most runs gave each token, sentence by sentence."""
    sentences = []
    for versions in zip(*runs, strict=True):
        by_token = zip(*(version.predicted for version in versions), strict=True)
        sentences.append([mode(labels) for labels in by_token])
    return sentences


def _showing_order(sentence: VotedSentence) -> tuple[bool, int, int]:
    """Put short sentences first, and among those the largest change, and then the shortest."""
    length = len(sentence.tokens)
    is_long = length > _SHORT
    return is_long, -abs(sentence.gain), length
