"""Options that several commands share."""

from typing import Annotated

from cyclopts import Parameter


def _refuse_options(_: object, value: str | None) -> None:
    if value and value.startswith("--"):
        raise ValueError(f"There is no option {value}.")


ALLOW_STDIN = Parameter(allow_leading_hyphen=True, validator=_refuse_options)
"""For a path that can be `-`, which Cyclopts would otherwise take for an option."""

Encoding = Annotated[str, Parameter(help="The encoding of the input files.")]
Json = Annotated[bool, Parameter(help="Print the results as JSON.")]
Outside = Annotated[
    str | None,
    Parameter(
        help="The label that marks nothing, or `none`. By default `O`, `o` or `_`, if present.",
        allow_leading_hyphen=True,
    ),
]
Repeated = Annotated[tuple[str, ...], Parameter(consume_multiple=False, json_list=False)]
