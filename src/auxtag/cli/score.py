"""`auxtag score`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from auxtag.cli.options import ALLOW_STDIN, Encoding, Json, Outside, says
from auxtag.cli.output import decimals, print_json, print_scores, print_table, say

if TYPE_CHECKING:
    from auxtag.measures.scores import LabelScores


def score(
    gold: Annotated[str, ALLOW_STDIN, says("A file, or a folder with a test file; `:COLUMN` too.")],
    predicted: Annotated[str | None, ALLOW_STDIN, says("A file, or `-` for stdin.")] = None,
    /,
    *,
    train: Annotated[str | None, says("The training data, to score unseen words apart.")] = None,
    outside: Outside = None,
    scheme: Annotated[str | None, says("`IO` scores each run of one type as a span.")] = None,
    encoding: Encoding = "utf-8",
    json: Json = False,
) -> None:
    """Score predictions against gold labels, in percent.

    Without PREDICTED, the last two columns of GOLD are the gold and the predicted labels.
    """
    from auxtag.api import score as scoring

    scores = scoring.score(
        gold, predicted, train=train, outside=outside, scheme=scheme, encoding=encoding
    )
    if json:
        print_json(scores.to_dict())
        return
    _print_by_name("label", scores.labels)
    if scores.span_types:
        _print_by_name("span type", scores.span_types)
    print_scores(scores)
    say(f"Signature: {scores.signature}")


def _print_by_name(heading: str, table: Mapping[str, "LabelScores"]) -> None:
    rows: list[Sequence[str]] = [(heading, "gold", "predicted", "precision", "recall", "F1")]
    for name, row in table.items():
        percentages = decimals(row.precision, row.recall, row.f1)
        rows.append((name, f"{row.gold:,}", f"{row.predicted:,}", *percentages))
    print_table(rows)
    print()
