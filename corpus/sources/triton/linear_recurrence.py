# A scan with its own combining function.
# Build: triton sm_89
import triton
import triton.language as tl

PARAMETER_TYPES = ["*fp32", "*fp32"]


@triton.jit
def compose(gain_a, bias_a, gain_b, bias_b):
    return gain_a * gain_b, bias_a * gain_b + bias_b


@triton.jit
def kernel(gain, bias):
    at = tl.arange(0, 128)
    _, state = tl.associative_scan((tl.load(gain + at), tl.load(bias + at)), 0, compose)
    tl.store(bias + at, state)
