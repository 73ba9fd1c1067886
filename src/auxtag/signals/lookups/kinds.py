"""The name under which each kind of lookup is stored."""

from auxtag.signals.lookups.base import Lookup
from auxtag.signals.lookups.contexts import Contexts
from auxtag.signals.lookups.names import Names
from auxtag.signals.lookups.pieces import Pieces
from auxtag.signals.lookups.vectors import FileVectors

LOOKUPS: dict[str, type[Lookup]] = {
    "vectors": FileVectors,
    "pieces": Pieces,
    "contexts": Contexts,
    "names": Names,
}


def kind_of(lookup: Lookup) -> str:
    return next(kind for kind, its_type in LOOKUPS.items() if type(lookup) is its_type)
