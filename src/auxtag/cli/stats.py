"""`auxtag stats`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from auxtag.cli.options import ALLOW_STDIN, SOURCE, Encoding, Json, Outside, says
from auxtag.cli.output import decimals, print_json, print_table, say

if TYPE_CHECKING:
    from auxtag.measures.label_stats import LabelStats

_HISTOGRAM_LABELS = 25
_BAR_WIDTH = 30


def stats(
    source: Annotated[str, ALLOW_STDIN, says(SOURCE)],
    /,
    *others: Annotated[str, says("More sources, to compare side by side.")],
    r2: Annotated[bool, Parameter("--r2"), says("How well labels predict word frequency.")] = False,
    keep_docstart: Annotated[bool, says("Count each `-DOCSTART-` row as a sentence.")] = False,
    outside: Outside = None,
    encoding: Encoding = "utf-8",
    json: Json = False,
) -> None:
    """Measure the label distribution of corpora, with their splits pooled."""
    from auxtag.formats.corpora import read_corpus
    from auxtag.measures.label_stats import label_stats

    corpora = [
        read_corpus(each, keep_docstart=keep_docstart, outside=outside, encoding=encoding)
        for each in (source, *others)
    ]
    results = [label_stats(corpus, r2=r2) for corpus in corpora]
    if json:
        print_json([result.to_dict() for result in results])
        return
    columns = [_measures(result, r2) for result in results]
    print_table((name, *(column[name] for column in columns)) for name in columns[0])
    for corpus, result in zip(corpora, results, strict=True):
        first = corpus.sentences[0]
        pairs = [f"{t}/{label or '_'}" for t, label in zip(first.tokens, first.labels, strict=True)]
        say("", " ".join([corpus.name, "opens with", *pairs[:8]]), "")
        _print_histogram(result)


def _measures(result: "LabelStats", r2: bool) -> dict[str, str]:
    fractions = {
        "type/token ratio": result.ttr,
        "outside share": result.outside_share,
        "kurtosis": result.kurtosis,
        "entropy": result.entropy,
        "entropy without outside": result.entropy_no_outside,
    }
    if r2:
        fractions["label-frequency R²"] = result.frequency_r2
    return {
        "": result.name,
        "sentences": f"{result.sentences:,}",
        "tokens": f"{result.tokens:,}",
        "labels": f"{result.labels:,}",
        "scheme": result.scheme or "plain",
        "outside label": result.outside or "none",
        **dict(zip(fractions, decimals(*fractions.values()), strict=True)),
    }


def _print_histogram(result: "LabelStats") -> None:
    counts = list(result.label_counts.items())
    shown = counts[:_HISTOGRAM_LABELS]
    rest = counts[_HISTOGRAM_LABELS:]
    if len(rest) > 1:
        rest = [(f"({len(rest)} more)", sum(count for _, count in rest))]
    total = sum(result.label_counts.values())
    largest = max(count for _, count in shown + rest)
    rows = [(result.name, "tokens", "share", "")]
    for label, count in shown + rest:
        rows.append((label, f"{count:,}", f"{count / total:.1%}", _bar(count / largest)))
    print_table(rows, left=(0, 3))


def _bar(fraction: float) -> str:
    whole, eighths = divmod(max(1, round(8 * _BAR_WIDTH * fraction)), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths]
