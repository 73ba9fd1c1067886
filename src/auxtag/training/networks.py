"""The untrained network of a run."""

from itertools import chain

import torch

from auxtag.nn.embedder import Pretrained
from auxtag.nn.fine_tuned import FineTunedNetwork
from auxtag.nn.network import Network
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.nn.pretrained.vectors import VectorTable
from auxtag.nn.recurrent import RecurrentNetwork
from auxtag.spec.config import Architecture
from auxtag.spec.vocabulary import Vocabulary
from auxtag.training.run import Run


def make_network(run: Run, device: torch.device) -> Network:
    recipe, tasks = run.recipe, [data.task for data in run.tasks]
    architecture = Architecture(**{key: getattr(recipe, key) for key in Architecture.model_fields})
    sentences = [sentence.tokens for data in run.tasks for sentence in data.corpus.train]
    vocabulary = Vocabulary.of(sentences, recipe.features)
    network: Network
    if recipe.encoder and recipe.tune_encoder:
        parts = hub.load(recipe.encoder)
        network = FineTunedNetwork(
            architecture=architecture, vocabulary=vocabulary, tasks=tasks, parts=parts
        )
    else:
        vectors, encoder = None, FrozenEncoder(recipe.encoder) if recipe.encoder else None
        if recipe.vectors:
            words = dict.fromkeys(word for data in run.tasks for word in data.word_counts)
            vectors = VectorTable.for_training(recipe.vectors, words, tune=recipe.tune_vectors)
        pretrained = Pretrained(vectors=vectors, encoder=encoder)
        network = RecurrentNetwork(
            architecture=architecture, vocabulary=vocabulary, tasks=tasks, pretrained=pretrained
        )
    network.initialise(run.seed, embedding_std=recipe.embedding_std)
    network.to(device).remember(chain(sentences, (s.tokens for s in run.tasks[0].corpus.dev)))
    return network
