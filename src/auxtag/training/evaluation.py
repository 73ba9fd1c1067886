"""How well a trained network does one of its tasks."""

from collections.abc import Sequence

from auxtag.data.corpus import Sentence
from auxtag.measures.scores import Scores, evaluate
from auxtag.nn.network import Network
from auxtag.nn.prediction import predict
from auxtag.training.tasks.data import TaskData


def tag_and_score(
    network: Network, tasks: Sequence[TaskData], place: int, gold: Sequence[Sentence]
) -> tuple[list[list[str]], Scores]:
    """The task goes by its place, since it may have been renamed. Seen words are its corpus's."""
    name, data, tokens = list(network.tasks)[place], tasks[place], [s.tokens for s in gold]
    network.remember(tokens)
    labels = predict(network, network.vocabulary.encode(tokens), [name])[name].labels
    outside, scheme = data.task.outside, data.task.scheme
    return labels, evaluate(
        gold, labels, outside=outside, scheme=scheme, known_words=data.word_counts
    )
