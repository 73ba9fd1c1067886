"""The manual's examples run, on a part of the sample and with a tiny default recipe."""

import json
import re
import shlex
from pathlib import Path

import pytest

from auxtag import convert, label
from auxtag.formats.registry import FORMATS
from auxtag.labellers.models import KINDS, Kind
from auxtag.signals.derived import DERIVED_TASKS, DerivedTask
from auxtag.studies.design.study_file import options_for
from auxtag.training.recipe import RECIPES
from docs import option_tables
from tests.stand_in import reply

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEEDS_MORE = re.compile("replication/|AUXTAG_DATA|scheduler|auxtag fetch|dslim/")
"""Real corpora, a cluster or the network."""


def examples(page):
    """Each toml and python block, and each `auxtag` command of a sh block."""
    for language, code in re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        parts = re.findall(r"^auxtag .*", code, re.MULTILINE) if language == "sh" else [code]
        if language in ("sh", "toml", "python"):
            yield from ((language, part) for part in parts if not NEEDS_MORE.search(part))


@pytest.fixture
def users_files(sample, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small = RECIPES["default"].model_copy(update=tiny | {"epochs": 1})
    monkeypatch.setitem(RECIPES, "default", small)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    for split in ("train", "dev", "test"):
        sentences = (sample / f"{split}.conll").read_text("utf-8").split("\n\n")[:30]
        for name, width in {"pos": 2, "chunk": 3, "entities": 4}.items():
            rows = (
                "\t".join(row.split("\t")[:width]) for row in "\n\n".join(sentences).split("\n")
            )
            Path(name).mkdir(exist_ok=True)
            Path(name, f"{split}.conll").write_text("\n".join(rows), encoding="utf-8")
    convert("entities/train.conll", "labels.jsonl", to="doccano")
    convert("entities/dev.conll", "corrected.jsonl", to="prodigy")
    convert("entities/test.conll", "test.jsonl", to="doccano")
    Path("new.conll").write_text("Ana\nsang\n")
    Path("new.txt").write_text("Ana sang. Bo left.\n")
    rows = (sample / "train.conll").read_text("utf-8").split("\n\n")[30:70]
    lines = (" ".join(row.split("\t")[0] for row in sentence.split("\n")) for sentence in rows)
    Path("raw.txt").write_text("\n".join(lines), encoding="utf-8")
    texts = Path("raw.txt").read_text("utf-8").split("\n")
    Path("texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    Path("names.tsv").write_text(
        "type\tname\nLOC\tToronto\nLOC\tNew York\nPER\tMaria\nPER\tDutch\n"
    )
    Path("rules.tsv").write_text("ZIP\t\\b\\d{5}\\b\n")
    Path("types.txt").write_text("PER: a named person\nLOC: a named place\n")
    Path("keys.csv").write_text("keyname,timepress,timerelease\na,0,90\nspace,99,150\nb,400,480\n")
    yield
    DERIVED_TASKS.pop("length", None)


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_the_examples_run(page, auxtag, users_files, toy, server):
    server.answer = lambda request: reply((request["messages"][-1]["content"].split()[0], "PER"))
    names = {"DERIVED_TASKS": DERIVED_TASKS, "DerivedTask": DerivedTask}
    for language, code in examples(page):
        if language == "toml":
            Path("mine.toml").write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, names)
        else:
            code = code.replace("http://localhost:8000/v1", server.url)
            code = re.sub("google-bert/bert-base-cased|FacebookAI/roberta-base", str(toy), code)
            command, _, target = code.partition(" > ")
            status, stdout, stderr = auxtag(*shlex.split(command, comments=True)[1:])
            assert status == 0 and (stdout or "--out" in command), (code, stderr)
            if target:
                Path(target.split()[0]).write_text(stdout, encoding="utf-8")


@pytest.mark.parametrize(
    "page", [*PAGES, *ROOT.glob("replication/*.md")], ids=lambda page: page.name
)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", option_tables.PAGES, ids=lambda page: page.name)
def test_the_tables_of_options_are_current(page):
    assert page.read_text("utf-8") == option_tables.current(page), "python -m docs.option_tables"


def test_the_study_files_of_the_replication_are_valid(data):
    files = sorted(ROOT.glob("replication/**/*.toml"))
    assert files and all(options_for(file, {})[0].out.name == file.stem for file in files)


def test_a_format_and_a_labeller_are_added_as_the_manual_says(auxtag, users_files, monkeypatch):
    names = {}
    for language, code in examples(ROOT / "docs/architecture.md"):
        if language == "python" and re.search("class Bars|def load", code):
            exec(code, names)
    monkeypatch.setitem(FORMATS, "bars", names["Bars"])
    monkeypatch.setitem(KINDS, "auxtag", Kind(names["claims"], names["load"]))
    Path("a.bars").write_text("Ana sang.|0 3 PER\nBo left Oslo.|0 2 PER|8 12 LOC\n")
    assert auxtag("convert", "a.bars", "--to", "doccano", "--out", "a.jsonl").status == 0
    assert auxtag("convert", "a.jsonl", "--to", "bars", "--out", "b.bars").status == 0
    assert Path("b.bars").read_text() == Path("a.bars").read_text()
    assert label("a.bars", model="whole")[0]["spans"][0]["label"] == "ALL"


def test_the_manual_stays_short():
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES) < 20_000
