"""Encoded sentences on disk, memory-mapped, and shared by all runs on a machine.

A sentence belongs to one of a few buckets, by its hash. A bucket is a folder of shards, each a
matrix of token states and an index of its sentences. Whoever holds a bucket's lock encodes what it
lacks, so processes that need the same corpus share the work, and a kill loses one shard.
"""

import hashlib
import io
import json
import logging
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from platformdirs import user_cache_path

from auxtag.data.corpus import Tokens
from auxtag.errors import AuxtagError
from auxtag.formats.paths import user_path
from auxtag.records import write_atomically

logger = logging.getLogger(__name__)

States = NDArray[np.float16]
"""[tokens, width]"""

_BUCKETS, _SHARD_TOKENS = 16, 20_000
_DEFAULT_GIGABYTES = 10


def cached_states(
    sentences: Iterable[Tokens],
    encode: Callable[[Sequence[Tokens]], States],
    *,
    kind: str,
    width: int,
) -> dict[Tokens, States]:
    """Each sentence's states, from `encode` if the cache's folder `kind` does not have them."""
    root = user_path(os.environ.get("AUXTAG_CACHE") or user_cache_path("auxtag"))
    root /= "encodings"
    keys, limit = {sentence: _key(sentence) for sentence in sentences}, _limit()
    if (needed := 2 * width * sum(map(len, keys))) > limit:
        raise AuxtagError(
            f"the encoded text needs {needed / 1e9:.2f} GB, more than the cache may take; raise "
            f"AUXTAG_CACHE_GB, and set AUXTAG_CACHE if {root} lacks the room"
        )
    waiting: dict[Path, list[Tokens]] = {}
    for sentence, key in keys.items():
        waiting.setdefault(root / kind / f"{key % _BUCKETS:02}", []).append(sentence)
    found: dict[Tokens, States] = {}
    for blocking in (False, True):  # first the buckets that no other process is filling
        for bucket, wanted in list(waiting.items()):
            bucket.mkdir(parents=True, exist_ok=True)
            with suppress(Timeout), FileLock(bucket / "lock", blocking=blocking):
                known = _read(bucket, {keys[sentence] for sentence in wanted})
                missing = sorted((s for s in wanted if keys[s] not in known), key=len)
                for shard in _shards(missing):
                    known |= _write(bucket, shard, encode(shard))
                    _evict(root, limit)
                found |= {sentence: known[keys[sentence]] for sentence in wanted}
                del waiting[bucket]
                if sum(map(len, missing)) > 1000:
                    logger.info("encoded %d of %d sentences", len(found), len(keys))
    return found


def _limit() -> float:
    with suppress(ValueError):
        if 0 < (size := float(os.environ.get("AUXTAG_CACHE_GB") or _DEFAULT_GIGABYTES)) < math.inf:
            return size * 1e9
    raise AuxtagError("expected AUXTAG_CACHE_GB to be a number above 0, such as 2.5")


def _key(sentence: Tokens) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(sentence).encode()).digest()[:8]) >> 1


def _shards(sentences: Sequence[Tokens]) -> Iterator[list[Tokens]]:
    ends = zip(sentences, accumulate(map(len, sentences)), strict=True)
    for _, shard in groupby(ends, key=lambda item: item[1] // _SHARD_TOKENS):
        yield [sentence for sentence, _ in shard]


def _read(bucket: Path, keys: set[int]) -> dict[int, States]:
    known: dict[int, States] = {}
    for index in bucket.glob("*.index"):
        # A shard that is damaged, or was just evicted, is encoded again.
        with suppress(OSError, ValueError, EOFError):
            known |= _mapped(index.with_suffix(".npy"), np.load(index), keys)
    return known


def _mapped(path: Path, index: NDArray[np.int64], keys: set[int]) -> dict[int, States]:
    rows = [row for row in index.tolist() if row[0] in keys]
    if not rows:
        return {}
    states = np.asarray(np.load(path, mmap_mode="r"))
    os.utime(path)
    return {key: states[start:stop] for key, start, stop in rows}


def _write(bucket: Path, sentences: Sequence[Tokens], states: States) -> dict[int, States]:
    keys, ends = list(map(_key, sentences)), np.cumsum([0, *map(len, sentences)])
    index = np.column_stack([keys, ends[:-1], ends[1:]])
    path = bucket / f"{hashlib.sha256(index.tobytes()).hexdigest()[:16]}.npy"
    for name, array in ((path, states), (path.with_suffix(".index"), index)):
        np.save(content := io.BytesIO(), array)
        write_atomically(name, content.getvalue())
    return _mapped(path, index, set(keys))


def _evict(root: Path, limit: float) -> None:
    """Delete the shards that were used longest ago. A process that has one mapped keeps it."""
    shards = []
    for path in root.glob("*/*/*.npy"):
        with suppress(FileNotFoundError):
            shards.append((path.stat().st_mtime_ns, path.stat().st_size, path))
    for _, size, path in sorted(shards, reverse=True):
        if (limit := limit - size) < 0:
            with suppress(OSError):
                path.unlink()
                path.with_suffix(".index").unlink()
