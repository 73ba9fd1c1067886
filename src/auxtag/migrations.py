"""All that auxtag knows of what earlier releases stored.

`open_record` hands every other module a record in today's format. The other functions find what an
earlier release stored under another name or hash, which takes the data or the plan to work out.
Nothing is moved or renamed, so a folder keeps its runs in place.

| Format  | Brought                                                                              |
|---------|--------------------------------------------------------------------------------------|
| model 3 | rules of splitting; an encoder is known by its weights' values, not by their file    |
| model 4 | tasks of spans; a tokeniser's name as `splitting`; stored graphs; keys for words     |
| study 2 | the plan, in `study.json`                                                            |
| study 3 | checksums                                                                            |
| study 4 | `steps/`, with keys of their own for trainings; calibration; `split_version`         |
| study 5 | `conventions`; digests that cover documents                                          |

The runtime cannot import this module, so `runtime/exported.py` reads the older exports itself.
"""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from auxtag.records import fingerprint, parse_record, write_record
from auxtag.runtime.keys import key_of

if TYPE_CHECKING:
    from auxtag.data.corpus import Corpus, Sentence
    from auxtag.steps.step import Step
    from auxtag.steps.training import Train
    from auxtag.studies.design.plan import Plan
    from auxtag.studies.results.records import Analysis, Race
    from auxtag.training.run import Run

Values = dict[str, Any]
"""The JSON object of a stored record."""

INHERITED_DRAFT = re.compile(
    r"\.((model|study|export|run|training)\.json"
    r"|(checkpoint|lesson|weights-[0-9a-f]{16})\.safetensors)\.\d+\.tmp"
)
"""The name of what an earlier release left behind if it was killed in mid-write."""


def open_record(
    path: Path, *, kind: str, version: int, remedy: str = "use another folder"
) -> Values:
    """Read a record of any release, check it, and upgrade it.

    Args:
        path: A file that `write_record` wrote.
        kind: What it should be, such as `model`.
        version: Today's format of that kind. A later one is refused.
        remedy: What the user can do if it is damaged.

    Returns:
        Its values in today's format. Its `format_version` and `checksum` are those of the file.
    """
    record = parse_record(path, kind=kind, version=version, remedy=remedy)
    if "checksum" not in record:
        record["checksum"] = fingerprint(record)
    for last_version, upgrade in _UPGRADES.get(kind, ()):
        if record["format_version"] <= last_version:
            record = upgrade(record)
    return record


def _with_splitting(model: Values) -> Values:
    """Name the tokeniser of a model that has no rules, which is spaCy's English."""
    return model | {"splitting": model.get("splitting") or "en"}


def _with_keys(model: Values) -> Values:
    """Hash the values of features. Of two that meet in one key, the earlier keeps its row."""
    features = {
        feature: {key_of(value): row for value, row in reversed(rows.items())}
        for feature, rows in model["features"].items()
    }
    return model | {"features": features}


def _with_plan(study: Values) -> Values:
    """Infer the plan of a study that could only have one baseline, one test set and no folds."""
    result = study.get("result")
    if result is None:
        return study
    systems = [
        {
            "name": system["name"],
            "candidate": system["name"],
            "baseline": "baseline",
            "runs": [[key] for key in study["runs"][system["name"]]],
            "left_out": system["left_out"],
        }
        for system in (result["baseline_system"], *result["systems"])
    ]
    return study | {"plan": result | {"systems": systems}}


def _with_conventions(study: Values) -> Values:
    """Spell out the `split_version` under which a folder's first study was planned."""
    split_version = study.get("split_version", 1)
    conventions = {
        "whole_documents": split_version >= 2,
        "rotation": split_version >= 3,
        "stages": split_version >= 3,
        "outside_bias": split_version >= 3,
        "cautious": False,
        "inherits_runs": True,
    }
    return study | {"conventions": conventions}


def _with_all_findings(run: Values) -> Values:
    """Fill in what scoring did not yet find out."""
    return {"predictions": None, "calibration": None, "outside_bias": 0.0} | run


