"""No damage to a stored file changes a result unnoticed, or ends in a traceback."""

import re
import shutil

import pytest

from auxtag import AuxtagError, Tagger, study
from auxtag.reports.contrast import Contrast
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder

DAMAGES = {
    "cut": lambda content: content[: len(content) // 2],
    "emptied": lambda content: b"",
    "garbled": lambda content: b"\xff" + content[1:],
    "edited": lambda content: re.sub(rb"(?s)(.*)(O|[1-8](?=[.,\n]))", rb"\g<1>9", content, count=1),
}


@pytest.fixture(scope="module")
def whole(sample, tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    study(sample, aux="freqbin", seeds=1, train_size=40, jobs=1, out=folder, **tiny)
    return folder


def open_all(path):
    """Read every file that a report or a user of the best model does."""
    folder = StudyFolder(path)
    finished = Finished(folder, folder.read_summary())
    Contrast(finished, *finished.plan.systems).by_frequency()
    Tagger.load(folder.best)


FILES = ["study.json", "runs/*/run.json", "runs/*/test.conll", "words/*", "best/*.json", "best/w*"]


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("pattern", FILES)
def test_damage_is_named(whole, tmp_path, pattern, damage):
    folder = shutil.copytree(whole, tmp_path / "study")
    file = next(folder.glob(pattern))
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    with pytest.raises(AuxtagError, match=f"{re.escape(str(file.parent))}.*(damaged|altered)"):
        open_all(folder)


@pytest.mark.parametrize("pattern", ["study.json", "runs/*/run.json", "best/model.json"])
def test_a_newer_version_asks_for_an_upgrade(whole, tmp_path, pattern):
    file = next(shutil.copytree(whole, tmp_path / "study").glob(pattern))
    file.write_bytes(re.sub(rb'(format_version": )\d+', rb"\g<1>99", file.read_bytes()))
    with pytest.raises(AuxtagError, match=r"version 99.*upgrade auxtag"):
        open_all(tmp_path / "study")


def test_line_ends_that_git_changed_are_no_damage(whole, tmp_path):
    folder = shutil.copytree(whole, tmp_path / "study")
    for file in [*folder.rglob("*.json"), *folder.rglob("*.conll")]:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    key = next(folder.glob("runs/*")).name
    open_all(folder)
    changed, original = (StudyFolder(f).read_predictions(key, "test") for f in (folder, whole))
    assert changed == original
