"""Adding the matches of a task's rules to its predictions."""

from collections.abc import Sequence

from .decoding import Predictions
from .labelling import Labelling
from .patterns import matches, with_matches
from .spans import Place, outermost


def ruled(
    found: Predictions, task: Labelling, places: Sequence[Place], *, as_reader: bool
) -> Predictions:
    """Give the predictions with the rules' matches, both as parts and in the labels.

    Args:
        found: The network's predictions.
        task: The task, which has the rules.
        places: Each sentence's text, and the offsets of its tokens there.
        as_reader: Whether the rules search what a reader sees of a text.
    """
    assert task.scheme
    texts = dict.fromkeys(text for text, _ in places)
    by_text = {text: matches(task.rules, text, as_reader=as_reader) for text in texts}
    joined = Predictions(list(found.labels), [list(own) for own in found.confidences])
    for number, (text, offsets) in enumerate(places):
        predicted = found.parts_in(number, task)
        parts = with_matches(predicted, by_text[text], offsets, nests=task.levels > 1)
        joined.parts.append(parts)
        if parts == predicted:
            continue
        labels = task.scheme.encode(outermost(parts), len(offsets))
        joined.labels[number] = list(map(task.spelling.write, labels))
        if not joined.confidences:
            continue
        for part in set(parts) - set(predicted):
            size = part.stop - part.first
            joined.confidences[number][part.first : part.stop] = [part.confidence] * size
    return joined
