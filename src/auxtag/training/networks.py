"""The untrained network of a run."""

from itertools import chain

import torch

from auxtag.model.config import Architecture
from auxtag.model.embedder import Pretrained
from auxtag.model.fine_tuned import FineTunedNetwork
from auxtag.model.network import Network
from auxtag.model.pretrained import hub
from auxtag.model.pretrained.frozen import FrozenEncoder
from auxtag.model.pretrained.vectors import VectorTable
from auxtag.model.recurrent import RecurrentNetwork
from auxtag.model.vocabulary import Vocabulary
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
    network.to(device).remember(chain(sentences, (s.tokens for s in run.tasks[0].corpus.sentences)))
    return network
