"""Launches with no signature, and the variables of modules."""

import ctypes
import gc
import struct

import ml_dtypes
import numpy as np
import pytest

import warpsmith
from samples import FILTER, SAXPY, load_counter, normal
from warpsmith import InputError, KernelFault

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
ONE = {"grid": 1, "block": 1}


def function_of(parameters, body, before=""):
    text = f"{HEADER}{before}.entry k({parameters}) {{ {body} }}"
    return warpsmith.load_module(text).function("k")


def received(declaration, size, argument):
    """The bytes that a kernel finds in a parameter."""
    copies = (f"ld.param.u8 b, [value+{i}]; st.global.u8 [at+{i}], b;" for i in range(size))
    body = ".reg .u64 at; .reg .u16 b; ld.param.u64 at, [y];" + "".join(copies)
    y = np.zeros(size, "uint8")
    function_of(f".param .u64 y, .param {declaration}", body)(y, argument, **ONE)
    return y.tobytes()


@pytest.fixture(name="saxpy")
def load_saxpy():
    return warpsmith.load_module(SAXPY).function("saxpy")


@pytest.mark.parametrize(
    "path", [SAXPY, SAXPY.with_suffix(".s"), SAXPY.with_suffix(".format1.wsb")]
)
def test_a_kernel_runs_with_a_grid_and_arguments(path):
    module = warpsmith.load_module(path)
    assert (module.kernels, module.variables, module.device) == (("saxpy",), (), "cpu")
    x, y = normal(70), normal(70, seed=1)
    expected = 2 * x + y
    module.function("saxpy")(2.0, x, y, len(x), grid=3, block=32)
    np.testing.assert_allclose(y, expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("declaration", "argument", "expected"),
    [
        (".u32 value", -2, np.int32(-2)),
        (".u32 value", 2**32 - 1, np.uint32(2**32 - 1)),
        (".u32 value", np.int64(7), np.int32(7)),
        (".u8 value", True, np.uint8(1)),
        (".s16 value", -3, np.int16(-3)),
        (".u64 value", None, np.uint64(0)),
        (".u64 value", 2**64 - 1, np.uint64(2**64 - 1)),
        (".f32 value", 3, np.float32(3)),
        (".f32 value", np.float64(0.1), np.float32(0.1)),
        (".f64 value", 0.1, np.float64(0.1)),
        (".b32 value", 3, np.int32(3)),
        (".b32 value", 0.5, np.float32(0.5)),
        (".b16 value", np.float16(0.5), np.float16(0.5)),
        (".align 2 .b8 value[2]", ml_dtypes.bfloat16(0.5), np.uint16(0x3F00)),
        (".u32 value", ctypes.c_float(0.5), np.float32(0.5)),
        (".align 4 .b8 value[12]", struct.pack("3i", 1, 2, 3), np.int32([1, 2, 3])),
    ],
)
def test_an_argument_becomes_what_its_parameter_declares(declaration, argument, expected):
    assert received(declaration, expected.nbytes, argument) == expected.tobytes()


@pytest.mark.parametrize(
    ("declaration", "argument", "message"),
    [
        (".u32 value", 2**32, r"parameter 2 \(value\) must be an integer that fits in u32"),
        (".s32 value", 2**31, "fits in s32"),
        (".u32 value", 1.0, "but is the float 1"),
        (".f32 value", 1e60, "within the range of f32"),
        (".u32 value", np.zeros(1), "is u32, and cannot take a tensor's address"),
        (".f64 value", np.zeros(1), "is f64, and cannot take a tensor's address"),
        (".b16 value", 0.5, "is b16, and cannot take the number 0.5; pass its bytes"),
        (".b8 value[12]", 1, "is 12 bytes, and cannot take the number 1"),
        (".b8 value[12]", bytes(8), "has 12 bytes, but the argument has 8"),
        (".u64 value", warpsmith.TensorMap(np.zeros(4), [4]), "cannot take a tensor map"),
    ],
)
def test_an_argument_that_does_not_suit_is_named(declaration, argument, message):
    with pytest.raises(InputError, match=message):
        received(declaration, 1, argument)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({"grid": 0}, r"the grid is \(0, 1, 1\)"),
        ({"grid": -1}, "grid must be an integer from 0"),
        ({"grid": 2.0}, "grid must be an integer"),
        ({"grid": (1, 1, 1, 1)}, "grid must have 1 to 3 sizes"),
        ({"block": (64, 32)}, "must have 1 to 1024 threads"),
        ({"cluster": 2}, "not a multiple of the cluster"),
        ({"shared_bytes": 1 << 20}, "dynamic bytes of shared memory"),
    ],
)
def test_a_wrong_shape_is_refused(saxpy, shape, message):
    with pytest.raises(InputError, match=message):
        saxpy(2, normal(1), normal(1), 1, **{**ONE, **shape})


def test_other_mistakes_are_named(saxpy):
    with pytest.raises(InputError, match=r"\(a: f32, x: u64, y: u64, n: u32\), but got 1"):
        saxpy(2, **ONE)
    with pytest.raises(TypeError, match="not list"):
        saxpy(2, [1.0], normal(1), 1, **ONE)
    with pytest.raises(InputError, match="no kernel named 'axpy'; it has saxpy"):
        warpsmith.load_module(SAXPY).function("axpy")
    with pytest.raises(InputError, match="there is no device 'gpu'"):
        warpsmith.load_module(SAXPY, "gpu")
    with pytest.raises(InputError, match="fmaa"):
        warpsmith.load_module(SAXPY.read_text().replace("fma.", "fmaa."))


