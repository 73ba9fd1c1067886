"""The model card of an export, in Markdown."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from auxtag.exceptions import AuxtagError
from auxtag.nn.pretrained import locations
from auxtag.runtime.codec import plain_types
from auxtag.runtime.engine import Parts
from auxtag.runtime.labelling import Labelling
from auxtag.runtime.lookups.kinds import kind_of
from auxtag.runtime.tokeniser import ATOMS, LANGUAGE, cuts_atoms
from auxtag.spec.folder import Model


def model_card(model: Model, parts: Parts, **facts: object) -> str:
    """Write an export's card. `facts` are its `name`, `to`, `int8` and `agreement`."""
    templates = Environment(
        loader=PackageLoader("auxtag.exports"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["code"] = _code
    task = parts.outputs[0].decoder.task
    card = model.card
    return templates.get_template("card.md").render(
        facts,
        task=task,
        labels=shown_labels(task),
        card=card,
        scores=card.scores if card and task.name == model.tasks[0].name else {},
        encoders={_shown(name): _licence(name) for name in card.encoders} if card else {},
        features=list(parts.vocabulary.rows),
        lookups=[(kind_of(each), each.width, each.by_word) for each in parts.lookups],
        feeders=len(parts.feeders),
        has_words=parts.words is not None,
        is_summed=model.architecture.combine != "concat",
        has_characters=model.architecture.characters,
        reads_atoms=task.kind == "spans" or cuts_atoms(model.splitting),
        sees_as_reader=model.splitting == ATOMS,
        has_rules=model.splitting != LANGUAGE,
    )


def shown_labels(task: Labelling) -> Sequence[str]:
    """Give the types of a task's spans, or else its labels."""
    types = plain_types(task.labels) | {rule.label for rule in task.rules}
    return sorted(types) if task.scheme else task.labels


def _code(text: str) -> str:
    """Write any text as Markdown code, so that it is shown as it is."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _shown(encoder: str) -> str:
    """Name an encoder without its place on the exporter's disk, which is nobody else's business."""
    return Path(encoder).name if Path(encoder).is_absolute() else encoder


def _licence(encoder: str) -> str | None:
    """Find the licence that the encoder's own card names."""
    with suppress(AuxtagError, OSError, ImportError):
        found = re.search(r"(?m)^license: *(\S.*)", locations.read_card(encoder))
        return found and found[1].strip()
    return None
