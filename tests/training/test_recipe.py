import pytest

import auxtag
from auxtag.studies.design.study_file import options_for
from auxtag.training.recipe import Sized, make_recipe


def test_a_smaller_corpus_gets_smaller_batches_more_epochs_and_more_dropout():
    recipe = make_recipe("default", {})
    small, large = (recipe.sized(sentences=n, tokens=20 * n) for n in (500, 15_000))
    assert small.batch_size < large.batch_size
    assert small.epochs > large.epochs > large.patience
    assert small.dropout_prob > large.dropout_prob
    assert small.learning_rate > large.learning_rate


def test_what_is_set_overrides_the_rules_even_when_it_is_zero():
    settings = {"batch_size": 3, "epochs": 50, "dropout_prob": 0, "learning_rate": 0.5}
    sized = make_recipe("default", settings).sized(sentences=500, tokens=10_000)
    assert sized == Sized(patience=50, **settings)


def test_the_papers_recipe_ignores_the_corpus():
    sized = make_recipe("paper", {}).sized(sentences=500, tokens=10_000)
    assert sized == Sized(batch_size=1, epochs=30, patience=30, dropout_prob=0, learning_rate=0.1)


@pytest.mark.parametrize(
    ("options", "warnings"),
    [
        ({"patience": 2, "keep": "last"}, 1),
        ({"recipe": "paper", "vary": {"patience": [1, 2]}}, 1),
        ({"patience": 2, "recipe": "paper", "keep": "best"}, 0),
        ({"patience": 2, "vary": {"keep": ["best", "last"]}}, 0),
        ({"patience": 2}, 0),
        ({"recipe": "paper"}, 0),
    ],
)
def test_a_study_is_warned_once_of_patience_that_can_stop_no_run(options, warnings, caplog):
    options_for("corpus", options)
    assert caplog.text.count("patience has no effect with keep=last") == warnings


def test_training_goes_on_after_the_warning_about_patience(tiny, caplog):
    few = [(["a", "b"], ["X", "Y"])] * 4
    assert len(auxtag.train(few, dev=few, test=few, patience=1, keep="last", **tiny).curve) == 2
    assert "patience has no effect" in caplog.text
