"""An option is declared once, and a command imports no more than it needs."""

import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import auxtag as package
from auxtag.studies.design.command import command_line

ROOT = Path(__file__).parents[2]
HEAVY = {"torch", "numba", "scipy", "spacy"}


def python(code, *arguments, **how):
    """The JSON on the last line that a new process prints."""
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, **how)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout.splitlines()[-1])


def imported_by(*arguments):
    code = """import atexit, json, sys, auxtag.cli
atexit.register(lambda: print(json.dumps(list(sys.modules))))
auxtag.cli.main()"""
    return set(python(code, *map(str, arguments)))


def test_help_imports_nothing_heavy_and_no_other_command():
    assert not imported_by("--help") & {*HEAVY, "numpy", "pydantic"}
    assert not imported_by("study", "--help") & {*HEAVY, "auxtag.cli.train", "auxtag.cli.report"}


def test_a_recipe_needs_no_pytorch():
    code = """import json, sys, auxtag.training.recipe as recipe
recipe.make_recipe("default", {})
print(json.dumps(list(sys.modules)))"""
    assert not HEAVY.intersection(python(code))


def test_advice_without_a_pilot_needs_no_pytorch(sample):
    assert "torch" not in imported_by("advise", sample, "--aux", "freqbin", "--aux", f"{sample}:2")


USE_THE_NEW_OPTIONS = """
import json
from auxtag.cli.flags import with_flags
from auxtag.studies.design.command import command_line
from auxtag.studies.design.study_file import options_for
from auxtag.training.options import RunOptions
from auxtag.training.recipe import make_recipe
from cyclopts import App
from docs.option_tables import table

def seen(options):
    return [make_recipe("default", options.settings).model_dump().get("clip_norm"), options.notes]

def train(source: str, /, **options):
    found["flag"] = seen(RunOptions.of({"source": source} | options))

found = {
    "keyword": seen(options_for("x", {"clip_norm": 2, "notes": "a"})[0]),
    "file": seen(options_for("here/study.toml", {})[0]),
    "neither": seen(options_for("x", {})[0]),
    "command": command_line({"source": "x", "clip_norm": 2, "notes": ["a", "b"]}),
    "tables": table("Recipe") + table("RunOptions"),
}
app = App(default_command=with_flags(train), result_action="return_none")
app("x --clip-norm 2 --notes a --notes b")
print(json.dumps(found))
"""


def test_one_declaration_gives_flag_keyword_key_command_and_row(tmp_path):
    """The docs' example and a repeatable path are added to a copy of the source."""
    docs = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    source = shutil.copytree(Path(package.__file__).parent, tmp_path / "auxtag")
    for module, before, line in [
        ("recipe", "    def sized(", re.search(r"    clip_norm: .*", docs)[0]),
        ("options", "    settings: dict", '    notes: Several = option("A.", [], path="always")'),
    ]:
        path = source / "training" / f"{module}.py"
        path.write_text(path.read_text("utf-8").replace(before, f"{line}\n{before}"), "utf-8")
    (tmp_path / "here").mkdir()
    (tmp_path / "here/study.toml").write_text('source = "x"\nclip-norm = 2\nnotes = "a"')

    paths = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    found = python(USE_THE_NEW_OPTIONS, cwd=tmp_path, env=os.environ | paths)
    assert (found["flag"], found["keyword"]) == ([2, ["a", "b"]], [2, ["a"]])
    assert (found["file"], found["neither"]) == ([2, [str(Path("here/a"))]], [None, []])
    assert found["command"] == "auxtag study x --clip-norm 2 --notes a --notes b"
    assert "| `clip_norm` | `--clip-norm` | 5 | 5 | 5 | The gradient's" in found["tables"]
    assert "| `notes` | `--notes` |" in found["tables"]


def test_the_shared_options_are_in_the_signature_of_train():
    parameters = inspect.signature(package.train).parameters
    assert {"aux", "out", "dev", "metric", "threads"} < parameters.keys()
    assert (parameters["seed"].default, parameters["encoding"].default) == (1, "utf-8")


@pytest.fixture
def keywords(auxtag, monkeypatch):
    """What `auxtag study` hands to the Python verb for some flags."""

    def run(*flags):
        found = {}
        monkeypatch.setattr("auxtag.cli.study.print_study", lambda *_, **__: None)
        monkeypatch.setattr("auxtag.api.study.study", lambda _, **given: found.update(given))
        assert auxtag("study", *flags).status == 0
        return {key: value for key, value in found.items() if key not in ("vary", "dry_run")}

    return run


def test_only_the_flags_that_are_given_override_a_study_file(keywords):
    assert keywords("x") == {}
    flags = "x --no-controls --unconstrained --outside - --budget 5m --epochs 1 --set epochs=2"
    wanted = {"controls": False, "constrain": False, "outside": "-", "budget": "5m", "epochs": "2"}
    assert keywords(*flags.split()) == wanted


def test_the_command_for_some_keywords_gives_them_back(keywords):
    given = {"also_test": ("a", "b"), "paper_test": False, "learning_rate": 0.5, "head": "crf"}
    assert keywords(*shlex.split(command_line({"source": "x"} | given))[2:]) == given
