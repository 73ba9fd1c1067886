"""Options that several commands share."""

from typing import Annotated

from cyclopts import Parameter


def _refuse_options(_: object, value: str | None) -> None:
    if value and value.startswith("--"):
        raise ValueError(f"There is no option {value}.")


ALLOW_STDIN = Parameter(allow_leading_hyphen=True, validator=_refuse_options)
"""Marks a path that can be `-`, which Cyclopts would otherwise take for an option."""

SOURCE = "A file, or a folder of train, dev and test files, optionally followed by `:COLUMN`."
MODEL = "The folder that `train` wrote, or a study's `best` folder."


def says(help: str) -> Parameter:
    """Give a parameter its text in `--help`."""
    return Parameter(help=help)


Encoding = Annotated[
    str, says("The encoding of the input files, such as `latin-1`, or `FILE=latin-1` for one.")
]
Int8 = Annotated[bool, Parameter("--int8", help="8 bits: faster, and a few labels change.")]
Json = Annotated[bool, says("Print the results as JSON.")]
Outside = Annotated[
    str | None,
    Parameter(
        help="The label that marks nothing, or `none`. By default `O`, `o` or `_`, if present.",
        allow_leading_hyphen=True,
    ),
]
Repeated = Annotated[tuple[str, ...], Parameter(consume_multiple=False, json_list=False)]
