"""What a tagger gets wrong: each mistake with its kind, and what they add up to."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate, pairwise
from typing import Any, Literal, NamedTuple, get_args

from auxtag.data.corpus import Origin
from auxtag.formats.predictions import Spanned
from auxtag.measures.guesses import Laid
from auxtag.runtime.schemes import Extent, spans
from auxtag.runtime.spans import extents_of, part_of

MistakeKind = Literal["wrong type", "wrong boundary", "miss", "false alarm"]

_CONTEXT = 6
"""The tokens that are shown on either side of a mistake."""
_EXAMPLES = 5
_SUSPECTS = 15
_SURE = 0.8
"""The least confidence with which the tagger may doubt a gold label."""


class Marked(NamedTuple):
    """A sentence with its gold and its predicted labels."""

    tokens: Sequence[str]
    gold: Sequence[str | None]
    predicted: Sequence[str]
    confidences: Sequence[float]
    is_seen: Sequence[bool]
    """Whether training had each word."""
    origin: Origin | None = None
    """Where a document's sentence lies. Its spans are then compared by their offsets."""
    spanned: Spanned | None = None
    """Such a sentence's text and spans, as a study has stored them."""


class _Text(Spanned):
    """A sentence of any kind as text, in which mistakes are found and shown."""

    @classmethod
    def of(cls, sentence: Marked, *, has_spans: bool, outside: str | None) -> "_Text":
        """Give a sentence's text and spans. Tokens that have no text are joined by spaces."""
        if sentence.spanned:
            return cls(*sentence.spanned)
        origin = sentence.origin
        guesses = sentence.predicted
        if origin and isinstance(guesses, Laid):
            gold = extents_of(origin.spans)
            predicted = extents_of(guesses.spans)
            return cls(origin.document.text, origin.offsets, gold, predicted)
        starts = list(accumulate((len(token) + 1 for token in sentence.tokens), initial=0))
        offsets = [(start, end - 1) for start, end in pairwise(starts)]

        def extents(labels: Sequence[str | None]) -> set[Extent]:
            plain = ((i, i + 1, a) for i, a in enumerate(labels) if a and a != outside)
            found = spans(labels) if has_spans else plain
            return {(starts[first], starts[stop] - 1, label) for first, stop, label in found}

        scored = [label and guess for label, guess in zip(sentence.gold, guesses, strict=True)]
        return cls(" ".join(sentence.tokens), offsets, extents(sentence.gold), extents(scored))

    def tokens_of(self, start: int, end: int) -> slice:
        """Find the tokens that a stretch touches, or else the first."""
        part = part_of(start, end, "", self.offsets)
        return slice(part.first, part.stop) if part else slice(0, 1)

    def bracketed(self, extents: Iterable[Extent], start: int, end: int) -> str:
        """Show a stretch on one line, with spans as in `[Ana Ruiz PER]`."""
        characters = list(self.text[start:end])
        shortest_first = sorted(extents, key=lambda extent: extent[1] - extent[0])
        for first, stop, label in shortest_first:
            characters[first - start] = "[" + characters[first - start]
            characters[stop - start - 1] += f" {label}]"
        return " ".join("".join(characters).split())


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """One place where the predictions differ from gold, with the text around it."""

    kind: MistakeKind
    gold: str
    predicted: str
    """Both are span types or plain labels, with the outside label for a miss or a false alarm."""
    place: str
    before: str
    gold_text: str
    predicted_text: str
    """The same tokens twice, with spans as in `[Ana Ruiz PER]`."""
    after: str
    confidence: float
    """The tagger's lowest confidence among these tokens."""


@dataclass(frozen=True)
class Confusion:
    """How often one gold type or label is predicted as another."""

    gold: str
    predicted: str
    count: int


@dataclass(frozen=True)
class Found:
    """The number of some gold spans or labels, and how many of them the tagger gets right."""

    gold: int
    right: int


@dataclass(frozen=True, kw_only=True)
class Errors:
    """What a tagger's mistakes on some sentences add up to."""

    unit: Literal["spans", "tokens"]
    confusions: list[Confusion]
    """The largest first. A wrong boundary within the right type is no confusion."""
    kinds: dict[MistakeKind, int]
    seen: Found | None
    unseen: Found | None
    """A span is unseen if the model does not know one of its words. Learnt text gets no score."""
    examples: list[Mistake]
    """A few mistakes of each kind, from each of its commonest confusions."""
    suspects: list[Mistake]
    """The mistakes of which the tagger is surest, so that the gold label may be the wrong one."""
    learnt: int = 0
    """Sentences that the model was trained on. They are left out, unless there are no others."""

    def __repr__(self) -> str:
        counts = ", ".join(f"{kind} {count:,}" for kind, count in self.kinds.items())
        return f"<Errors in {self.unit}: {counts or 'none'}>"

    def to_dict(self) -> dict[str, Any]:
        """Give the fields as JSON values."""
        return asdict(self)


