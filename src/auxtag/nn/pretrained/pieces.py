"""From an encoder's table of word pieces to static vectors."""

import json
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from auxtag.nn.pretrained import hub
from auxtag.runtime.lookups.base import SCALE
from auxtag.runtime.lookups.pieces import Pieces
from auxtag.signals.svd import principal_axes
from auxtag.spec.config import EncoderName

WIDTH = 256


@lru_cache(maxsize=2)
def pieces_of(encoder: EncoderName) -> Pieces:
    """Put an encoder's table on the principal axes of its ordinary pieces."""
    model, tokenizer = hub.load(encoder)
    table = model.get_input_embeddings().weight.detach().float().numpy(force=True)
    ordinary = set(tokenizer.get_vocab().values()) - tokenizer.get_added_tokens_decoder().keys()
    mean, axes, variances = principal_axes(table[sorted(ordinary)], WIDTH)
    return Pieces.of(tokenizer, (table - mean) @ axes * (SCALE / np.sqrt(variances.mean())))


def pruned(pieces: Pieces, words: Iterable[str], *, most: int) -> Pieces:
    """Cut a table and its tokenizer to `most` pieces, so that `words` are split as before.

    Every single character stays, so another word falls into smaller pieces and loses no letter.
    The room that is left goes first to pieces that are written in the letters of `words`.
    """
    if len(pieces.table) <= most:
        return pieces
    rows = pieces.keys.get_vocab()
    described = json.loads(pieces.keys.to_str())
    model = described["model"]
    prefix = model.get("continuing_subword_prefix") or ""
    unknown = pieces.keys.id_to_token(model.get("unk_id") or 0)
    needed = [model.get("unk_token") or unknown]
    needed += [token["content"] for token in described["added_tokens"]]
    every = sorted(rows, key=rows.get)
    needed += [piece for piece in every if len(piece.removeprefix(prefix)) <= 1]
    used_rows, _ = pieces.rows(list(words))
    used = list(map(pieces.keys.id_to_token, used_rows.tolist()))
    letters = {*map(chr, range(128)), *"".join(used)}
    others = filter(letters.issuperset, every)

    merges = {(a, b): a + b.removeprefix(prefix) for a, b in model.get("merges", ())}
    by_priority = _with_their_parts(chain(needed, used, others, every), merges)
    kept = set(by_priority[:most])
    if merges:
        model["merges"] = [pair for pair, whole in merges.items() if kept >= {*pair, whole}]
    _keep(model, kept)
    tokenizer = Tokenizer.from_str(json.dumps(described | {"post_processor": None}))
    order = [rows[tokenizer.id_to_token(row)] for row in range(tokenizer.get_vocab_size())]
    return Pieces(tokenizer, pieces.table[order], pieces.scales[order])


def _with_their_parts(pieces: Iterable[str], merges: dict[tuple[str, str], str]) -> list[str]:
    """List each piece once, after those from which byte-pair encoding merges it."""
    parts: dict[str, list[str]] = {}
    for pair, whole in merges.items():
        parts.setdefault(whole, []).extend(pair)
    listed: dict[str, None] = {}

    def add(piece: str) -> None:
        for part in parts.pop(piece, ()):
            add(part)
        listed[piece] = None

    for piece in pieces:
        add(piece)
    return list(listed)


def _keep(model: dict[str, Any], kept: set[str]) -> None:
    """Leave only these pieces in the description of a tokenizer's model, and number them anew."""
    vocabulary = model["vocab"]
    if model["type"] != "Unigram":
        remaining = [piece for piece in vocabulary if piece in kept]
        model["vocab"] = {piece: row for row, piece in enumerate(remaining)}
        return
    model["vocab"] = [entry for entry in vocabulary if entry[0] in kept]
    if model["unk_id"] is not None:
        model["unk_id"] = model["vocab"].index(vocabulary[model["unk_id"]])
