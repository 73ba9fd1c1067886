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
