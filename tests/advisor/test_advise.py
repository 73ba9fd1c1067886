import json
import math

import pytest

from auxtag import AuxtagError, advise, read_corpus, train
from auxtag.advisor.ranking import PILOT_SHARE, centred_ranks
from auxtag.advisor.track_record import TrackRecord
from auxtag.studies.racing.heats import SEED_OFFSET
from auxtag.training.loop import Fitting


@pytest.fixture
def weights(monkeypatch):
    """Set the weights that the advisor takes to have been learnt."""
    record = TrackRecord.shipped()
    monkeypatch.setattr(TrackRecord, "shipped", lambda: record)
    return lambda **weights: setattr(record, "weights", weights)


@pytest.fixture
def candidates(sample):
    return ["freqbin:regression", "boundaries", f"{sample}:2,name=upos", "freqbin:uniform2"]


def test_ties_share_a_rank_and_what_is_undefined_stands_in_the_middle():
    assert centred_ranks([3, None, 1, 3, 0]) == pytest.approx([2 / 3, 0, -1 / 3, 2 / 3, -1])
    assert centred_ranks([None, 5]).tolist() == [0, 0]


def test_only_weighted_predictors_rank_and_nothing_is_trained(
    sample, candidates, weights, monkeypatch
):
    monkeypatch.delattr(Fitting, "epoch")

    def order(**chosen):
        weights(**chosen)
        return advise(sample, aux=candidates).candidates

    assert [c.name for c in order()] == [*candidates[:2], "upos", candidates[3]]
    assert order(labels=1)[0].name == "upos" == order(labels=-1)[-1].name
    best, *_, worst = order(label_information=1)
    assert best.name == "boundaries"
    assert best.reasons[0].startswith("for: its labels share")
    assert worst.reasons[0].startswith("against:") and worst.pilot_gain is None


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


def test_a_pilot_is_short_paired_runs_on_dev(sample, tiny, weights):
    weights()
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
