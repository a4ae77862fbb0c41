import os
import subprocess
import sys
from pathlib import Path

from samples import BUILD


def test_cuda_tensors_launch_on_the_callers_stream_and_gpu():
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("on_stand_in.py")],
        env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "tests/stand_in")},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
