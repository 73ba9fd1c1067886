import json


def test_advice_comes_with_its_track_record(auxtag, sample):
    flags = "--aux", "freqbin", "--aux", f"{sample}:2,name=upos", "--train-size", "50"
    found = json.loads(auxtag("advise", sample, *flags, "--json").stdout)
    assert [candidate["name"] for candidate in found["candidates"]] == ["upos", "freqbin"]
    status, shown, _ = auxtag("advise", sample, *flags)
    assert status == 0 and shown.startswith("1. upos\n     " + found["candidates"][0]["reasons"][0])
    chance = found["track_record"]["rankers"]["a random candidate"]["regret"]
    assert f"{chance:.2f}" in shown
    assert "with text, names or a teacher" in shown
    assert "Worth a study: upos." in shown


def test_the_answer_can_be_none_of_these(auxtag, sample):
    flags = "--aux", "freqbin", "--aux", "boundaries"
    assert "None of these" in auxtag("advise", sample, *flags).stdout
    found = json.loads(auxtag("advise", sample, *flags, "--json").stdout)["candidates"]
    assert [candidate["promising"] for candidate in found] == [False, False]