_UPGRADES: dict[str, list[tuple[int, Callable[[Values], Values]]]] = {
    "model": [(3, _with_splitting), (3, _with_keys)],
    "study": [(1, _with_plan), (4, _with_conventions)],
    "run": [(4, _with_all_findings)],
}
"""The upgrades of each kind of record, in order, each with the last format that needs it."""


def has_inherited_digest(digest: str, encoder: Path, tokenizer: bytes) -> bool:
    """Tell whether an encoder's folder is the one that a model of format 2 knows by `digest`.

    Args:
        digest: The model's hash, of the weights' file and then of `tokenizer`.
        encoder: The encoder's folder.
        tokenizer: A description of what the encoder's tokenizer does.
    """
    weights = encoder / "model.safetensors"
    if not weights.is_file():
        return False
    with weights.open("rb") as file:
        found = hashlib.file_digest(file, "sha256")
    found.update(tokenizer)
    return digest == found.hexdigest()


def inherited_digests(corpus: "Corpus") -> dict[str, str]:
    """Hash each split, and `all` of them, as up to study format 4: by tokens and labels alone.

    Sentences that are views of documents were learnt and scored otherwise then. A part that has
    any is left out, so that it keeps today's digest and matches no run of that time.
    """
    parts: dict[str, list[Sequence[Sentence]]] = {
        "train": [corpus.train],
        "dev": [corpus.dev],
        "test": [corpus.test],
        "all": [corpus.train, corpus.dev, corpus.test],
    }
    digests = {}
    for name, splits in parts.items():
        if not any(sentence.origin for split in splits for sentence in split):
            content = [[(s.tokens, s.labels) for s in split] for split in splits]
            digests[name] = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    return digests


def inherited_folder(study: Path, step: "Step") -> Path | None:
    """Find a step's work in a study up to format 3, where all of a run shared one folder."""
    key = _former_key(cast("Train", step).run)  # Every step of a study has a run.
    if key and (study / "runs" / key).is_dir():
        return study / "runs" / key
    return None


def add_training_records(study: Path) -> None:
    """Give each run's folder of a study up to format 3 a training record, copied from its run's."""
    for model in study.glob("runs/*/model"):
        run = model.with_name("run.json")
        training = model.with_name("training.json")
        if run.exists() and not training.exists():
            remedy = "delete it, and repeat the command"
            record = open_record(run, kind="run", version=5, remedy=remedy)
            for stamp in ("format", "format_version", "checksum"):
                del record[stamp]
            write_record(training, record, kind="training", version=4)


def upgraded_analyses(analyses: Sequence["Analysis"], plan: "Plan") -> list["Analysis"]:
    """Give the systems of `plan` today's identities, where a study up to format 3 named them."""
    identities = dict(
        zip(_former_identities(plan), (s.identity for s in plan.systems), strict=True)
    )

    def today(identity: str) -> str:
        return identities.get(identity, identity)

    return [
        analysis.model_copy(
            update={
                "baseline": today(analysis.baseline),
                "candidates": sorted(map(today, analysis.candidates)),
                "primary": analysis.primary and today(analysis.primary),
            }
        )
        for analysis in analyses
    ]


def upgraded_race(race: "Race", plan: "Plan") -> "Race":
    """Give a race today's identity, if a study of format 3 ran it for this plan."""
    names = [system.name for system in plan.systems]
    systems = list(zip(names, _former_identities(plan), strict=True))
    former_identity = fingerprint([systems, plan.seeds, plan.primary, plan.options.budget])
    if race.identity != former_identity:
        return race
    return race.model_copy(update={"identity": plan.identity})


def _former_identities(plan: "Plan") -> list[str | None]:
    return [_former_key(replace(system.runs[0][0], seed=0)) for system in plan.systems]


def _former_key(run: "Run") -> str | None:
    """Compute a run's key in a study up to format 3, unless the weights there were faulty."""
    meets_every_word = len(run.tasks) == 1 or run.recipe.sampling == "proportional"
    is_sound = run.recipe.average_epochs or meets_every_word
    return fingerprint(run.describe()) if is_sound else None
