"""A plan as its folder keeps it: all that a report needs once the corpora are gone."""

import json
from collections.abc import Sequence
from itertools import chain

from auxtag.data.corpus import Corpus, count_words
from auxtag.formats.vectors import Vectors
from auxtag.measures.coverage import describe_coverage
from auxtag.measures.label_stats import label_stats
from auxtag.steps.records import MAIN_TEST
from auxtag.studies.design.plan import Plan, System
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import (
    CorpusPasses,
    StoredCorpus,
    StoredPlan,
    StoredSystem,
    StoredTest,
)
from auxtag.training.run import Run
from auxtag.training.sampling import make_streams
from auxtag.training.tasks.reader import free_name


def describe(
    plan: Plan, folder: StudyFolder, *, looks: int, command: str | None, study_file: str | None
) -> StoredPlan:
    """Turn a plan into the record of it that its folder keeps.

    Args:
        plan: The plan to describe.
        folder: Its folder, which decides the keys under which runs are kept.
        looks: How often verdicts have been given on its baseline, this time included.
        command: The command that asks for this study, if there is one.
        study_file: The text of its study file, if it has one.
    """
    main = plan.reader.main
    folds = plan.reader.folds
    corpora = {main.name: main}
    numeric = set()
    systems = []
    keys = {key: folder.folder(steps[0]).name for key, steps in plan.steps.items()}
    for system in plan.systems:
        names = []
        for aux, data in zip(system.addition.auxes, system.first_run.tasks[1:], strict=True):
            corpus = plan.reader.corpus(aux)
            others = {name for name, other in corpora.items() if other is not corpus}
            name = free_name(aux.name or corpus.name, others)
            names.append(name)
            corpora[name] = corpus
            if not data.task.traits.has_classes:
                numeric.add(name)
        systems.append(_system(system, names, keys))
    own = _test(MAIN_TEST, MAIN_TEST, [(fold, fold) for fold in folds])
    own.rotating_folds = [len(fold.test) for fold in folds if plan.reader.rotates]
    trained_on = main if len(folds) > 1 else folds[0]
    tests = [own] + [
        _test(test.name, stem, [(trained_on, test)]) for stem, test in plan.other_tests.items()
    ]
    tables = dict.fromkeys(system.first_run.recipe.vectors for system in plan.systems)
    return StoredPlan(
        metric=plan.metric,
        seeds=plan.seeds,
        margin=plan.options.margin,
        primary=plan.primary,
        systems=systems,
        looks=looks,
        tests=tests,
        corpora={
            name: StoredCorpus(
                stats=label_stats(c), digest=plan.reader.digest(c), has_classes=name not in numeric
            )
            for name, c in corpora.items()
        },
        vectors={
            table.digest: describe_coverage(table, folds[0])
            for table in tables
            if isinstance(table, Vectors)
        },
        resources=plan.notes,
        smaller={
            name: [_system(system, [], keys) for system in smaller]
            for name, smaller in plan.smaller.items()
        },
        labelled=_labelled(plan),
        in_stages=plan.replicates.in_stages,
        has_dev=plan.replicates.has_dev,
        paper_test=plan.options.paper_test,
        race=plan.race,
        command=command,
        study_file=study_file,
    )


def store_word_counts(plan: Plan, folder: StudyFolder) -> None:
    """Store how often each test word is in the training split, for each main corpus of the runs."""
    by_digest = {run.tasks[0].digests["all"]: run.tasks[0] for _, run in plan.runs()}
    for digest, main in by_digest.items():
        words = sorted(count_words(main.corpus.test))
        folder.write_word_counts(digest, {word: main.word_counts[word] for word in words})


def _labelled(plan: Plan) -> int:
    """Count the training sentences of the model that a forecast starts from."""
    for system in (system for system in plan.systems if system.name in plan.smaller):
        first = system.first_run
        run = plan.on_everything(system, first) if plan.replicates.rotates else first
        return len(run.tasks[0].corpus.train)
    return 0


def _system(system: System, corpora: list[str], keys: dict[str, str]) -> StoredSystem:
    """Describe a system. `keys` gives the name of each run's folder, by the run's key."""
    left_out = max(sum(data.left_out for data in run.tasks) for run in chain(*system.runs))
    text = system.addition.resources.unlabelled
    if text:
        left_out += text.left_out
    return StoredSystem(
        name=system.name,
        candidate=system.candidate,
        baseline=system.baseline,
        runs=[[keys[run.key] for run in folds] for folds in system.runs if not system.dropped],
        condition=json.loads(json.dumps(system.condition, default=str)),
        corpora=corpora,
        readings=_readings(system.first_run),
        train_sentences=len(system.first_run.tasks[0].corpus.train),
        left_out=left_out,
        twin_of=system.twin_of,
    )


def _readings(run: Run) -> list[CorpusPasses]:
    """Find how a run goes through each auxiliary corpus.

    A start is read whole before the first epoch.
    """
    streams = {data.task.name: stream for stream in make_streams(run) for data in stream.tasks}
    readings = []
    for data in run.tasks[1:]:
        stream = streams[data.task.name]
        passes = stream.start_epochs or stream.quota / stream.batches
        readings.append(CorpusPasses(sentences=len(stream.sentences), passes=passes))
    return readings


def _test(name: str, stem: str, parts: Sequence[tuple[Corpus, Corpus]]) -> StoredTest:
    """Describe a test set, from pairs of a corpus that is trained on and one that is tested."""
    documents = []
    repeated = 0
    for trained, tested in parts:
        seen = {sentence.tokens for sentence in trained.train}
        documents += [sentence.document for sentence in tested.test]
        repeated += sum(sentence.tokens in seen for sentence in tested.test)
    return StoredTest(name=name, stem=stem, documents=documents, also_in_training=repeated)
