"""Label each typed word with the length of the pause before it (Plank 2016)."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from auxtag.data.corpus import Corpus, Sentence
from auxtag.exceptions import AuxtagError
from auxtag.runtime.tokeniser import tokenise
from auxtag.signals.keystrokes import Typed, read_log
from auxtag.signals.request import Request

_BINS = ("<m", "<m+.5", "<m+1", ">m+1")


class Token(NamedTuple):
    """A typed token, with the milliseconds before it."""

    text: str
    pause: float | None
    is_word: bool


def read(request: Request) -> Corpus:
    """Read a keystroke log as sentences whose words are labelled with the bins of their pauses."""
    sentences = []
    for sessions in read_log(request.source).values():
        typed = [
            sentence
            for session in sessions
            for sentence in _sentences(session, request.source.name)
        ]
        bin_of = _fixed(int(request.variant)) if request.variant else _personal(typed)
        sentences += [_labelled(sentence, bin_of) for sentence in typed]
    if not sentences:
        raise AuxtagError(f"{request.source.name}: its keys type no text; check the column keyname")
    return Corpus(name=request.task, train=tuple(sentences), outside="O")


def _sentences(session: Sequence[Typed], path: str) -> Iterator[list[Token]]:
    """Tokenise a session. The pieces of a word, such as `did` and `n't`, share its pause."""
    for passage in tokenise("".join(typed.char for typed in session), place=path):
        tokens: list[Token] = []
        word_end = None
        for text, (start, end) in zip(passage.tokens, passage.offsets, strict=True):
            pause = tokens[-1].pause if start == word_end else session[start].pause
            tokens.append(Token(text, pause, any(map(str.isalnum, text))))
            word_end = end if tokens[-1].is_word else None
        yield tokens


def _personal(sentences: Sequence[Sequence[Token]]) -> Callable[[float], str]:
    """Make bins from one typist's median pause and its median absolute deviation."""
    pauses = [t.pause for tokens in sentences for t in tokens if t.is_word and t.pause is not None]
    middle = median(pauses or [0])
    deviation = median([abs(pause - middle) for pause in pauses] or [0])
    edges = middle, middle + deviation / 2, middle + deviation
    return lambda pause: _BINS[bisect_right(edges, pause)]


def _fixed(threshold: int) -> Callable[[float], str]:
    return lambda pause: f"{'>' if pause > threshold else '<'}{threshold}"


def _labelled(tokens: Sequence[Token], bin_of: Callable[[float], str]) -> Sentence:
    """Label each run of words in one bin as a span."""
    labels = []
    previous = None
    for token in tokens:
        own = bin_of(token.pause or 0) if token.is_word else None
        prefix = "I" if own == previous else "B"
        labels.append("O" if own is None else f"{prefix}-{own}")
        previous = own
    return Sentence(tuple(token.text for token in tokens), tuple(labels))
