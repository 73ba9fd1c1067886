import shlex
from pathlib import Path

import pytest

from auxtag import AuxtagError, study
from auxtag.studies.description import describe
from auxtag.studies.design.command import command_line
from auxtag.studies.design.options import Options
from auxtag.studies.design.plan import Plan
from auxtag.studies.design.study_file import options_for
from auxtag.studies.results.folder import StudyFolder


@pytest.fixture(autouse=True)
def corpora(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [line.split("\t") for line in (sample / "dev.conll").read_text("utf-8").splitlines()]
    for name, column in (("main", 3), ("pos", 1), ("chunk", 2), ("deprels", 0)):
        Path("data", name).mkdir(parents=True)
        text = "".join(f"{row[0]}\t{row[column]}\n" if row[0] else "\n" for row in rows)
        Path("data", name, "train.conll").write_text(text, encoding="utf-8")


def plan(**options):
    return Plan.of(Options.of({"source": "data/main", "seeds": 1} | options))


def names(**options):
    return [system.name for system in plan(**options).systems]


def test_the_preset_is_the_papers_22_systems():
    systems, tasks = plan(preset="paper").systems, ("chunk", "deprels", "pos")
    forms = [*(f"{t}@_" for t in tasks), "freqbin@_", *(f"{t}@_+freqbin@_" for t in tasks)]
    expected = [form.replace("_", layer) for form in forms for layer in "123"]
    assert [system.name for system in systems] == ["baseline", *expected]
    assert {system.runs[0][0].recipe.layers for system in systems} == {3}


def test_pairs_are_made_once_and_a_task_keeps_what_it_sets_for_itself():
    both = ["data/pos", "freqbin"]
    assert names(aux=both, pair_with=both)[1:] == ["pos", "freqbin", "pos+freqbin"]
    assert names(aux=["data/pos,weight=3", "freqbin"], vary={"aux_weight": [0.1, 1]})[1:] == [
        *("pos,weight=3", "freqbin,weight=0.1", "freqbin")
    ]


def test_each_condition_has_a_baseline_of_its_own_and_the_most_data_comes_first():
    found = plan(aux="freqbin", vary={"train_size": [0.5, 1], "characters": [True, False]})
    stored = describe(
        found, StudyFolder(Path("new")), looks=1, command=None, study_file=None
    ).systems
    assert [s.name for s in stored[::2]] == [
        f"baseline [train_size={size}, characters={characters}]"
        for size in ("100%", "50%")
        for characters in ("true", "false")
    ]
    assert [s.baseline for s in stored[1::2]] == [s.name for s in stored[::2]]
    assert stored[0].train_sentences == pytest.approx(2 * stored[-1].train_sentences, abs=1)


def test_sampling_multiplies_candidates_and_sizes_are_ordered_by_sentences():
    assert names(aux="data/pos", vary={"aux_ratio": [0.5, 2]}) == [
        *("baseline", "pos [aux_ratio=0.5]", "pos [aux_ratio=2]")
    ]
    assert names(vary={"train_size": ["10%", 30]})[0] == "baseline [train_size=30]"


def test_the_papers_width_is_the_number_of_tasks():
    found = plan(aux="data/pos", pair_with="freqbin", vary={"width_factor": [1, "tasks"]})
    assert [(s.candidate, s.runs[0][0].recipe.hidden_width) for s in found.systems] == [
        *(("baseline", 100), ("pos", 100), ("freqbin", 100), ("pos+freqbin", 100)),
        *(("baseline", 200), ("pos+freqbin", 200)),
    ]


STUDY_FILE = """\
data = "../data"
source = "main"
aux = ["pos@1", "freqbin"]
primary = "pos@1"
seeds = 2
hidden-width = 7

[vary]
epochs = [1, 2]
"""


def write(text, **how):
    Path("studies").mkdir(exist_ok=True)
    Path("studies/one.toml").write_text(text, **{"encoding": "utf-8"} | how)
    return Path("studies/one.toml")


@pytest.mark.parametrize("how", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_a_study_file_asks_for_the_same_as_keywords(how):
    options, _ = options_for(write(STUDY_FILE, **how), {})
    keywords = plan(aux=["data/pos@1", "freqbin"], seeds=2, hidden_width=7, vary={"epochs": [1, 2]})
    from_file = Plan.of(options)
    assert [(n, r.key) for n, r in from_file.runs()] == [(n, r.key) for n, r in keywords.runs()]
    assert (options.out, from_file.primary) == (Path("studies/runs/one"), "pos@1")


def test_keywords_override_the_file():
    options, _ = options_for(write(STUDY_FILE), {"epochs": 9, "vary": {"hidden_width": [3]}})
    assert (options.settings, options.vary) == ({"epochs": 9}, {"hidden_width": [3]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('source = "x"\nsedes = 3', r"one\.toml: no setting is called 'sedes'; did you mean seeds"),
        ('source = "x"\nseeds = "many"', "seeds: .*integer"),
        ('source = "x"\nepochs = 3\n[vary]\nepochs = [1]', "either one value"),
        ('source = "x"\n[vary]\nseeds = 3', "no setting to vary is called 'seeds'"),
        ('source = "C:\\data"', "not valid TOML.*line 1.*single quotes"),
        ("source = \u201cx\u201d", "line 1.*curly quotation marks"),
        ('source = "x"\nformat_version = 2', "upgrade auxtag"),
        ('source = "x"\ndata = "$NO_SUCH_VARIABLE"', "NO_SUCH_VARIABLE is not set"),
        ('source = "x"\nseeds = true', "1 or more seeds"),
        ('source = "x"\naux = [1]', "aux: expected text"),
        ("seeds = 3", "names no main task"),
    ],
)
def test_a_mistake_in_a_study_file_is_named(text, message):
    with pytest.raises(AuxtagError, match=message):
        study(write(text))


def test_a_study_file_in_utf_16_is_named():
    with pytest.raises(AuxtagError, match="save it as UTF-8"):
        study(write(STUDY_FILE, encoding="utf-16"))


def test_the_command_is_quoted_and_absent_for_data_in_memory():
    given = {"source": "my data", "aux": [["a@1", "b"]], "characters": False, "controls": True}
    assert shlex.split(command_line(given))[2:] == [
        *("my data", "--aux", "a@1+b", "--set", "characters=false", "--controls")
    ]
    assert command_line({"source": [(["a"], ["O"])]}) is None


def test_a_dry_run_lists_the_runs_and_writes_nothing(tiny):
    settings = {key: value for key, value in tiny.items() if key != "epochs"}
    options = {"aux": "data/pos,size=0.5", "seeds": 1, "vary": {"epochs": [1, 4]}, "jobs": 1}
    found = study("data/main", dry_run=True, **options, **settings)
    short, _, baseline, helped = found.runs
    assert short.seconds == 0 < baseline.seconds < helped.seconds
    assert found.seconds == baseline.seconds + helped.seconds and len(list(Path().iterdir())) == 1


def test_candidates_that_happen_to_be_equal_share_their_runs(caplog):
    found = plan(aux=["freqbin:skewed10", "freqbin:skewed9"], train_size=2)
    assert (len(found.systems), len(found.steps)) == (3, 2)
    assert "freqbin:skewed9 is the same system as freqbin:skewed10" in caplog.text
