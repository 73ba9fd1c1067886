"""The rules of splitting that best reproduce a corpus's tokens.

Each habit is a vote between the tokens that show it and those that show its opposite. The default
stands where there are too few of either.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from auxtag.runtime.reading import PLAIN_SIGNS
from auxtag.runtime.rules import LONGEST_WORD, Rules, plain, shape_of

_DEFAULT = Rules()
# A stored model's rules hold keys in these fields, and the defaults hold words.
_WORDS = frozenset(map(str, _DEFAULT.words))
_SUFFIXES = frozenset(map(str, _DEFAULT.suffixes))
_ABBREVIATIONS = frozenset(map(str, _DEFAULT.abbreviations))
_JOINT = re.compile(r"(?=([a0 ][^a0mc ][a0 ]))")
_SUFFIX = re.compile(r"(?:n't|['-][^\W\d_]{1,6})$")
_PREFIX = re.compile(r"[^\W\d_]{1,6}'")
_INITIALS = re.compile(r"[^\W\d_]\.(?:[^\W\d_]\.)*")
_SAMPLED_SENTENCES = 300
_SEVERAL = 0.1
"""The share of sentences that must hold several for short lines to stay uncut."""


def learn_rules(sentences: Sequence[Sequence[str]]) -> Rules:
    """Find the rules that best reproduce these tokens, from natural text and from spaced tokens."""
    counts = _Counts(sentences)
    joints = _joints(counts)
    prefixes, suffixes = _clitics(counts, "a'a" in joints)
    initials = counts.matching(_INITIALS)
    cut = sum(n for (a, b), n in counts.inner.items() if b == "." and len(a) == 1 and a.isalpha())
    ending = sum(n for word, n in counts.signed.items() if len(word) > 4 and word[-1] in ",.")
    longer = sum(len(word) > 1 for word in counts.words)
    typographic = sum(n for word, n in counts.words.items() if word.translate(PLAIN_SIGNS) != word)
    typed = sum(n for word, n in counts.words.items() if "'" in word or '"' in word)
    rules = Rules(
        joints=joints,
        runs=_runs(counts),
        words=frozenset(),
        prefixes=prefixes,
        suffixes=suffixes,
        initials=cut <= 2 * initials + 1,
        urls=counts.words["http"] + counts.words["https"] <= counts.matching(re.compile("http.+")),
        only_spaces=ending > 2 * (counts.words[","] + counts.words["."]) + 2,
        characters=len(counts.words) > 10 and 100 * longer < len(counts.words),
        abbreviations=_abbreviations(counts),
        plain_signs=typographic <= typed,
        lower_case=2 * sum(s[0][:1].islower() for s in sentences if s) > len(sentences),
    )
    rules = replace(rules, words=_words(counts, rules))
    sample = sentences[:: len(sentences) // _SAMPLED_SENTENCES + 1]
    with_several = sum(len(rules.split(" ".join(s))) > 1 for s in sample)
    if with_several > max(2, _SEVERAL * len(sample)):
        lengths = sorted(map(len, sentences))
        rules = replace(rules, uncut=lengths[len(sentences) * 99 // 100])
    return rules


class _Counts:
    """How often a corpus has each word, and each sign beside its neighbours."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        tokens = [" "]
        for sentence in sentences:
            tokens += (*sentence, " ")
        self.words = Counter(tokens)
        self.signed: Counter[str] = Counter()
        """The words with more than letters and digits, as they are looked up."""
        for word, count in self.words.items():
            if not word.isalnum() and word.split() == [word]:
                self.signed[plain(word)] += count
        signs = {w for w in self.words if len(w) < 4 and w.strip() and not any(map(str.isalnum, w))}
        self.around = Counter(
            (tokens[i - 1], token, tokens[i + 1])
            for i, token in enumerate(tokens)
            if token in signs
        )
        """Each sign that is a token, with its neighbours; a space is the edge of the sentence."""
        self.pairs: Counter[tuple[str, str]] = Counter()
        """A token and the sign that follows it."""
        self.inner: Counter[tuple[str, str]] = Counter()
        """The same where a word comes next."""
        for (before, sign, after), count in self.around.items():
            self.pairs[before, sign] += count
            if after[:1].isalnum():
                self.inner[before, sign] += count

    def matching(self, pattern: re.Pattern[str]) -> int:
        """Count the tokens among `signed` that match a pattern in full."""
        return sum(count for word, count in self.signed.items() if pattern.fullmatch(word))


