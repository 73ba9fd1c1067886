"""Pages: consecutive sentences of one document, which a teacher's encoder reads together."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, groupby

from auxtag.data.corpus import Sentence, Tokens
from auxtag.runtime.features import titled
from auxtag.runtime.tokeniser import Tokeniser, tokenise

Page = tuple[Tokens, ...]

PAGE_TOKENS = 240
"""About 300 word pieces. Longer pages cost more and tell no more."""


def paged(sentences: Sequence[Tokens]) -> list[Page]:
    """Divide a document's sentences into pages of about one size."""
    *starts, total = accumulate(map(len, sentences), initial=0)
    count = math.ceil(total / PAGE_TOKENS)
    middles = [start + len(s) // 2 for start, s in zip(starts, sentences, strict=True)]
    numbers = [middle * count // total for middle in middles]
    groups = groupby(zip(numbers, sentences, strict=True), lambda pair: pair[0])
    return [tuple(sentence for _, sentence in group) for _, group in groups]


def pages_of(sentences: Iterable[Sentence], tokeniser: Tokeniser) -> list[Page]:
    """Find the pages on which these sentences stand. One that has no document is a page itself."""
    pages: list[Page] = []
    for document, group in groupby(sentences, lambda s: s.origin and s.origin.document):
        wanted = dict.fromkeys(sentence.tokens for sentence in group)
        if document:
            cuts = tokenise(document.text, tokeniser=tokeniser, place=document.name)
            every = paged([cut.tokens for cut in cuts])
            pages += (page for page in every if not wanted.keys().isdisjoint(page))
        else:
            pages += ((tokens,) for tokens in wanted)
    return pages


def as_read(page: Page) -> Tokens:
    """Join a page's sentences. Words in capitals get title case, which encoders know better."""
    return tuple(map(titled, chain(*page)))
