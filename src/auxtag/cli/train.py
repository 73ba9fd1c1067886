"""`auxtag train`."""

from typing import Annotated, Any

from auxtag.cli.options import SOURCE, Json, says
from auxtag.cli.output import decimals, print_json, print_scores, print_table


def train(
    source: Annotated[
        str | None, says(f"{SOURCE} Not needed with `--names` and `--unlabelled`.")
    ] = None,
    /,
    *,
    out: Annotated[str, says("The folder for the model.")],
    bundle_encoder: Annotated[bool, says("Copy a frozen `--encoder` into that folder.")] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Train one tagger, on a main task and all else that is given."""
    from auxtag.api import train as api

    result = api.train(source, out=out, bundle_encoder=bundle_encoder, **options)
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
    if teacher := result.teacher:
        scores = (getattr(split, result.metric) for split in (teacher.dev, teacher.test))
        rows.append(["its teacher", result.metric, *decimals(*scores)])
    print_table(rows, left=(0, 1))
    print(
        f"\nKept epoch {result.kept_epoch} of {len(result.curve)}, trained at "
        f"{result.train_tokens_per_second:,.0f} tokens a second. The model is in {out}"
    )
