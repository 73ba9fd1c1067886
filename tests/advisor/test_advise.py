import json
import math

import pytest

from auxtag import AuxtagError, advise, read_corpus, train
from auxtag.advisor.ranking import PILOT_SHARE, centred_ranks, promise
from auxtag.studies.racing.heats import SEED_OFFSET
from auxtag.training.loop import Fitting


@pytest.fixture
def candidates(sample):
    return ["freqbin:regression", "boundaries", f"{sample}:2,name=upos", "freqbin:uniform2"]


def test_ties_share_a_rank_and_what_is_undefined_stands_in_the_middle():
    assert centred_ranks([3, None, 1, 3, 0]) == pytest.approx([2 / 3, 0, -1 / 3, 2 / 3, -1])
    assert centred_ranks([None, 5]).tolist() == [0, 0]


def test_size_ranks_those_with_new_words_and_a_teacher_comes_first():
    best_first = {
        "teacher": (None, 1),
        "large corpus": (20, 0.4),
        "text and names": (8, 0.7),
        "text": (8, 0.6),
        "small corpus": (0.5, 0.1),
        "names": (None, 0.05),
        "derived task": (1, 0),
    }
    ranks = promise([{"size_ratio": size, "new_words": new} for size, new in best_first.values()])
    assert ranks * 3 == pytest.approx([3, 2, 1, 0, -1, -2, -3])


def test_equals_keep_their_order_and_nothing_is_trained(sample, candidates, monkeypatch):
    monkeypatch.delattr(Fitting, "epoch")
    best, *others = advise(sample, aux=candidates, train_size=50).candidates
    assert [c.name for c in (best, *others)] == ["upos", *candidates[:2], candidates[3]]
    assert best.reasons[0].startswith(f"for: it is {best.measures['size_ratio']:.1f} times")
    assert all(c.reasons[0].startswith("against:") and c.pilot_gain is None for c in others)


def test_text_that_training_would_not_use_is_not_promising_however_large(sample):
    foreign = [[f"neno{n}", f"jina{n}", "1"] for n in range(2000)] + [["the"]]
    foreign.append([s.tokens[0] for s in read_corpus(sample).dev])
    found = advise(sample, aux=f"{sample}:2,name=upos", unlabelled=foreign, train_size=50)
    last = found.candidates[-1]
    assert (last.name, last.promising, last.measures["size_ratio"]) == ("unlabelled", False, None)


def test_each_candidate_gets_the_reasons_that_set_it_apart(sample, candidates):
    reasons = [tuple(c.reasons) for c in advise(sample, aux=candidates, train_size=50).candidates]
    assert len(set(reasons)) == len(candidates) and max(map(len, reasons)) == 2


def test_the_measures_of_text_are_what_their_names_say():
    main, dev = (
        [(["a", "b", "c", "d"], ["X", "Y", "X", "Y"])],
        [(["a", "e", "f", "f"], ["X", "Y", "X", "Y"])],
    )
    other = read_corpus([(["a", "f", "g", "g", "g", "g"], ["P", "Q", "P", "P", "P", "P"])])
    (found,) = advise(main, dev=dev, test=dev, aux=other).candidates
    shares = [found.measures[key] for key in ("labels", "overlap", "size_ratio", "new_words")]
    assert shares == pytest.approx([2, 1 / 4, 6 / 4, 2 / 3])


def test_a_pilot_is_short_paired_runs_on_dev(sample, tiny):
    options, chunks = tiny | {"epochs": 4}, f"{sample}:3"
    aux = ["freqbin,weight=100", "boundaries"]
    found = advise(chunks, aux=aux, pilot=True, jobs=1, **options).candidates
    assert [c.name for c in found] == aux[::-1]

    def dev(aux):
        short = options | {"epochs": math.ceil(4 * PILOT_SHARE)}
        return sum(max(train(chunks, aux=aux, seed=SEED_OFFSET + s, **short).curve) for s in (1, 2))

    assert found[0].pilot_gain == pytest.approx((dev("boundaries") - dev([])) / 2)
    assert [c.promising for c in found] == [c.pilot_gain > 0 for c in found]
    assert json.dumps(found[0].reasons).count("pilot") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "nothing to rank"), ({"aux": "freqbin", "vary": {"layers": [1, 2]}}, "layers one value")],
)
def test_mistakes_are_named(sample, options, message):
    with pytest.raises(AuxtagError, match=message):
        advise(sample, **options)