def _joints(counts: _Counts) -> frozenset[str]:
    """Find the shapes, such as `a-a`, in which a sign stays inside its token."""
    shapes = Counter(shape_of(word) for word in counts.signed if "://" not in word)
    kept: Counter[str] = Counter()
    for shape, count in shapes.items():
        for joint in _JOINT.findall(f" {shape} ".replace("m", "a")):
            kept[joint] += count
    apart: Counter[str] = Counter()
    between = Counter(a[-1:] + sign + b[:1] for a, sign, b in counts.around if len(sign) == 1)
    for text, count in between.items():
        shape = shape_of(text).replace("m", "a")
        for joint in {shape, f" {shape[1:]}", f"{shape[:2]} "}:
            apart[joint] += count
    kept["a'a"] += kept[" 'a"] + kept["a' "]  # Clitics are cut off later.

    def stays(joint: str) -> bool:
        # A sign that stands alone may have had spaces around it, so it says less than one inside.
        if joint in _DEFAULT.joints:
            weight = 20 if "&" in joint else 4
            return apart[joint] <= weight * kept[joint] + 4
        if " " in joint:
            return joint != "a. " and joint[::2] != "  " and kept[joint] > apart[joint] + 1
        return 2 * kept[joint] > apart[joint] + 2

    found = set(filter(stays, kept.keys() | _DEFAULT.joints))
    if "a-a" not in found:
        found -= {joint for joint in ("a-0", "0-a", "0-0") if kept[joint] <= apart[joint]}
    return frozenset(found)


def _runs(counts: _Counts) -> frozenset[str]:
    """Find the signs whose repeats, such as `...`, make one token."""
    votes: Counter[str] = Counter()
    for word, count in counts.signed.items():
        if len(word) > 1 and not word.strip(word[0]) and shape_of(word[0]) == word[0]:
            votes[word[0]] += count
    return frozenset(
        sign
        for sign in votes.keys() | _DEFAULT.runs
        if votes[sign] + 2 * (sign in _DEFAULT.runs) > counts.pairs[sign, sign]
    )


def _clitics(counts: _Counts, has_apostrophes: bool) -> tuple[frozenset[str], frozenset[str]]:
    """Find the prefixes and suffixes that are more often a token than a part of one."""
    starts: Counter[str] = Counter()
    ends: Counter[str] = Counter()
    for word, count in counts.signed.items():
        if "'" in word or "-" in word[-7:]:
            word = word.lower()
            for votes, found in ((starts, _PREFIX.match(word)), (ends, _SUFFIX.search(word))):
                if found:
                    votes[found[0]] += count if found[0] == word else -count
    habit = sum(ends[suffix] for suffix in _SUFFIXES)
    suffixes = {suffix for suffix, votes in ends.items() if votes > 1}
    if habit > 0 or (habit == 0 and has_apostrophes):
        suffixes |= {suffix for suffix in _SUFFIXES if ends[suffix] >= 0}
    if ends["'t"] > 0 and ends["n't"] == 0:
        suffixes = suffixes - {"n't"} | {"'t"}
    return frozenset(prefix for prefix, votes in starts.items() if votes > 1), frozenset(suffixes)


def _abbreviations(counts: _Counts) -> frozenset[str]:
    """Find short words that mostly have a full stop, and go on with their sentence after it."""
    found = {word[:-1] for word in counts.signed if word[-1] == "." and counts.words[word] > 1}
    found |= {word for (word, sign), n in counts.inner.items() if sign == "." and n > 1}
    return _ABBREVIATIONS | {
        plain(word)
        for word in found
        if 0 < len(word) < 5
        and word[0].isalpha()
        and 2 * counts.inner[word, "."] + counts.words[f"{word}."] > counts.words[word]
    }


def _words(counts: _Counts, rules: Rules) -> frozenset[str]:
    """Find the tokens that the rules would cut, unless the corpus cuts them as often."""
    words = {w for w in _WORDS if not counts.pairs[w[:-1], w[-1]]}
    if not rules.initials:
        words = {word for word in words if word[-1] != "."}
    unspaced = {w: n for w, n in counts.words.items() if w[:1] > "\u0e00" and w.isalnum()}
    for word, count in (unspaced | counts.signed).items():
        if not 1 < len(word) <= LONGEST_WORD:
            continue
        parts = list(rules.tokens(word))
        if len(parts) <= 1:
            continue
        apart = counts.pairs[parts[0], parts[1]]
        if len(parts) == 2 and parts[0].isalnum() and parts[1] in ".,:;!?)\"'" and count == 1:
            apart += counts.words[parts[0]] + (len(word) > 6)  # Most likely a slip.
        elif parts[-1].lower() in rules.suffixes:
            apart += counts.words[parts[0]]
        if count > apart or (len(parts) > 2 and word[-1].isalnum() and count > 1):
            words.add(word)
    return frozenset(words)
