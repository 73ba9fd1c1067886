import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import auxtag

PROBE = (
    "from auxtag.kernels.matmul import padded; padded(1);"
    "print(len(padded.stats.cache_hits), padded.stats.cache_path)"
)


@pytest.mark.skipif(sys.platform != "linux", reason="redirects the user's cache as Linux does")
def test_kernels_compile_once_even_where_the_package_cannot_be_written(tmp_path):
    skipped = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(Path(auxtag.__file__).parent, tmp_path / "auxtag", ignore=skipped)
    (copy / "kernels/__pycache__").touch()  # unlike permissions, this stops root too
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    for hits in "01":
        command = [sys.executable, "-c", PROBE]
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert printed.startswith(f"{hits} {tmp_path / 'cache'}")

    (tmp_path / "file").touch()  # Now the user's cache cannot be made either.
    environment["XDG_CACHE_HOME"] = str(tmp_path / "file/cache")
    assert subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) == "0 None\n"
