"""A user's own PTX: loading and calling it, and parsing, checking and emitting it."""

import copy
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

import warpsmith
from samples import (
    BUILD,
    REFUSED_SCALARS,
    SAXPY,
    SAXPY_SIGNATURE,
    SCALARS,
    load_compiled,
    load_product,
    load_put,
    load_scale,
    normal,
    rms_norm,
)


@pytest.mark.parametrize(
    "sources",
    [
        (SAXPY, SAXPY_SIGNATURE),
        (str(SAXPY), str(SAXPY_SIGNATURE)),
        (SAXPY.read_text(), SAXPY_SIGNATURE.read_text()),
        (SAXPY.with_suffix(".format1.wsb"),),
        (SAXPY.with_suffix(".format1.wsb").read_bytes(),),
    ],
    ids=["paths", "names", "text", "bundle", "bytes"],
)
def test_load_takes_files_text_and_bundles(sources):
    saxpy = warpsmith.load(*sources)
    x, y = normal(70), np.ones(70, "float32")
    assert saxpy(x, y, a=2) is y
    assert_allclose(y, 2 * x + 1, atol=1e-6)
    assert saxpy.name == "saxpy"
    assert saxpy.signature["tensors"][1]["direction"] == "inout"


def test_outputs_are_sized_by_the_signature():
    a, b = normal(3, 5), normal(3, 5, seed=1)
    flat = load_product(["select(M > 0 && !(N < 0), ceil_div(2 * M * N, 2), -M)"])
    assert_allclose(flat(a, b, np.float32(2)), 2 * (a * b).ravel())
    free = load_product(["L"])
    with pytest.raises(warpsmith.InputError, match="no input gives the size L; pass out="):
        free(a, b, 1)
    assert_allclose(free(a, b, 1, out=np.empty(15, "float32")), (a * b).ravel())
    with pytest.raises(warpsmith.KernelFault, match=r"<ptx>:\d+.*buffer of 56 bytes"):
        free(a, b, 1, out=np.empty(14, "float32"))


@pytest.mark.parametrize("length", [1, 3, 64])
def test_a_new_result_starts_as_unwritten(length):
    x = np.ones(length, "float32")
    for grid, written in [("n / 2", length // 2), (0, 0)]:
        y = load_scale(grid)(x, 2)
        assert (y[:written] == 2).all() and np.isnan(y[written:]).all()
    with pytest.raises(warpsmith.KernelFault, match="uninitialized"):
        load_scale(source="y")(x, 2)
    assert (load_scale(source="y")(x, 2, out=x.copy()) == 2).all()


@pytest.mark.parametrize("dtype, scalar, wanted", SCALARS)
def test_a_scalar_keeps_its_value(dtype, scalar, wanted):
    assert load_put(dtype)(np.zeros(2, "int32"), scalar).tobytes() == wanted.tobytes()


@pytest.mark.parametrize("dtype, scalar", REFUSED_SCALARS)
def test_a_scalar_outside_its_type_is_refused(dtype, scalar):
    with pytest.raises(warpsmith.InputError, match="must be an integer|outside the range"):
        load_put(dtype)(np.zeros(2, "int32"), scalar)


def test_a_library_kernel_is_called_from_its_bundle(tmp_path):
    options = ["--target", "sm_90a", "--dtype", "f32", "--shape", "4x256", "--text-only", "-o"]
    subprocess.check_call(
        [BUILD / "bin/warpsmith", "compile", "rms_norm", *options, tmp_path / "b"]
    )
    x, weight = normal(7, 200), normal(200)
    y = warpsmith.load(tmp_path / "b")(x, weight, epsilon=1e-6)
    assert_allclose(y, rms_norm(x, weight), rtol=1e-4)


def test_a_bundle_of_two_launches_gets_its_workspace(tmp_path):
    backward = load_compiled(tmp_path, "rms_norm_backward", "--dtype", "f32", "--shape", "4x256")
    for rows in (1, 50):
        x, weight, dy = normal(rows, 200), normal(200), normal(rows, 200, seed=1)
        dx, dweight = copy.deepcopy(backward)(x, weight, dy, epsilon=1e-6)
        assert_allclose(dx, warpsmith.ops.rms_norm_backward(x, weight, dy)[0], atol=1e-5)
        assert_allclose(dweight, (rms_norm(x, 1) * dy).sum(0), atol=1e-4)
    with pytest.raises(warpsmith.InputError, match="'dweight' is written, and overlaps 'weight'"):
        backward(x, weight, dy, 1e-6, out=(dx, weight))


A = normal(3, 5)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: load_product()(A, 1.0), r"it takes the tensors \(a, b\), but got 1"),
        (lambda: load_product()(A, b=A, scale=1), "'b' in order, not by name"),
        (lambda: load_product()(A, A), r"it takes the scalars \(scale\)"),
        (lambda: load_product()(A, A, scael=1), r"\(scael\) by name"),
        (lambda: load_product()(A[0], A, 1), "'a' must have rank 2, but has rank 1"),
        (lambda: load_product()(A, A[:2], 1), r"'b' must be M \(M = 3\), but is 2"),
        (lambda: load_product()(A, A, 1, out=(A, A)), r"out= takes the tensors \(out\)"),
        (lambda: warpsmith.load(SAXPY), "none of its kernels has a signature"),
        (lambda: warpsmith.load(SAXPY, {"grid": [1]}), 'needs "block"'),
        (lambda: warpsmith.load(SAXPY, SAXPY_SIGNATURE, kernel="other"), "use saxpy"),
        (lambda: warpsmith.load(b"\xff\xfe\xfd"), "UTF-16"),
    ],
)
def test_a_wrong_call_is_explained(call, message):
    with pytest.raises(warpsmith.InputError, match=message):
        call()


