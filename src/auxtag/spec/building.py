"""The engines of a stored model."""

from collections.abc import Sequence

import numpy as np

from auxtag.runtime.codec import decoder_for
from auxtag.runtime.engine import Output, Parts
from auxtag.runtime.lookups.base import Lookup
from auxtag.runtime.lookups.vectors import FileVectors
from auxtag.runtime.session import Graph
from auxtag.spec.config import Task
from auxtag.spec.drafts import GraphDraft
from auxtag.spec.folder import Model
from auxtag.spec.graphs import TABLE, Weights, sentences_graph, words_graph


def parts_for(
    model: Model,
    names: Sequence[str],
    *,
    int8: bool,
    whole: bool = False,
    lookups: Sequence[Lookup] = (),
) -> list[Parts]:
    """Make the parts of one engine for the tasks that share a network, and one for each other.

    Args:
        model: What is to tag. Graphs that it lacks join its arrays, and so get saved with it.
        names: The names of the tasks to tag.
        int8: Whether the bi-LSTMs over sentences run in 8 bits.
        whole: Whether the parts are for an export. Its graphs hold all their weights, and a file's
            vectors are in 8 bits.
        lookups: The model's lookups, if the caller has them at hand.
    """
    vocabulary = model.vocabulary()
    lookups = lookups or model.built_lookups()

    def graph_of(draft: GraphDraft) -> Graph:
        if whole:
            return Graph(draft.as_onnx(whole=True))
        name = f"graph.{draft.key()}"
        content = model.arrays.get(name)
        if content is None:
            content = np.frombuffer(draft.as_onnx(whole=False), np.uint8)
            model.arrays = model.arrays | {name: content}  # Other threads may be reading them.
        return Graph(content.tobytes(), draft.weights)

    def parts(weights: Weights, heads: dict[int, Task], feeders: Sequence[Parts] = ()) -> Parts:
        pretrained = list(lookups)
        arrays = model.part("vectors")
        if arrays:
            offsets = weights["embedder.pretrained.0.offsets"]
            vectors = FileVectors(arrays | {"offsets": offsets})
            pretrained.insert(0, vectors.in_8_bits() if whole else vectors)
        by_word = [lookup.width for lookup in pretrained if lookup.by_word]
        by_token = [lookup.width for lookup in pretrained if not lookup.by_word]
        words = words_graph(model.architecture, weights, by_word=by_word, whole=whole)
        sentences = sentences_graph(
            model.architecture, weights, by_word=by_word, by_token=by_token, heads=heads, int8=int8
        )
        return Parts(
            vocabulary=vocabulary,
            lookups=pretrained,
            words=graph_of(words) if words else None,
            table=None if whole else weights.get(TABLE),
            sentences=graph_of(sentences),
            outputs=[
                Output(decoder_for(task.labelling), weights.get(f"outputs.{place}.transitions", 0))
                for place, task in heads.items()
            ],
            feeders=feeders,
        )

    feeders = {
        task.name: parts(model.part(f"stacked.{place}"), {0: task})
        for place, task in enumerate(task for task in model.tasks if task.use == "feature")
    }
    shared = enumerate(task for task in model.tasks if task.use != "feature")
    heads = {place: task for place, task in shared if task.name in names}
    main = [parts(model.arrays, heads, list(feeders.values()))] if heads else []
    return [*main, *(feeders[name] for name in names if name in feeders)]
