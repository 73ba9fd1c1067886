"""The flags of `train`, `study` and `advise`, made from the declarations of their options."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args, get_origin

from cyclopts import Parameter
from pydantic.fields import FieldInfo

from auxtag.cli.options import Repeated
from auxtag.exceptions import AuxtagError, check_names
from auxtag.settings import Option, declared
from auxtag.studies.design.options import AdviceOptions, Options
from auxtag.training.options import RunOptions
from auxtag.training.recipe import Recipe

_MODELS = {"train": RunOptions, "advise": AdviceOptions, "study": Options}
_SET = Parameter(help="Any other setting, as KEY=VALUE. May be repeated.", group="Recipe")


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each option. Those that the user gives become its `**options`."""
    model = _MODELS[command.__name__]
    options = declared(model, Recipe)
    fields = model.model_fields | Recipe.model_fields
    flags = {key: _flag(key, option, fields[key]) for key, option in options.items() if option.flag}
    turn_off = [key for key, option in options.items() if isinstance(option.flag, str)]

    def run(*sources: str, set: Repeated = (), **given: Any) -> None:
        off = {key: False for key in turn_off if given.pop(key, False)}
        settings = dict(map(_setting, set))
        command(*sources, **given | off | settings)

    *own, rest = inspect.signature(command).parameters.values()
    for key, annotation in (flags | {"set": Annotated[Repeated | None, _SET]}).items():
        own.append(inspect.Parameter(key, rest.KEYWORD_ONLY, default=None, annotation=annotation))
    run.__doc__ = command.__doc__
    vars(run)["__signature__"] = inspect.Signature(own)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    return run


def _flag(key: str, option: Option, field: FieldInfo) -> Any:
    """Make the annotation from which Cyclopts builds an option's flag."""
    kind: Any
    help = option.help
    if option.repeated:
        kind = Repeated
        help += " May be repeated."
    elif option.text:
        kind = str
    else:
        kind = _plain(field.annotation)
    if kind is not bool and not field.is_required() and field.default:
        help += f" By default `{field.default}`."
    name = None
    group = "Recipe"
    negative = []
    if isinstance(option.flag, str):
        name = option.flag
        help = f"Turn off {help[0].lower()}{help[1:]}"
    elif key not in Recipe.model_fields:
        group = "Parameters"
        if kind is bool:
            # The negative overrides a study file, as `--set` does for a recipe's settings.
            negative = [f"--no-{key.replace('_', '-')}"]
    spelling = Parameter(name, negative=negative, allow_leading_hyphen=option.text)
    return Annotated[kind | None, spelling, Parameter(help=help, group=group)]


def _plain(annotation: Any) -> Any:
    """Find what the command line parses: a truth value, a number, one of some choices, or text."""
    if annotation in (bool, int, float) or get_origin(annotation) is Literal:
        return annotation
    return _plain(get_args(annotation)[0]) if get_args(annotation) else str


def _setting(item: str) -> tuple[str, str]:
    key, equals, value = item.partition("=")
    if not equals:
        raise AuxtagError(f"--set {item}: expected KEY=VALUE, such as dropout_prob=0.5")
    key = key.replace("-", "_")
    check_names([key], Recipe.model_fields, "setting")
    return key, value
