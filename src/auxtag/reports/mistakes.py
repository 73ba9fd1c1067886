"""A tagger's mistakes as tables, for the terminal and for pages."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from auxtag.formats.predictions import Tagged
from auxtag.measures.mistakes import Errors, Marked, analyse
from auxtag.measures.scores import percent
from auxtag.outputs import claim_file, write_file
from auxtag.reports.sheets import COUNT, TEXT, Sheet
from auxtag.reports.templates import render
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.records import StoredSystem

_SHARE = "{:.0f}%"
_MOST_CONFUSIONS = 10
_STAMP = b'<meta name="generator" content="auxtag errors">'


def mistake_tables(errors: Errors) -> list[Sheet]:
    """Tabulate mistakes by kind, by confusion and by seen words. Empty tables are left out."""
    total = sum(errors.kinds.values())
    words = {"seen": errors.seen, "unseen": errors.unseen}
    sheets = [
        Sheet(
            name="kinds",
            title="Mistakes by kind",
            columns={"kind": TEXT, "count": COUNT, "share": _SHARE},
            rows=[(kind, n, percent(n, total)) for kind, n in errors.kinds.items() if n],
        ),
        Sheet(
            name="confusions",
            title="The commonest confusions",
            columns={"gold": TEXT, "predicted": TEXT, "count": COUNT},
            rows=[(c.gold, c.predicted, c.count) for c in errors.confusions[:_MOST_CONFUSIONS]],
        ),
        Sheet(
            name="words",
            title=f"Gold {errors.unit}, by whether training had their words",
            columns={"words": TEXT, "gold": COUNT, "found": _SHARE},
            rows=[(k, f.gold, percent(f.right, f.gold)) for k, f in words.items() if f and f.gold],
        ),
    ]
    return [sheet for sheet in sheets if sheet.rows]


def note_on_learning(errors: Errors) -> str:
    """Say what became of the text that the model has learnt, if there was any."""
    if not errors.learnt:
        return ""
    if errors.seen:
        return f"Left out {errors.learnt:,} sentences that the model has learnt."
    return (
        "The model has learnt all of this text, so there is no fair score. These are the places "
        "where it still disagrees with your labels; on new text it will make more mistakes."
    )


def claim_page(path: Path) -> None:
    """Refuse to replace a file that is no page of `auxtag errors`."""
    refusal = "is no page that `auxtag errors` wrote; give another --out"
    claim_file(path, is_own=lambda page: _STAMP in page.read_bytes(), refusal=refusal)


def write_page(errors: Errors, path: Path, *, title: str) -> None:
    """Write the page of `auxtag errors` to a file that has been claimed."""
    sheets = mistake_tables(errors)
    note = note_on_learning(errors)
    page = render("errors", title=title, note=note, errors=errors, sheets=sheets)
    write_file(path, page)


def errors_in_study(finished: Finished, system: StoredSystem) -> Errors | None:
    """Analyse the mistakes of a system's first round on the main test set.

    A confidence is the share of seeds that agree. A folder that holds no word counts gives `None`.
    """
    rounds = finished.rounds(system)
    first_round = rounds[0]
    known = finished.word_counts(system, *first_round)
    if known is None:
        return None
    records = finished.records(system, first_round[0])

    def agreement(labels: Sequence[str]) -> float:
        return labels.count(labels[0]) / len(labels) if len(labels) > 1 else 0

    def marked(words: Mapping[str, int], versions: Sequence[Tagged]) -> Marked:
        first = versions[0]
        by_token = zip(*(version.in_full().predicted for version in versions), strict=True)
        return Marked(
            tokens=first.tokens,
            gold=first.gold,
            predicted=first.predicted,
            confidences=[agreement(labels) for labels in by_token],
            is_seen=[bool(words.get(token)) for token in first.tokens],
            spanned=first.spanned,
        )

    runs = (finished.predictions(system, *seeds) for seeds in rounds)
    sentences = (marked(words, versions) for words, *versions in zip(known, *runs, strict=True))
    return analyse(
        sentences,
        has_spans=records[0].test.scheme is not None,
        outside=records[0].test.outside,
        place=lambda sentence, _: f"test sentence {sentence + 1}",
    )
