import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from samples import BUILD
from warpsmith import _core


def run_on_stand_in(function):
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("on_stand_in.py"), function],
        env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "tests/stand_in")},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("kind", ["cuda", "hip"])
def test_tensors_launch_on_the_callers_stream_and_gpu(kind):
    if kind == "hip" and not all(map(shutil.which, ["llvm-objdump-22", "ld.lld-22"])):
        pytest.skip("LLVM 22 is not on the PATH")
    run_on_stand_in(f"on_{kind}")


def test_tensors_outlive_their_kernel():
    run_on_stand_in("lifetimes")


def test_a_new_result_shows_no_old_memory():
    run_on_stand_in("new_results")


def test_a_kernel_is_unloaded_when_no_launch_or_graph_needs_it():
    run_on_stand_in("unloading")


def test_a_plain_launch_and_its_variables_follow_the_callers_stream():
    run_on_stand_in("plain_launch")


@pytest.mark.skipif(not shutil.which("ptxas"), reason="ptxas is not on the PATH")
def test_a_loss_of_speed_is_one_python_warning():
    run_on_stand_in("loss_of_speed")


def test_a_filter_turns_a_warning_into_an_error(monkeypatch):
    monkeypatch.setenv("WARPSMITH_DUMP_DIR", str(Path(__file__) / "under_a_file"))
    program = "import numpy, warpsmith; warpsmith.ops.softmax(numpy.ones(2, 'float32'))"
    command = [sys.executable, "-W", "error", "-c", program]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "KernelWarning: " in result.stderr.splitlines()[-1]


def test_xla_may_keep_the_handler_in_a_cuda_graph():
    """Asks for its metadata as XLA does, with the structures of xla/ffi/api/c_api.h."""

    def structure(size, *fields):
        return (ctypes.c_uint64 * (size // 8))(size, *fields)

    metadata_kind, command_buffer_compatible = 1, 1
    metadata = structure(40)
    extension = structure(32, metadata_kind, 0, ctypes.addressof(metadata))
    frame = structure(168, ctypes.addressof(extension))
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    handler = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
    assert handler(pointer_in(_core.xla_cuda_handler, None))(frame) is None
    assert metadata[4] & command_buffer_compatible
