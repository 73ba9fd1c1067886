"""Checked settings, and the one declaration of each that users can give.

The flag, the keyword, the study file's key and the row in the docs all come from `option`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import Parameter, signature
from typing import Any, Literal, Self, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from auxtag.exceptions import AuxtagError

Verb = TypeVar("Verb", bound=Callable[..., Any])


class Frozen(BaseModel):
    """Settings that cannot change, and in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, **settings: Any) -> Self:
        """Build the model from the user's settings, raising the first fault as an `AuxtagError`."""
        try:
            return cls(**settings)
        except ValidationError as error:
            fault = error.errors()[0]
            message = f"{fault['loc'][0]}: {fault['msg']}; got {fault['input']!r}"
            raise AuxtagError(message) from None


def unless_changed(default: Any) -> Any:
    """Declare a field that is left out of run keys at its default, so adding it changes none."""
    return Field(default=default, exclude_if=lambda value: value == default)


@dataclass(frozen=True)
class Option:
    """How a setting is described and spelt, as a flag and in a study file."""

    help: str
    flag: bool | str = True
    """`False` leaves a recipe's setting to `--set`. A text is the flag that turns a switch off."""
    text: bool = False
    """Whether the flag takes any text, such as `30m` for a number or `-` for a label."""
    path: Literal["always", "if it exists", "in tasks"] | None = None
    """When, in a study file, its value starts from the data folder."""
    repeated: bool = False
    """Whether it takes several values, which follows from the field's type."""


def option(help: str, default: Any = ..., *, added: bool = False, **spelling: Any) -> Any:
    """Declare a field that users can give.

    Args:
        help: The text for `--help` and the docs.
        default: Its value if it is not given. Without one, the field is required.
        added: Whether run keys leave it out at its default, as with `unless_changed`.
        **spelling: Further fields of `Option`.
    """
    field = unless_changed(default) if added else Field(default=default)
    field.metadata.append(Option(help, **spelling))
    return field


def declared(*models: type[Frozen]) -> dict[str, Option]:
    """Collect the options among the fields of `models`, by name."""
    return {
        name: replace(found, repeated=get_origin(field.annotation) in (list, dict))
        for model in models
        for name, field in model.model_fields.items()
        for found in field.metadata
        if isinstance(found, Option)
    }


def with_keywords(model: type[Frozen]) -> Callable[[Verb], Verb]:
    """Name the options of `model` in the signature of a function that takes `**options`."""

    def decorate(verb: Verb) -> Verb:
        old = signature(verb)
        *own, rest = old.parameters.values()
        named = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=model.model_fields[name].default)
            for name in declared(model)
            if name not in old.parameters
        ]
        vars(verb)["__signature__"] = old.replace(parameters=[*own, *named, rest])
        return verb

    return decorate
