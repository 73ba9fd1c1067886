"""`auxtag train`."""

from typing import TYPE_CHECKING, Annotated, Any

from auxtag.cli.options import SOURCE, Json, says
from auxtag.cli.output import decimals, print_json, print_scores, print_table, say

if TYPE_CHECKING:
    from auxtag.api.train import TrainResult

_MOST_KINDS = 25


def train(
    *source: Annotated[
        str, says(f"{SOURCE} There may be several, or none with `--noisy`, or `--names` and text.")
    ],
    out: Annotated[str, says("The folder for the model. A stopped training resumes from it.")],
    bundle_encoder: Annotated[bool, says("Copy a frozen `--encoder` into that folder.")] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Train one tagger, on a main task and all else that is given."""
    from auxtag.api import train as api

    result = api.train(*source, out=out, bundle_encoder=bundle_encoder, **options)
    if json:
        print_json(result.to_dict())
        return
    if "test" in result.not_gold:
        _print_agreement(result)
    else:
        _print_scores(result)
    bias = result.outside_bias
    if bias:
        print(
            f"Dev gave the outside label a bias of {bias:+g}, so the model marks "
            f"{'more' if bias < 0 else 'less'}; `tag --outside-bias` sets another."
        )
    say(
        f"Kept epoch {result.kept_epoch} of {len(result.curve)}, trained at "
        f"{result.train_tokens_per_second:,.0f} tokens a second. The model is in {out}"
    )


def _print_agreement(result: "TrainResult") -> None:
    print(f"{getattr(result.test, result.metric):.1f}% {result.tested_on}.")
    print("That does not say how good the model is. To find out, label some text and give --test.")


def _print_scores(result: "TrainResult") -> None:
    print(f"On {result.tested_on}:")
    _print_kinds(result)
    print_scores(result.test)
    print(f"Confidences are off by {result.confidence_error:.1f} points on average\n")
    splits = [split for split in ("dev", "test") if split not in result.not_gold]
    rows = [["task", "metric", *splits]]
    for name in result.tagger.tasks:
        task = result.auxiliary.get(name, result)
        metric = task.metric if task.dev or task.test else ""
        rows.append([name, metric, *_figures(task, task.metric, splits)])
    if result.teacher:
        figures = _figures(result.teacher, result.metric, splits)
        rows.append(["its teacher", result.metric, *figures])
    print_table(rows, left=(0, 1))
    low, high = result.test_interval
    print(f"\nOn other such test sets, expect {low:.1f} to {high:.1f} (95% interval).")
    if result.tested_on != "the test split":
        print("The saved model then learnt those sentences too, so it should do a little better.")


def _figures(result: object, metric: str, splits: list[str]) -> list[str]:
    scores = (getattr(result, split) for split in splits)
    values = [getattr(each, metric) if each else None for each in scores]
    return decimals(*values)


def _print_kinds(result: "TrainResult") -> None:
    has_spans = result.test.scheme is not None
    counts = result.train_counts
    table = result.test.span_types if has_spans else result.test.labels
    kinds = [kind for kind in {**table, **counts} if has_spans or kind != result.test.outside]
    rows = [["type" if has_spans else "label", "in train", "in test", "precision", "recall", "F1"]]
    for kind in kinds[:_MOST_KINDS]:
        row = table.get(kind)
        scores = (row.precision, row.recall, row.f1) if row else (None, None, None)
        in_train = counts.get(kind, 0)
        in_test = row.gold if row else 0
        rows.append([kind, f"{in_train:,}", f"{in_test:,}", *decimals(*scores)])
    print_table(rows)
    rest = kinds[_MOST_KINDS:]
    if rest:
        print(f"and {len(rest):,} rarer ones, which --json lists")
    print()
