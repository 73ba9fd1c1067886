"""What a command says when memory runs out."""

import errno
import re
from traceback import walk_tb

# PyTorch on the CPU and ONNX Runtime have no exception of their own for it.
_OUT_OF_MEMORY = re.compile(
    "can't allocate memory|not enough memory|out of memory|failed to allocate memory|bad_alloc",
    re.IGNORECASE,
)

_FILES = "the files that it reads are held whole, so try smaller ones"
_MODEL = "the model is likely too large for this machine"
_TRAINING = "try a smaller --batch-size or narrower layers"
_RUNS = "try fewer --jobs, a smaller --batch-size or narrower layers"
_BY_COMMAND = {
    "train": _TRAINING,
    "study": _RUNS,
    "advise": _RUNS,
    "demo": "close other programs, or allow this one more",
    "tag": f"{_MODEL}, or else try fewer --jobs or shorter sentences",
    "errors": f"{_MODEL}, or else try a smaller file",
    "compare": f"{_MODEL}, or else try a smaller file",
    "suggest": f"{_MODEL}, or else try less text",
    "export": _MODEL,
    "embed": "try less text, a higher --min-count or a smaller --width",
    "report": "the predictions of the study's runs are held whole, so use a larger machine",
    "fetch": "a corpus is held whole until it is checked, so close other programs",
}
_BY_MODULE = {
    "auxtag.formats.vectors": "word vectors are held whole, so try a file with fewer words",
    "auxtag.formats.": _FILES,
    "auxtag.nn.pretrained.hub": "the encoder is too large for this machine, so try a smaller one",
}
"""The causes by the module that was running, which come before those by command."""


def is_out_of_memory(error: Exception) -> bool:
    """Tell whether an error of Python, the system or a library means that memory ran out."""
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    return isinstance(error, MemoryError) or bool(_OUT_OF_MEMORY.search(str(error)))


def likely_cause(error: Exception, command: str) -> str:
    """Say what probably used up the memory, and what to try."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    for prefix, cause in _BY_MODULE.items():
        if command != "tag" and any(module.startswith(prefix) for module in modules):
            return cause
    return _BY_COMMAND.get(command, _FILES)
