"""The GEMMs, whose keywords stand for the steps of an epilogue in one fixed order."""

from typing import Any, Literal, TypeAlias, TypeVar, get_args

from . import _gemm_gradients as gradients
from ._call import New, Scalar, Tensor, dtype_name
from ._dispatch import framework_of, run
from ._errors import InputError
from ._scalars import is_exactly

T = TypeVar("T")
Activation: TypeAlias = Literal["relu", "gelu", "gelu_tanh", "swiglu"]
_ACTIVATIONS = get_args(Activation)


class _Epilogue:
    """The steps of a GEMM's name, with their arguments."""

    def __init__(self) -> None:
        self.name = ""
        self.tensors: tuple[Tensor, ...] = ()
        self.scalars: tuple[Scalar, ...] = ()

    def add(self, step: str, *tensors: Tensor, scalars: tuple[Scalar, ...] = ()) -> None:
        self.name += "+" + step
        self.tensors += tensors
        self.scalars += scalars

    def add_scales(self, a: Tensor, scales: tuple[Tensor, Tensor] | None) -> None:
        if scales is not None:
            framework = framework_of(a, *scales)
            are_single = all(framework.like(scale).shape == (1,) for scale in scales)
            self.add("tensor_scales" if are_single else "row_scales", *scales)

    def add_factors(self, alpha: float, addend: Tensor, beta: float | None) -> None:
        if addend is not None:
            self.add("alpha_beta", addend, scalars=(alpha, 1.0 if beta is None else beta))
        elif beta is not None and not is_exactly(beta, 0):
            raise InputError(
                "beta multiplies addend, but there is none; to add to what out holds, as BLAS "
                "does, pass that tensor as addend too"
            )
        elif not is_exactly(alpha, 1):
            self.add("alpha", scalars=(alpha,))

    def add_bias_and_activation(self, bias: Tensor, activation: str | None) -> None:
        if bias is not None:
            self.add("bias", bias)
        if activation is None:
            return
        if activation not in _ACTIVATIONS:
            raise InputError(
                f"activation has no option '{activation}'; use one of {', '.join(_ACTIVATIONS)}"
            )
        self.add(activation)


def _multiply(
    name: str,
    a: Tensor,
    b: Tensor,
    rest: tuple[Tensor, ...],
    steps: _Epilogue,
    out: Any,
    dtype: Any,
) -> Any:
    if out is None:
        framework = framework_of(a, b)
        left, right = framework.like(a), framework.like(b)
        if len(left.shape) < 1 or len(right.shape) < 2:
            raise InputError(
                f"{name}: a and b must be matrices, or a vector and a matrix, "
                f"not {left.shape} and {right.shape}"
            )
        columns = right.shape[-2] // 2 if "+swiglu" in steps.name else right.shape[-2]
        usual = "bf16" if left.dtype in ("e4m3", "e5m2") else left.dtype
        out = New((*left.shape[:-1], columns), usual if dtype is None else dtype_name(dtype))
    elif dtype is not None and dtype_name(dtype) != framework_of(out).like(out).dtype:
        raise InputError(f"{name}: out_dtype is {dtype}, but out has another type")
    tensors = (a, b, out, *rest, *steps.tensors)
    return run(name + steps.name, tensors, 0b100, steps.scalars)[2]


