import json


def test_advice_comes_with_its_track_record(auxtag, sample):
    flags = "--aux", "freqbin", "--aux", f"{sample}:2,name=upos", "--train-size", "50"
    found = json.loads(auxtag("advise", sample, *flags, "--json").stdout)
    assert [candidate["name"] for candidate in found["candidates"]] == ["upos", "freqbin"]
    status, shown, _ = auxtag("advise", sample, *flags)
    assert status == 0 and shown.startswith("1. upos\n     " + found["candidates"][0]["reasons"][0])
    chance = found["track_record"]["rankers"]["a random candidate"]["regret"]
    assert f"{chance:.2f}" in shown and "no better than chance" in shown