def analyse(
    sentences: Iterable[Marked],
    *,
    has_spans: bool,
    outside: str | None,
    place: Callable[[int, int], str],
) -> Errors:
    """Find the mistakes in some sentences, and sum them up. Unlabelled tokens are skipped.

    Args:
        sentences: Each with its gold and its predicted labels.
        has_spans: Whether the labels mark spans.
        outside: The label that marks nothing.
        place: Names a token for users, from its sentence's number and its own.
    """
    mistakes: list[Mistake] = []
    # Both count gold spans or labels by whether they are seen.
    in_gold: Counter[bool] = Counter()
    right: Counter[bool] = Counter()
    for number, sentence in enumerate(sentences):
        text = _Text.of(sentence, has_spans=has_spans, outside=outside)
        for start, end, label in text.gold:
            is_seen = all(sentence.is_seen[text.tokens_of(start, end)])
            in_gold[is_seen] += 1
            right[is_seen] += (start, end, label) in text.predicted
        for group in _overlapping(text.gold ^ text.predicted):
            start, end, _ = group[0]
            at = place(number, text.tokens_of(start, end).start)
            mistakes.append(_mistake(text, group, sentence.confidences, outside or "O", at))
    pairs = Counter((m.gold, m.predicted) for m in mistakes if m.gold != m.predicted)
    by_kind = {kind: [m for m in mistakes if m.kind == kind] for kind in get_args(MistakeKind)}
    seen = Found(in_gold[True], right[True])
    unseen = Found(in_gold[False], right[False])
    sure = sorted((m for m in mistakes if m.confidence >= _SURE), key=lambda m: -m.confidence)
    return Errors(
        unit="spans" if has_spans else "tokens",
        confusions=[Confusion(*pair, count) for pair, count in pairs.most_common()],
        kinds={kind: len(own) for kind, own in by_kind.items()},
        seen=seen,
        unseen=unseen,
        examples=[mistake for own in by_kind.values() for mistake in _typical(own)],
        suspects=_distinct(sure)[:_SUSPECTS],
    )


def _overlapping(extents: Iterable[Extent]) -> Iterator[list[Extent]]:
    """Yield groups that no span reaches out of. Each is one mistake, however many its pieces."""
    group: list[Extent] = []
    for extent in sorted(extents):
        start, _, _ = extent
        if group and start >= max(end for _, end, _ in group):
            yield group
            group = []
        group.append(extent)
    if group:
        yield group


def _mistake(
    text: _Text, group: list[Extent], confidences: Sequence[float], outside: str, place: str
) -> Mistake:
    gold = [extent for extent in group if extent in text.gold]
    predicted = [extent for extent in group if extent in text.predicted]
    kind: MistakeKind = "miss" if gold else "false alarm"
    if gold and predicted:
        has_same_bounds = gold[0][:2] == predicted[0][:2]
        kind = "wrong type" if has_same_bounds else "wrong boundary"
    start = min(start for start, _, _ in group)
    end = max(end for _, end, _ in group)
    tokens = text.tokens_of(start, end)
    context = text.offsets[max(0, tokens.start - _CONTEXT) : tokens.stop + _CONTEXT]
    context = context or [(start, end)]
    context_start, _ = context[0]
    _, context_end = context[-1]
    return Mistake(
        kind=kind,
        gold=next((label for _, _, label in gold), outside),
        predicted=next((label for _, _, label in predicted), outside),
        place=place,
        before=text.bracketed((), context_start, start),
        gold_text=text.bracketed(gold, start, end),
        predicted_text=text.bracketed(predicted, start, end),
        after=text.bracketed((), end, context_end),
        confidence=round(min(confidences[tokens], default=0), 4),
    )


def _typical(mistakes: list[Mistake]) -> list[Mistake]:
    """Pick the first of each confusion, from the commonest down, then the second, and so on."""
    sizes = Counter((m.gold, m.predicted) for m in mistakes)
    taken: Counter[tuple[str, str]] = Counter()

    def turn(mistake: Mistake) -> tuple[int, int]:
        pair = mistake.gold, mistake.predicted
        taken[pair] += 1
        return taken[pair], -sizes[pair]

    return sorted(_distinct(mistakes), key=turn)[:_EXAMPLES]


def _distinct(mistakes: list[Mistake]) -> list[Mistake]:
    """Keep the first of the mistakes that read the same."""
    firsts: dict[tuple[str, str], Mistake] = {}
    for mistake in mistakes:
        firsts.setdefault((mistake.gold_text, mistake.predicted_text), mistake)
    return list(firsts.values())
