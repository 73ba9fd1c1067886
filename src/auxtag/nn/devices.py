"""Where a network runs, and on how many threads."""

import getpass
import logging
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout
from threadpoolctl import ThreadpoolController
from torch.torch_version import TorchVersion

from auxtag.exceptions import AuxtagError
from auxtag.runtime.arrays import keep_freed_memory

logger = logging.getLogger(__name__)

Device = torch.device

_TORCH_FOR_MPS = "2.10"
"""The first version with `embedding_bag` on MPS. Sparse gradients need 2.9."""

_thread_pools = cache(ThreadpoolController)


def find_device(device: str | torch.device, *, for_encoder: bool = False) -> torch.device:
    """Resolve `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.

    `auto` is the CPU, where the small network has kernels of its own. Only work that runs an
    encoder goes to CUDA, if that is present.
    """
    name = str(device)
    available = ["cpu"]
    if torch.cuda.is_available():
        available += ["cuda", *(f"cuda:{i}" for i in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        available.append("mps")
    if name == "auto":
        name = "cuda" if for_encoder and "cuda" in available else "cpu"
    if name not in available:
        raise AuxtagError(
            f"PyTorch has no device {name!r} here; choose auto, {', '.join(available)}"
        )
    if name == "mps":
        _check_for_mps(torch.__version__)
    return torch.device(name)


@cache  # so that it warns once
def _check_for_mps(version: str) -> None:
    if TorchVersion(version) < _TORCH_FOR_MPS:
        logger.warning(
            "PyTorch %s lacks operations on mps that all networks but fine-tuned encoders need; "
            'run python -m pip install "torch>=%s", or give --device cpu',
            version,
            _TORCH_FOR_MPS,
        )


def accelerators(device: str, *, for_encoder: bool) -> int:
    """Count the GPUs that this name of a device stands for."""
    found = find_device(device, for_encoder=for_encoder)
    if found == torch.device("cuda"):
        return torch.cuda.device_count()
    return 0 if found.type == "cpu" else 1


def has_bfloat16(device: torch.device) -> bool:
    """Tell whether a device has instructions for bfloat16, without which float32 is faster."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()  # as all with AMX do


def has_int8(device: torch.device) -> bool:
    """Tell whether a device is a CPU on which PyTorch multiplies faster in 8 bits."""
    return device.type == "cpu" and torch.cpu._is_vnni_supported()


def own_device(device: str, *, for_encoder: bool = False) -> torch.device:
    """Resolve a name as `find_device` does, but claim the GPU that the fewest processes have."""
    found = find_device(device, for_encoder=for_encoder)
    if found == torch.device("cuda") and torch.cuda.device_count() > 1:
        gpu, _ = _claim_gpu()
        return torch.device("cuda", gpu)
    return found


@cache  # which keeps the lock for as long as the process lives
def _claim_gpu() -> tuple[int, BaseFileLock]:
    """Take the first free lock, going round the GPUs, and give it with its GPU's number."""
    seats = count()
    while True:
        turn, gpu = divmod(next(seats), torch.cuda.device_count())
        name = f"auxtag-{getpass.getuser()}-{torch.cuda.get_device_properties(gpu).uuid}-{turn}"
        lock = FileLock(Path(tempfile.gettempdir(), name), blocking=False, thread_local=False)
        with suppress(Timeout):
            lock.acquire()
            return gpu, lock


@contextmanager
def cpu_settings(threads: int) -> Iterator[None]:
    """Pin the thread pools for a while, and flush denormals, which slow arithmetic down."""
    if threads < 1:
        raise AuxtagError(f"expected 1 or more threads; got {threads}")
    keep_freed_memory()
    threads_before = torch.get_num_threads()
    # PyTorch cannot be asked whether it flushes, but the least denormal then reads as zero.
    was_flushing = math.ulp(0.0) * 2 == 0
    with _thread_pools().limit(limits=threads):
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(was_flushing)
            torch.set_num_threads(threads_before)
