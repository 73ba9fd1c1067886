"""What a study may replace in its folder: the results of the same task, and its own best/."""

import logging
from contextlib import suppress
from itertools import chain

from auxtag.data.corpus import Corpus
from auxtag.data.labels import are_of_one_task, count_labels, kinds_of
from auxtag.exceptions import AuxtagError
from auxtag.formats.predictions import Tagged
from auxtag.outputs import set_aside
from auxtag.spec.folder import MODEL_FOLDER, Model, holds_model, read_description, write_model
from auxtag.steps.records import MAIN_TEST
from auxtag.studies.design.plan import Plan
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import Summary

logger = logging.getLogger(__name__)

SHARED_SENTENCES = 0.1
"""The least share at which a corpus counts as an earlier one that was corrected or has grown."""


def check_succession(plan: Plan, folder: StudyFolder) -> None:
    """Refuse a folder that holds a finished study of another task, or a best/ of someone else's."""
    earlier = folder.read_summary()
    tested = _tested(earlier, folder) if earlier.result or earlier.handed_over else []
    name = next(iter(earlier.plan.corpora), None) if earlier.plan else None
    difference = _difference(plan.reader.main, tested, name) if tested else None
    if difference:
        named = f" ({name})" if name else ""
        raise AuxtagError(
            f"{folder.path}: holds a finished study of another task, with other {difference}"
            f"{named}; give another --out"
        )
    _check_best(earlier, folder)


def replace_best(model: Model, folder: StudyFolder) -> str:
    """Write best/, and return the hash by which the next study knows that it is unchanged."""
    stored = folder.read_summary()
    _check_best(stored, folder)
    if stored.best:
        # The old hash would disown the new model, if a kill came before the next summary.
        folder.write_summary(stored.model_copy(update={"best": None}))
    elif holds_model(folder.best):
        _spare_best(folder)
    write_model(model, folder.best)
    return str(read_description(folder.best)["checksum"])


def _check_best(summary: Summary, folder: StudyFolder) -> None:
    """Refuse a best/ that holds anything but the model that the study put there."""
    MODEL_FOLDER.check(folder.best)
    is_known = summary.best and holds_model(folder.best)
    if is_known and summary.best != read_description(folder.best)["checksum"]:
        raise AuxtagError(
            f"{folder.best}: holds a model that this study did not put there; move it away, or "
            "give another --out"
        )


def _spare_best(folder: StudyFolder) -> None:
    """Move aside a best/ that has no hash to go by, unless a run has the same weights."""
    stored = {file.name for file in folder.path.glob("*/*/model/*")}
    if read_description(folder.best).get("weights") not in stored:
        aside = set_aside(folder.best)
        logger.warning("best/ held a model that no run here has; it is now in %s", aside)


def _tested(summary: Summary, folder: StudyFolder) -> list[Tagged]:
    """Read the test sentences of the first run that still has them."""
    for key in chain(*summary.runs.values()):
        with suppress(AuxtagError, FileNotFoundError):
            return folder.read_predictions(key, MAIN_TEST)
    return []


def _difference(main: Corpus, tested: list[Tagged], name: str | None) -> str | None:
    """Say what makes `main` another task than the one of this name and these test sentences."""
    old = kinds_of((label for sentence in tested for label in sentence.gold), main.outside)
    new = kinds_of(count_labels(main.sentences), main.outside)
    if not are_of_one_task(old, new):
        return "labels"
    sentences = {sentence.tokens for sentence in main.sentences}
    shared = sum(sentence.tokens in sentences for sentence in tested)
    return "sentences" if main.name != name and shared < SHARED_SENTENCES * len(tested) else None