def _gemm_with_gradient(
    tensors: tuple[Tensor, Tensor, Tensor | None, Tensor | None],
    alpha: float,
    beta: float | None,
    activation: Activation | None,
    out_dtype: Any,
) -> Tensor:
    """The tensors are a, b, addend and bias. Only an activation needs the last two to be saved."""
    framework = framework_of(*tensors)
    like_addend, like_bias = (None if one is None else framework.like(one) for one in tensors[2:])

    def forward(a: Tensor, b: Tensor, addend: Tensor, bias: Tensor) -> Tensor:
        steps = _Epilogue()
        steps.add_factors(alpha, addend, beta)
        steps.add_bias_and_activation(bias, activation)
        return _multiply("gemm", a, b, (), steps, None, out_dtype)

    def backward(a: Tensor, b: Tensor, *rest: Tensor) -> tuple[Tensor | None, ...]:
        dc = rest[-1]
        if activation is not None:
            sums = gemm(a, b, alpha=alpha, addend=rest[0], beta=beta, bias=rest[1], out_dtype="f32")
            dc = gradients.before_activation(activation, sums, dc)
        return (
            *gradients.of_operands(alpha, a, b, dc),
            gradients.of_broadcast(like_addend, dc, beta),
            gradients.of_bias(like_bias, b, dc),
        )

    saved = (0, 1) if activation is None else None
    return framework.with_gradient(forward, backward, tensors, saved)


def gemm(
    a: T,
    b: T,
    *,
    scales: tuple[T, T] | None = None,
    alpha: float = 1.0,
    addend: T | None = None,
    beta: float | None = None,
    bias: T | None = None,
    activation: Activation | None = None,
    fast_accumulation: bool = False,
    out_dtype: Any = None,
    out: T | None = None,
) -> T:
    """activation(alpha * (a @ b.mT) * scales + beta * addend + bias), for a [..., K], b [N, K].

    As in a linear layer, b is transposed; pass `b.mT` for a @ b, at no cost. For a batch of
    products, a and b both have rank 3. `scales` are f32, of one element each or of one for each row
    of a and of b. They, `addend` and `bias` broadcast along leading dimensions. `beta` is 1 by
    default, and needs an `addend`, which may be `out`. `fast_accumulation` lets 8-bit products keep
    fewer bits. For f16 and bf16, it has gradients without `scales`, `fast_accumulation` and `out`.
    """
    result: T
    if scales is None and out is None and not fast_accumulation:
        result = _gemm_with_gradient((a, b, addend, bias), alpha, beta, activation, out_dtype)
        return result
    steps = _Epilogue()
    steps.add_scales(a, scales)
    steps.add_factors(alpha, addend, beta)
    steps.add_bias_and_activation(bias, activation)
    if fast_accumulation:
        steps.add("fast_accumulation")
    result = _multiply("gemm", a, b, (), steps, out, out_dtype)
    return result


def gemm_fp8_blockwise(
    a: T,
    b: T,
    a_scales: T,
    b_scales: T,
    *,
    alpha: float = 1.0,
    addend: T | None = None,
    beta: float | None = None,
    bias: T | None = None,
    activation: Activation | None = None,
    out_dtype: Any = None,
    out: T | None = None,
) -> T:
    """`gemm` of an 8-bit a [..., K] and b [N, K], whose values are multiplied by block scales.

    The scales are f32 with any strides: `a_scales` is [..., ceil(K / 128)], and `b_scales` is
    [ceil(N / 128), ceil(K / 128)]. The result is bf16 by default, and has no gradient.
    """
    steps = _Epilogue()
    steps.add_factors(alpha, addend, beta)
    steps.add_bias_and_activation(bias, activation)
    result: T = _multiply("gemm_fp8_blockwise", a, b, (a_scales, b_scales), steps, out, out_dtype)
    return result


def grouped_gemm(
    a: T,
    b: T,
    offsets: T,
    *,
    scales: tuple[T, T] | None = None,
    bias: T | None = None,
    activation: Activation | None = None,
    out_dtype: Any = None,
    out: T | None = None,
) -> T:
    """`gemm` of each group of a's rows with its own matrix of b, which is [groups, N, K].

    Group g ends before row `offsets[g]`, an int32. The rows after the last group are 0 in a new
    result, and keep their values in `out`.
    """
    steps = _Epilogue()
    if out is None:
        steps.add("zero_unused_rows")
    steps.add_scales(a, scales)
    steps.add_bias_and_activation(bias, activation)
    result: T = _multiply("grouped_gemm", a, b, (offsets,), steps, out, out_dtype)
    return result
