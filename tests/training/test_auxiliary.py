from pathlib import Path

import pytest

from auxtag import Aux, AuxtagError
from auxtag.training.tasks.auxiliary import as_auxes


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("pos", "c++", "v@2", "freqbin"):
        Path(name).touch()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pos:upos@inner", [Aux("pos:upos", layer="inner")]),
        ("pos@1,weight=.5,head=crf", [Aux("pos", layer=1, weight=0.5, head="crf")]),
        ("pos,size=25%,use=feature", [Aux("pos", size=0.25, use="feature")]),
        ("pos,size=500,shuffled=true,name=7", [Aux("pos", size=500, shuffled=True, name="7")]),
        ("pos:2+freqbin@1", [Aux("pos:2"), Aux("freqbin", layer=1)]),
        ("freqbin:skewed10+pos@2", [Aux("freqbin:skewed10"), Aux("pos", layer=2)]),
        ("freqbin", [Aux("freqbin")]),
        ("./freqbin", [Aux(Path("freqbin"))]),
        ("v@2", [Aux(Path("v@2"))]),
        ("v@2@1", [Aux("v@2", layer=1)]),
        ("c++@1+c++", [Aux("c++", layer=1), Aux(Path("c++"))]),
    ],
)
def test_parsing(text, expected):
    assert as_auxes(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("freqbim", "no such file"),
        ("pos+missing", "'missing': no such file"),
        ("pos@0", "layer from 1"),
        ("pos@top", "layer from 1"),
        ("pos,weight=-1", "weight above 0"),
        ("pos,size=1.5", "a share up to 1"),
        ("pos,size=200%", "a share up to 1"),
        ("pos,use=input", "loss, feature or start"),
        ("pos,wieght=1", "no option is called wieght"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(AuxtagError, match=message):
        as_auxes(text)
