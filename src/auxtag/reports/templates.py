"""The HTML templates beside this file, in which all that is filled in stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(name: str, **values: object) -> bytes:
    templates = Environment(
        loader=PackageLoader("auxtag.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template(f"{name}.html.jinja").render(values)
    return page.encode(errors="backslashreplace")  # A file's name need not be UTF-8.
