"""`auxtag errors`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from auxtag.cli.options import ALLOW_STDIN, MODEL, Encoding, Json, says
from auxtag.cli.output import as_text, print_json, print_sheet, say

if TYPE_CHECKING:
    from auxtag.measures.mistakes import Mistake

_MOST_SUSPECTS = 5


def errors(
    model: Annotated[str, says(MODEL)],
    source: Annotated[
        str, ALLOW_STDIN, says("A labelled file, or a folder with a test file; `:COLUMN` too.")
    ],
    /,
    *,
    task: Annotated[str | None, says("The task, by default the main one.")] = None,
    out: Annotated[
        str | None, says("The page to write; by default errors.html, or none with `--json`.")
    ] = None,
    encoding: Encoding = "utf-8",
    json: Json = False,
) -> None:
    """Show what a model gets wrong, with examples."""
    from auxtag.api import errors as api
    from auxtag.reports.mistakes import mistake_tables, note_on_learning

    page = out or (None if json else "errors.html")
    found = api.errors(model, source, task=task, out=page, encoding=encoding)
    if json:
        print_json(found.to_dict())
        return
    if found.learnt:
        print(f"{note_on_learning(found)}\n")
    for sheet in mistake_tables(found):
        print_sheet(sheet)
    firsts = {mistake.kind: mistake for mistake in reversed(found.examples)}
    _print_mistakes("An example of each kind", list(reversed(firsts.values())))
    _print_mistakes("Gold labels to check", found.suspects[:_MOST_SUSPECTS])
    say(f"The page, with more examples, is {page}" if firsts else "It makes no mistake here.")


def _print_mistakes(title: str, mistakes: Sequence["Mistake"]) -> None:
    if mistakes:
        print(f"{title}\n")
    for mistake in mistakes:
        print(as_text(f"{mistake.kind}, {mistake.place}"))
        for name, text in (("gold  ", mistake.gold_text), ("tagger", mistake.predicted_text)):
            in_context = " ".join(filter(None, (mistake.before, text, mistake.after)))
            print(f"  {name}  {as_text(in_context)}")
        print()
