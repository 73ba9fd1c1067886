"""Formats that mark spans by their offsets in a text, as annotation tools do."""

from auxtag.formats.plumbing.base import Format

ANNOTATED: dict[str, type[Format]] = {}
