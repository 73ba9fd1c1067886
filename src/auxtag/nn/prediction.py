"""Labels for encoded text."""

from collections.abc import Sequence

from auxtag.nn.network import Network
from auxtag.spec.decoding import Predictions
from auxtag.spec.vocabulary import Text


def predict(
    network: Network, text: Text, tasks: Sequence[str], *, confidence: bool = False
) -> dict[str, Predictions]:
    results = {name: Predictions() for name in tasks}
    for owner in dict.fromkeys(map(network.owner, tasks)):
        for batch, task_scores in owner.scores(text, [t for t in tasks if t in owner.heads]):
            for name, scores in task_scores.items():
                head = owner.heads[name]
                path = head.decode(scores, batch)
                results[name].labels.extend(head.decoder.labels(path, batch))
                if confidence:
                    chances = head.decoder.confidences(path, head.marginals(scores, batch))
                    results[name].confidences.extend(batch.split(chances.tolist()))
    return results
