"""Language modelling as tagging: label each word with the next or the previous one (Rei 2017)."""

from collections import Counter

from auxtag.data.corpus import Corpus, Sentence
from auxtag.formats.unlabelled import read_unlabelled
from auxtag.signals.request import Labeller, Request

# With this many, predicting both neighbours costs about as much as the rest of the network.
WORDS = 1000
# In capitals, which no word in lower case can be.
RARE = "RARE"
EDGE = "EDGE"


def fit(request: Request, corpus: Corpus) -> Labeller:
    """Label each token with its neighbour in lower case, or `RARE` if that is not common."""
    counts = Counter(token.lower() for sentence in corpus.train for token in sentence.tokens)
    common = {word for word, count in counts.most_common(WORDS) if count > 1}

    def label(sentence: Sentence) -> list[str]:
        words = [word if word in common else RARE for word in map(str.lower, sentence.tokens)]
        return [*words[1:], EDGE] if request.task == "next-word" else [EDGE, *words[:-1]]

    return label


def read(request: Request) -> Corpus:
    """Read the unlabelled text that the request names."""
    return read_unlabelled(request.source)
