"""`auxtag train`."""

from typing import Annotated, Any

from auxtag.cli.options import SOURCE, Json, says
from auxtag.cli.output import decimals, print_json, print_scores, print_table


def train(
    source: Annotated[str, says(SOURCE)],
    /,
    *,
    out: Annotated[str, says("The folder for the model.")],
    json: Json = False,
    **options: Any,
) -> None:
    """Train one tagger, on a main task and any auxiliary ones."""
    from auxtag.api import train as api

    result = api.train(source, out=out, **options)
    if json:
        print_json(result.to_dict())
        return
    print("On the test split:")
    print_scores(result.test)
    print()
    rows = [["task", "metric", "dev", "test"]]
    for name in result.tagger.tasks:
        task = result.auxiliary.get(name, result)
        scores = (getattr(split, task.metric) if split else None for split in (task.dev, task.test))
        rows.append([name, task.metric if task.dev or task.test else "", *decimals(*scores)])
    print_table(rows, left=(0, 1))
    print(
        f"\nKept epoch {result.kept_epoch} of {len(result.curve)}, trained at "
        f"{result.train_tokens_per_second:,.0f} tokens a second. The model is in {out}"
    )