def test_the_cpu_device_keeps_a_kernel_inside_its_tensors(saxpy):
    x, y = normal(8), normal(8)
    with pytest.raises(KernelFault, match="'x'"):
        saxpy(2, x[:4], y, 8, grid=1, block=32)
    with pytest.raises(KernelFault, match="'x'"):
        saxpy(2, x[::2], y, 4, grid=1, block=32)
    y = normal(8)
    y.flags.writeable = False
    with pytest.raises(KernelFault, match="'y'"):
        saxpy(2, x, y, 8, grid=1, block=32)
    assert (y == normal(8)).all()
    saxpy(2, x[:0], y[:0], 0, grid=1, block=32)
    saxpy(1, x, x, 8, grid=1, block=32)
    assert (x == 2 * normal(8)).all()


@pytest.mark.parametrize("dtype", [bool, "complex64", ml_dtypes.bfloat16])
def test_any_tensor_gives_its_address(dtype):
    x = np.zeros(4, dtype)[::-1]
    assert received(".u64 value", 8, x) == struct.pack("Q", x.ctypes.data)


def test_a_pointer_in_a_structure_reaches_an_indirect_tensor():
    body = ".reg .u64 at; ld.param.u64 at, [s+8]; st.global.u32 [at], 5;"
    store, y = function_of(".param .align 8 .b8 s[16]", body), np.zeros(1, "int32")
    structure = struct.pack("2Q", 0, y.ctypes.data)
    with pytest.raises(KernelFault):
        store(structure, **ONE)
    store(structure, indirect=[y], **ONE)
    assert y[0] == 5


def test_the_whole_shape_reaches_the_kernel():
    registers = ["nctaid.y", "ntid.z", "cluster_nctaid.y", "dynamic_smem_size"]
    stores = (
        f"mov.u32 v, %{r}; red.global.max.u32 [at+{4 * i}], v;" for i, r in enumerate(registers)
    )
    body = ".reg .u64 at; .reg .u32 v; ld.param.u64 at, [y];" + "".join(stores)
    y = np.zeros(4, "uint32")
    launch = function_of(".param .u64 y", body)
    launch(y, grid=(1, 4), block=(1, 1, 3), cluster=[1, 2], shared_bytes=96)
    assert list(y) == [4, 3, 2, 96]
    with pytest.raises(warpsmith.Error, match="cooperative"):
        launch(y, grid=1 << 20, block=1024, cooperative=True)


def test_a_tensor_map_loads_a_box():
    body = """
      .reg .u64 at; .reg .u32 v, i; .reg .pred done;
      mbarrier.init.shared.b64 [full], 1;
      fence.proxy.async;
      mbarrier.arrive.expect_tx.shared.b64 _, [full], 32;
      cvta.param.u64 at, map;
      cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes
          [box], [at, {4, 2}], [full];
    wait:
      mbarrier.try_wait.parity.shared.b64 done, [full], 0;
      @!done bra wait;
      ld.param.u64 at, [y];
    """
    body += "".join(
        f"ld.shared.u32 v, [box+{i}]; st.global.u32 [at+{i}], v;" for i in range(0, 32, 4)
    )
    shared = ".shared .align 128 .b8 box[32]; .shared .b64 full;"
    load = function_of(".param .align 64 .b8 map[128], .param .u64 y", body, shared)
    x, y = normal(3, 8), np.ones((2, 4), "float32")
    load(warpsmith.TensorMap(x, box=(2, 4), fills_nan=True), y, **ONE)
    assert (y[0] == x[2, 4:]).all() and np.isnan(y[1]).all()
    with pytest.raises(InputError, match="must have the same rank"):
        load(warpsmith.TensorMap(x, box=[4]), y, **ONE)
    with pytest.raises(InputError, match="stride 1"):
        load(warpsmith.TensorMap(x.T, box=(4, 4)), y, **ONE)


def test_each_load_has_variables_that_the_host_reads_and_writes():
    module, other = warpsmith.load_module(FILTER), warpsmith.load_module(FILTER)
    assert module.variables == ("taps", "calls")
    taps, calls, y = module.variable("taps"), module.variable("calls"), np.ones(1, "float32")
    assert (taps.size, list(taps.read("float32"))) == (8, [1, 0])
    taps.write(np.float32([3, 9, 1])[::2])
    module.function("filter")(y, **ONE)
    taps.write(struct.pack("f", -2), offset=4)
    module.function("filter")(y, **ONE)
    assert y[0] == (1 * 3 + 1) * 3 - 2
    assert calls.read() == struct.pack("I", 2)
    assert other.variable("calls").read() == bytes(4)

    reset = module.function("reset")
    del module
    gc.collect()
    reset(**ONE)
    assert calls.read("uint32")[0] == 0


def test_a_write_that_does_not_fit_changes_nothing():
    module = warpsmith.load_module(FILTER)
    taps = module.variable("taps")
    for data, offset in [(np.ones(2), None), (bytes(4), None), (bytes(8), 4), (bytes(4), -4)]:
        with pytest.raises(InputError, match="'taps'"):
            taps.write(data, offset)
    with pytest.raises(TypeError):
        taps.write(8)
    assert list(taps.read("float32")) == [1, 0]
    with pytest.raises(InputError, match="no variable named 'tap'; it has taps, calls"):
        module.variable("tap")


def test_a_kernel_with_a_signature_has_variables_too():
    counter = load_counter()
    counter.variable("count", "cpu").write(np.int32(40))
    assert counter(normal(1))[0] == 40
    assert counter.variable("count", "cpu").read("int32")[0] == 41
