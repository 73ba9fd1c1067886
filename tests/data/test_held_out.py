import pytest

from auxtag.data.held_out import HeldOut

HELD_OUT = HeldOut(
    text.split()
    for text in (
        "`` She did n't fly to Oslo -LRB- Norway -RRB- after the long meeting , '' he said .",
        "Ana Ruiz sang .",
        "Bo Berg left .",
        "Thanks",
        ".",
    )
)


@pytest.mark.parametrize(
    "text",
    [
        '"She didn\'t fly to Oslo (Norway) after the long meeting," he said.',
        'It rained all day. "She didn\'t fly to Oslo (Norway) after the long meeting," he said.',
        "`` She did n't fly to Oslo",
        "( Norway ) after the long meeting , ” he said .",
        "Ana Ruiz sang . Bo Berg left .",
        "ana ruiz sang",
        "Thanks !",
        ".",
    ],
)
def test_a_held_out_sentence_is_found_however_it_is_written(text):
    assert text.split() in HELD_OUT


@pytest.mark.parametrize(
    "text", ["Thanks for the map .", "he said .", "Ana Ruiz danced .", "She did n't swim .", "?"]
)
def test_a_trivial_overlap_is_no_leak(text):
    assert text.split() not in HELD_OUT