@pytest.mark.parametrize("start, line_end", [(b"", b"\n"), (b"\xef\xbb\xbf// caf\xe9\n", b"\r\n")])
def test_text_round_trips(start, line_end):
    saved = start + SAXPY.read_bytes().strip().replace(b"\n", line_end)
    module = warpsmith.parse(saved)
    assert warpsmith.emit(module).encode(errors="surrogateescape") == saved
    assert module.kernels == ["saxpy"]
    assert module.instructions.count("ld.global.f32") == 2
    assert "\r" not in warpsmith.emit(module, canonical=True)


def test_check_gives_every_diagnostic():
    assert warpsmith.check(warpsmith.parse(SAXPY)) == []
    found = warpsmith.check(".entry k() {\n  rett;\n  add.u32 a, 1, 2;\n}", target="sm_80")
    assert [(one.severity, one.line) for one in found] == [("error", 2), ("error", 3)]
    assert "did you mean 'ret'" in str(found[0])
    with pytest.raises(warpsmith.InputError, match="<ptx>:1:11"):
        warpsmith.parse(".entry k( {")
    with pytest.raises(FileNotFoundError):
        warpsmith.parse("missing.ptx")


def test_amdgcn_is_parsed_checked_and_run():
    text = SAXPY.with_suffix(".s").read_text()
    module = warpsmith.parse(text)
    assert (module.name, module.kernels) == ("<amdgcn>", ["saxpy"])
    assert module.instructions.count("global_load_dword") == 2
    assert warpsmith.emit(module) == text
    assert warpsmith.check(module) == []
    assert "s_waitcnt vmcnt(0)" in str(warpsmith.check(text.replace("vmcnt(0)", "vmcnt(2)"))[0])
    assert "s_endpgm" in warpsmith.check("s_endpg\n", target="gfx942")[0].message
    x, y = np.full(40, 3, "float32"), np.ones(40, "float32")
    assert list(warpsmith.load(text, SAXPY_SIGNATURE)(x, y, 2.0)) == [7] * 40


def test_a_kernel_shows_what_it_takes():
    assert repr(load_product()).endswith("(a, b, scale)>")
