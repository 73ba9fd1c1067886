"""Labels for encoded text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from auxtag.nn.network import Network
from auxtag.spec.labels import confidences, decode_labels, split
from auxtag.spec.vocabulary import Text


@dataclass(frozen=True)
class Predictions:
    """One task's output: a list for each sentence, with an entry for each token."""

    labels: list[list[str]] = field(default_factory=list)
    confidences: list[list[float]] = field(default_factory=list)
    """Each label's probability under the model; empty unless it was asked for."""


def predict(
    network: Network, text: Text, tasks: Sequence[str], *, confidence: bool = False
) -> dict[str, Predictions]:
    results = {name: Predictions() for name in tasks}
    for owner in dict.fromkeys(map(network.owner, tasks)):
        for batch, task_scores in owner.scores(text, [t for t in tasks if t in owner.heads]):
            for name, scores in task_scores.items():
                head = owner.heads[name]
                path = head.decode(scores, batch)
                results[name].labels.extend(decode_labels(head.task, path, batch))
                if confidence:
                    chances = confidences(head.task, path, head.marginals(scores, batch))
                    results[name].confidences.extend(split(chances.tolist(), batch))
    return results
