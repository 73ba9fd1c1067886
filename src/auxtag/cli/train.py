"""`auxtag train`."""

from auxtag.cli.options import Json, Repeated
from auxtag.cli.output import decimals, print_json, print_scores, print_table
from auxtag.cli.run_options import RunOptions


def train(
    source: str,
    /,
    *,
    aux: Repeated = (),
    out: str,
    json: Json = False,
    options: RunOptions | None = None,
) -> None:
    """Train one tagger, on a main task and any auxiliary ones.

    Parameters
    ----------
    source
        A file, or a folder of train, dev and test files, optionally followed by `:COLUMN`.
    aux
        A source or a derived task such as `freqbin`, optionally followed by `@LAYER`,
        `,weight=W` and `,head=crf`. May be repeated; all join the one model.
    out
        The folder for the model.
    """
    from auxtag.api import train as api

    result = api.train(source, aux=aux, out=out, **(options or RunOptions()).arguments())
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
