import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from samples import BUILD


@pytest.mark.parametrize("kind", ["cuda", "hip"])
def test_tensors_launch_on_the_callers_stream_and_gpu(kind):
    if kind == "hip" and not all(map(shutil.which, ["llvm-objdump-22", "ld.lld-22"])):
        pytest.skip("LLVM 22 is not on the PATH")
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("on_stand_in.py"), kind],
        env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "tests/stand_in")},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
