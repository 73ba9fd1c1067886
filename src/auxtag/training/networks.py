"""The untrained network of a run."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import torch

from auxtag.data.corpus import Tokens
from auxtag.data.splits import shuffled_places
from auxtag.formats.vectors import Vectors
from auxtag.nn.embedder import Pretrained
from auxtag.nn.fine_tuned import FineTunedNetwork
from auxtag.nn.inheriting import inherit
from auxtag.nn.network import Network
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.nn.pretrained.pieces import pieces_of, pruned
from auxtag.nn.recurrent import RecurrentNetwork
from auxtag.runtime.lookups.base import Lookup, as_array
from auxtag.runtime.lookups.contexts import Contexts
from auxtag.runtime.lookups.pieces import Pieces
from auxtag.runtime.lookups.vectors import FileVectors
from auxtag.runtime.vocabulary import Vocabulary
from auxtag.signals.context_vectors import learn_contexts
from auxtag.spec.config import Architecture, EncoderName
from auxtag.training.resources import Unlabelled
from auxtag.training.run import Run

MOST_PIECES = 50_000


def make_network(
    run: Run, device: torch.device, more_words: Iterable[str] = (), start: Network | None = None
) -> Network:
    """Make a run's network, with its initial weights.

    Args:
        run: Its tasks give the heads and the vocabulary.
        device: Where the network is put.
        more_words: Further words for the vocabulary.
        start: A trained network whose weights are taken over wherever they fit.
    """
    recipe = run.recipe
    tasks = [data.task for data in run.tasks]
    architecture = Architecture(**{key: getattr(recipe, key) for key in Architecture.model_fields})
    sentences = [sentence.tokens for sentence in run.labelled]
    vocabulary = Vocabulary.of([*sentences, tuple(more_words)], recipe.features)
    network: Network
    if recipe.encoder and recipe.tune_encoder:
        parts = hub.load(recipe.encoder)
        network = FineTunedNetwork(
            architecture=architecture, vocabulary=vocabulary, tasks=tasks, parts=parts
        )
    else:
        if isinstance(start, RecurrentNetwork):
            pretrained = start.pretrained
        else:
            pretrained = _pretrained(run, sentences)
        network = RecurrentNetwork(
            architecture=architecture, vocabulary=vocabulary, tasks=tasks, pretrained=pretrained
        )
    network.initialise(run.seed, embedding_std=recipe.embedding_std)
    if start:
        inherit(network, start)
    dev = run.tasks[0].corpus.dev
    network.to(device).read(run.pages_of(chain(run.labelled, dev)))
    network.remember(chain(sentences, (sentence.tokens for sentence in dev)))
    return network


def _pretrained(run: Run, sentences: Sequence[Tokens]) -> Pretrained:
    vectors = run.recipe.vectors
    encoder = run.recipe.encoder
    return Pretrained(
        vectors=_file_vectors(run, vectors) if isinstance(vectors, Vectors) else None,
        encoder=FrozenEncoder(encoder) if encoder else None,
        lookups=list(_lookups(run, sentences)),
    )


def _file_vectors(run: Run, vectors: Vectors) -> FileVectors:
    """Choose the rows that training tunes, which are those of its words or else none."""
    words = (word for data in run.tasks for word in data.word_counts)
    rows = dict.fromkeys(map(vectors.row, words)) if run.recipe.tune_vectors else {}
    tuned = np.array([row for row in rows if row >= 0], np.int64)
    return FileVectors({"words": as_array(vectors.words), "table": vectors.table, "tuned": tuned})


def _lookups(run: Run, sentences: Sequence[Tokens]) -> Iterator[Lookup]:
    """Yield a run's fixed inputs: encoders' word pieces, vectors from its text, and names."""
    resources = run.resources
    vectors = run.recipe.vectors
    text = resources.unlabelled
    encoders = {e.digest: e for e in (vectors, resources.teacher) if isinstance(e, EncoderName)}
    for encoder in encoders.values():
        words = dict.fromkeys(chain(*sentences, *run.taught_text))
        pieces = pruned(pieces_of(encoder), words, most=MOST_PIECES)
        if resources.shuffled and encoder is resources.teacher:
            order = shuffled_places(len(pieces.table), seed=0)
            pieces = Pieces(pieces.keys, pieces.table[order], pieces.scales[order])
        yield pieces
    # A lean student of an encoder does as well on its pieces alone.
    pieces_suffice = resources.teacher and run.taught_text and run.recipe.combine != "concat"
    if text and text.is_broad and not pieces_suffice:
        labelled = tuple(sentence.tokens for sentence in run.tasks[0].corpus.train)
        yield _contexts(text, labelled, run.recipe.least_count)
    if resources.names:
        yield resources.names


@lru_cache(maxsize=1)  # since a student has those of its teacher
def _contexts(text: Unlabelled, labelled: tuple[Tokens, ...], least_count: int) -> Contexts:
    return learn_contexts(list(dict.fromkeys([*text.sentences, *labelled])), least_count)
