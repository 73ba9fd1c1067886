"""From runs to the steps that carry them out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from auxtag.data.corpus import Corpus
from auxtag.steps.records import MAIN_TEST
from auxtag.steps.scoring import Score
from auxtag.steps.training import Train
from auxtag.training.run import Run


def scoring_steps(
    runs: Sequence[tuple[str, Run]], other_tests: Mapping[str, Corpus]
) -> dict[str, list[Score]]:
    """Make the steps that train and score each run.

    Of runs that differ in epochs alone, each carries on from the next shorter one.

    Args:
        runs: Each run with its name.
        other_tests: The further test sets, by the stem of their files.

    Returns:
        By each run's key, the steps that score it: on the main test set, then on the others.
    """
    distinct = {run.key: (name, run) for name, run in reversed(runs)}  # `all` may repeat another
    groups: dict[str, list[tuple[str, Run]]] = {}
    for name, run in sorted(distinct.values(), key=_epochs):
        # With the epochs left to the rule, the patience is too, so such a run stands alone. So
        # does a student, whose rate falls towards its own last epoch.
        recipe = run.recipe.model_copy(update={"epochs": run.recipe.epochs and 1})
        representative = run if run.teacher else replace(run, recipe=recipe)
        groups.setdefault(representative.key, []).append((name, run))
    steps = {}
    for group in groups.values():
        training = None
        for place, (name, run) in enumerate(group, start=1):
            training = Train(name=name, run=run, shorter=training, is_continued=place < len(group))
            steps[run.key] = [
                Score(name=name, training=training, test=corpus.test, stem=stem)
                for stem, corpus in {MAIN_TEST: run.tasks[0].corpus, **other_tests}.items()
            ]
    return {run.key: steps[run.key] for _, run in runs}


def _epochs(named_run: tuple[str, Run]) -> int:
    _, run = named_run
    return run.recipe.epochs or 0
