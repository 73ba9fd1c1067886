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
import torch
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from auxtag.data.corpus import Tokens
from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import cache_folder
from auxtag.progress import metering
from auxtag.records import write_atomically

logger = logging.getLogger(__name__)

States = NDArray[np.float16]
"""An encoder's states [tokens, width]."""

_BUCKETS = 16
_SHARD_TOKENS = 4000
_DEFAULT_GIGABYTES = 10


def cached_states(
    sentences: Iterable[Tokens],
    encode: Callable[[Sequence[Tokens]], States],
    *,
    kind: str,
    width: int,
) -> dict[Tokens, States]:
    """Give each sentence's states from the cache, and first add those that it lacks.

    Args:
        sentences: The tokens of each sentence.
        encode: Gives the states [tokens, width] of some sentences, one after another.
        kind: The name of the cache's folder for this encoder.
        width: The width of a state.
    """
    root = _root()
    limit = _limit()
    wanted = set(sentences)
    needed = 2 * width * sum(map(len, wanted))
    if needed > limit:
        raise AuxtagError(
            f"the encoded text needs {needed / 1e9:.2f} GB, more than the cache may take; raise "
            f"AUXTAG_CACHE_GB, and set AUXTAG_CACHE if {root} lacks the room"
        )
    found = _stored(wanted, kind)
    waiting = _by_bucket(wanted - found.keys(), kind)
    if not waiting:
        return found
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AuxtagError(
            f"{root}: {error.strerror}; set AUXTAG_CACHE to a folder that can be written"
        ) from None
    total = sum(map(len, wanted - found.keys()))
    if total > _SHARD_TOKENS:
        logger.info("encoding %s tokens that are not yet in %s", f"{total:,}", root)
    done = 0
    with metering("encoding", note_seconds=30) as meter:
        meter.advance_to(0)
        for states in _filled(waiting, encode, limit):
            found |= states
            done += sum(map(len, states))
            meter.advance_to(done / total)
    return found


def uncached(sentences: Iterable[Tokens], *, kind: str) -> set[Tokens]:
    """Find the sentences that the cache's folder `kind` lacks."""
    wanted = set(sentences)
    return wanted - _stored(wanted, kind).keys()


def _filled(
    waiting: dict[Path, dict[int, Tokens]],
    encode: Callable[[Sequence[Tokens]], States],
    limit: float,
) -> Iterator[dict[Tokens, States]]:
    """Yield these sentences' states as they come, from this process or from others."""
    for blocking in (False, True):  # first the buckets that no other process is filling
        for bucket, wanted in sorted(waiting.items()):
            bucket.mkdir(parents=True, exist_ok=True)
            with suppress(Timeout), FileLock(bucket / "lock", blocking=blocking):
                known = _read(bucket, wanted)
                yield known
                missing = sorted({*wanted.values()} - known.keys(), key=lambda s: (len(s), s))
                for shard in _shards(missing):
                    states = _write(bucket, shard, encode(shard))
                    _evict(_root(), limit)
                    yield states
                del waiting[bucket]


def _stored(sentences: Iterable[Tokens], kind: str) -> dict[Tokens, States]:
    found: dict[Tokens, States] = {}
    for bucket, wanted in _by_bucket(sentences, kind).items():
        found |= _read(bucket, wanted)
    return found


def _by_bucket(sentences: Iterable[Tokens], kind: str) -> dict[Path, dict[int, Tokens]]:
    """Group sentences by their bucket's folder, each under its key."""
    buckets: dict[int, dict[int, Tokens]] = {}
    for sentence in sentences:
        key = _key(sentence)
        buckets.setdefault(key % _BUCKETS, {})[key] = sentence
    return {_root() / kind / f"{number:02}": keyed for number, keyed in buckets.items()}


def _root() -> Path:
    return cache_folder("encodings")


def _limit() -> float:
    """Read how many bytes the cache may take."""
    with suppress(ValueError):
        gigabytes = float(os.environ.get("AUXTAG_CACHE_GB") or _DEFAULT_GIGABYTES)
        if 0 < gigabytes < math.inf:
            return gigabytes * 1e9
    raise AuxtagError("expected AUXTAG_CACHE_GB to be a number above 0, such as 2.5")


def _key(sentence: Tokens) -> int:
    """Hash a sentence to 63 bits, which fit a signed integer."""
    digest = hashlib.sha256(json.dumps(sentence).encode()).digest()
    return int.from_bytes(digest[:8]) >> 1


def _shards(sentences: Sequence[Tokens]) -> Iterator[list[Tokens]]:
    """Cut sentences into runs of about `_SHARD_TOKENS` tokens."""
    ends = zip(sentences, accumulate(map(len, sentences)), strict=True)
    for _, shard in groupby(ends, key=lambda item: item[1] // _SHARD_TOKENS):
        yield [sentence for sentence, _ in shard]


def _read(bucket: Path, wanted: dict[int, Tokens]) -> dict[Tokens, States]:
    known: dict[Tokens, States] = {}
    for index in bucket.glob("*.index"):
        # A shard that is damaged, or was just evicted, is encoded again.
        with suppress(OSError, ValueError, EOFError, RuntimeError):
            known |= _mapped(index.with_suffix(".npy"), np.load(index), wanted)
    return known


def _mapped(
    path: Path, index: NDArray[np.int64], wanted: dict[int, Tokens]
) -> dict[Tokens, States]:
    """Map the wanted sentences of a shard, whose `index` has rows of key, start and stop."""
    rows = [(key, start, stop) for key, start, stop in index.tolist() if key in wanted]
    if not rows:
        return {}
    layout = np.load(path, mmap_mode="r")
    # NumPy's map keeps its file open, and a large corpus has more shards than a process may open.
    content = torch.from_file(str(path), size=layout.offset + layout.nbytes, dtype=torch.uint8)
    states: States = np.ndarray(layout.shape, layout.dtype, content.numpy(), layout.offset)
    states.flags.writeable = False
    os.utime(path)
    return {wanted[key]: states[start:stop] for key, start, stop in rows}


def _write(bucket: Path, sentences: Sequence[Tokens], states: States) -> dict[Tokens, States]:
    """Store a shard and its index, and give its states as they are mapped from disk."""
    keys = list(map(_key, sentences))
    ends = np.cumsum([0, *map(len, sentences)])
    index = np.column_stack([keys, ends[:-1], ends[1:]])
    path = bucket / f"{hashlib.sha256(index.tobytes()).hexdigest()[:16]}.npy"
    for name, array in ((path, states), (path.with_suffix(".index"), index)):
        content = io.BytesIO()
        np.save(content, array)
        write_atomically(name, content.getvalue())
    return _mapped(path, index, dict(zip(keys, sentences, strict=True)))


def _evict(root: Path, limit: float) -> None:
    """Delete the shards that were used longest ago. A process that has one mapped keeps it."""
    shards = []
    for path in root.glob("*/*/*.npy"):
        with suppress(FileNotFoundError):
            status = path.stat()
            shards.append((status.st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(shards, reverse=True):
        limit -= size
        if limit < 0:
            with suppress(OSError):
                path.unlink()
                path.with_suffix(".index").unlink()
