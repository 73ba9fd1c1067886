"""What the name of a key or a column suggests that it holds."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

_OF_A_PLACE = (
    "(char(acter)?s?|text|spans?|ent(ity)?|mention|offsets?|pos(ition)?s?|idx|index|indices|ix|"
    "byte|tok(en)?|word)"
)
_OF_A_SPAN = "(entity|ent|ner|span|mention|annotation|extraction|slot|pii|phi|class)?"

START = (f"{_OF_A_PLACE}*(start|begin|from|first){_OF_A_PLACE}*", "(char)?offset|s")
END = (f"{_OF_A_PLACE}*(end|stop|to|last){_OF_A_PLACE}*", "e")
LENGTH = (f"{_OF_A_PLACE}*(len|length|size)",)
PLACE = (f"{_OF_A_PLACE}*(loc|locations?|range|bounds|extent)?",)
LABEL = (
    f"{_OF_A_SPAN}labels?(name)?",
    f"{_OF_A_SPAN}types?(name)?|entitygroup",
    f"{_OF_A_SPAN}(categor(y|ies)|class(name)?|tags?(name)?)|displayname|kind|slot|ner",
)
QUOTE = (
    f"{_OF_A_SPAN}(text|string|quote)|(surface|covered|selected)(form|text)?|content|token|"
    "entityvalue|mention",
)
MENTION = ("(entity|mention|span|phrase|term)(text|name|value|string)?",)
LOOSE_QUOTE = (*MENTION, "value|word|name")
"""The keys that may hold a span's text, or else a normal form of it."""
LOOSE_LABEL = ("entity|name|entityname",)
SPANS = (
    ".*(entit|annot|label|span|mention|extract|output|response|completion|predict|suggest).*|"
    "ents|ner|tags|slots|answers?|targets?|gold|results?",
)
"""What holds spans. Below such a key, other keys may be labels."""
PREDICTED = (".*(predict|suggest).*|preds?",)
ASIDE = ("(.*meta(data)?|relations?|events?|coref.*|normalized|tokenoffsets|reviewed|versions)",)
"""What holds no spans that are read, unless it is a type."""
CHILDREN = ("child(ren)?.*|(sub|nested|inner)(entit|span|mention|annot).*|nested|entities",)
"""What holds the spans within a span."""
UNITS = ("tokens?|words?|sent(ence)?s|passages",)
"""What holds spans only if nothing else does."""
TEXT = ("text", ".*(text|content|sentence|document|body|utterance|input|source|data|note)s?")
TOKENS = (".*(tokens|words|tokeni[sz]ed.*)|sentence|text",)
ANNOTATOR = ("(annotator|user|worker|labell?er|createdby|author|coder|rater)(id|name|type|\\d+)?",)
DOCUMENT = ("(doc(ument)?|text|note|sent(ence)?|file|article)(id|name)|file|pmid",)
LINE = ("line(no|number)?",)

_VERDICTS = (
    ("answer|status", "reject|rejected|ignore|discarded|skipped|deleted"),
    ("(is)?(correct|accepted)", "false"),
    ("(is|was)?(deleted|rejected|discarded|cancell?ed)", "true"),
)
_PENDING = ("pending|draft|todo|unlabell?ed|unannotated",)


def named(keys: Iterable[str], kind: tuple[str, ...]) -> list[str]:
    """Choose the keys of a kind, the likeliest first. Those that count tokens come last."""
    return sorted((key for key in keys if _rank(key, kind)), key=lambda key: -_rank(key, kind))


def is_named(key: str, kind: tuple[str, ...]) -> bool:
    """Tell whether a key's name is of a kind, such as `START` or `LABEL`."""
    return bool(_rank(key, kind))


def rejection_in(record: Mapping[str, object]) -> str:
    """Give the mark by which an object is rejected, if it has one."""
    for names, values in _VERDICTS:
        for key in named(record, (names,)):
            value = str(record[key]).lower()
            if re.fullmatch(values, value):
                return f"{key}: {value}" if value in ("true", "false") else value
    return ""


def is_pending(record: Mapping[str, object]) -> bool:
    """Tell whether an object says that it still waits for an annotator."""
    return record.get("responses") in ([], {}) or is_named(str(record.get("status")), _PENDING)


@lru_cache(maxsize=1 << 14)
def _rank(key: str, kind: tuple[str, ...]) -> float:
    """Score a key by the first of a kind's patterns that it matches, or 0 if it matches none."""
    name = re.sub(r"[\W_]", "", key.lower())
    for place, pattern in enumerate(kind):
        if 0 < len(name) < 50 and re.fullmatch(pattern, name):
            penalty = 0.5 if re.search("tok|word", name) else 0.0
            return len(kind) - place - penalty
    return 0
