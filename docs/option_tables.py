"""Write the docs' tables of options from their declarations: `python -m docs.option_tables`."""

import re
from collections.abc import Sequence
from pathlib import Path

from auxtag.settings import Option, declared
from auxtag.studies.design.options import Options
from auxtag.training.options import RunOptions
from auxtag.training.recipe import RECIPES, Recipe

PAGES = [Path(__file__).with_name(name) for name in ("training.md", "studies.md")]
_MARKED = re.compile(r"(<!-- table of (\w+) -->\n).*?(<!-- end of table -->)", re.DOTALL)


def table(name: str) -> str:
    """Of a recipe's settings, the options that the three verbs share, or a study's own."""
    if name == "Recipe":
        header = ["Setting", "Flag", *(f"`{recipe}`" for recipe in RECIPES), "Meaning"]
        rows = [
            _row(key, option, *(getattr(recipe, key) for recipe in RECIPES.values()))
            for key, option in declared(Recipe).items()
        ]
    else:
        model = {"RunOptions": RunOptions, "Options": Options}[name]
        inherited = declared(RunOptions) if model is Options else {}
        header = ["Key", "Flag", "Default", "Meaning"]
        rows = [
            _row(key, option, model.model_fields[key].get_default())
            for key, option in declared(model).items()
            if option != inherited.get(key)
        ]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _row(key: str, option: Option, *defaults: object) -> Sequence[str]:
    flag = "--" + key.replace("_", "-") if option.flag is True else option.flag
    meaning = option.help + " There may be several." * option.repeated
    return [f"`{key}`", f"`{flag}`" if flag else "", *map(_shown, defaults), meaning]


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).lower() if isinstance(value, int | str) else ""


def current(page: Path) -> str:
    """The page's text, with its tables as they should be."""
    return _MARKED.sub(lambda m: m[1] + table(m[2]) + m[3], page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(current(page), encoding="utf-8")
