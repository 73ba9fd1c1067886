"""The name under which each kind of lookup is stored."""

from .base import Lookup
from .contexts import Contexts
from .names import Names
from .pieces import MatchedPieces, Pieces
from .vectors import FileVectors

LOOKUPS: dict[str, type[Lookup]] = {
    "vectors": FileVectors,
    "tokenizer": Pieces,
    "pieces": MatchedPieces,
    "contexts": Contexts,
    "names": Names,
}


def kind_of(lookup: Lookup) -> str:
    """Find the name under which a lookup's kind is stored."""
    return next(kind for kind, its_type in LOOKUPS.items() if type(lookup) is its_type)
