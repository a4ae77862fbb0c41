"""A report's figures beside their targets: the table of docs/performance.md."""

import math
import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .files import write_file
from .report import CheckError, Problem, Report

BEGIN = "<!-- ./dev gpu-table writes from here -->"
END = "<!-- to here -->"
NOT_MEASURED = "**not measured**"


def as_text(text: str) -> str:
    """So that Markdown shows it as it is."""
    return re.sub(r"([\\`*<>\[\]|&])", r"\\\1", " ".join(text.split()))


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |\n" for cells in [heading, *rows]]
    return "".join([lines[0], "|---" * len(heading) + "|\n", *lines[1:]])


class Speeds:
    """Each is the baseline's time over ours, or None if either is not known."""

    def __init__(self, report: Report) -> None:
        self.results = report.by_problem("results")
        self.pytorch = report.by_problem("pytorch")
        self.tuned = report.by_problem("tuned")
        self.differs = {Problem.of(entry) for entry in report.entries("differs")}

    def is_wrong(self, problem: Problem) -> bool:
        return problem in self.differs or not self.results.get(problem, {}).get("verified", True)

    def over(self, problem: Problem, baseline_us: float | None) -> float | None:
        ours: float | None = self.results.get(problem, {}).get("time_us")
        return baseline_us / ours if baseline_us and ours and not self.is_wrong(problem) else None

    def over_baseline(self, problem: Problem) -> float | None:
        return self.over(problem, self.results.get(problem, {}).get("baseline_us"))

    def over_pytorch(self, problem: Problem) -> float | None:
        return self.over(problem, self.pytorch.get(problem, {}).get("pytorch_us"))

    def gain_of_tuning(self, problem: Problem) -> float | None:
        """The default's time over the winner's, from one race."""
        tuned = self.tuned.get(problem)
        if tuned is None or tuned["winner"] is None or tuned["trials"][0]["time_us"] is None:
            return None
        return float(tuned["trials"][0]["time_us"] / tuned["trials"][tuned["winner"]]["time_us"])

    def tuned_over_baseline(self, problem: Problem) -> float | None:
        speed, gain = self.over_baseline(problem), self.gain_of_tuning(problem)
        return speed * gain if speed and gain else None


@dataclass(frozen=True)
class Target:
    work: str
    target: str
    covers: Callable[[Problem], bool]
    speed: Callable[[Speeds, Problem], float | None] = Speeds.over_baseline

    def result(self, report: Report) -> str:
        speeds = Speeds(report)
        problems = list(filter(self.covers, report.problems))
        known = {each: speed for each in problems if (speed := self.speed(speeds, each))}
        parts = []
        if len(known) == 1:
            parts.append(f"{min(known.values()):.2f}")
        elif known:
            lowest = min(known, key=known.__getitem__)
            parts.append(f"a geometric mean of {statistics.geometric_mean(known.values()):.2f}")
            parts.append(f"lowest {known[lowest]:.2f}, for {as_text(str(lowest))}")
        if 0 < len(known) < len(problems):
            parts.append(f"**only {len(known)} of {len(problems)} problems measured**")
        if wrong := sum(map(speeds.is_wrong, problems)):
            parts.append(f"**{wrong} with a wrong result**")
        return "; ".join(parts) or NOT_MEASURED


def of_kernel(*kernels: str, in_set: str = "suite") -> Callable[[Problem], bool]:
    return lambda problem: problem.kernel in kernels and problem.set == in_set


def is_large_forward_pass(problem: Problem) -> bool:
    """Of a row kernel, which has two sizes: 64 MB or more in one input matrix and one output."""
    is_forward_pass = len(problem.shape) == 2 and not problem.kernel.endswith(
        ("_backward", "_quant")
    )
    element_bytes = 4 if problem.dtype == "f32" else 2
    return is_forward_pass and 2 * math.prod(problem.shape) * element_bytes >= 64e6


def has_large_cache(problem: Problem) -> bool:
    """Of decoding: 32 MB or more in k and v, whose elements have two bytes."""
    if problem.kernel not in ("attention_decode", "attention_paged"):
        return False
    batch, _, kv_heads, _, keys, head_size = problem.shape[:6]
    return 2 * batch * kv_heads * keys * head_size * 2 >= 32e6


TARGETS = (
    Target(
        "`gemm`, the suite of 11 shapes",
        "a geometric mean of 1.05 times cuBLAS, and no shape under 1.00",
        of_kernel("gemm"),
    ),
    Target(
        "the same after `tune`", "none; times cuBLAS", of_kernel("gemm"), Speeds.tuned_over_baseline
    ),
    Target("`gemm`, prefill shapes", "none; times cuBLAS", of_kernel("gemm", in_set="prefill")),
    Target("`gemm`, decode shapes", "none; times cuBLAS", of_kernel("gemm", in_set="decode")),
    Target(
        "`gemm_swiglu`", "1.10 times cuBLAS and a separate activation", of_kernel("gemm_swiglu")
    ),
    Target("`gemm_fp8`", "1.00 times cuBLASLt", of_kernel("gemm_fp8", "gemm_fp8_promoted")),
    Target(
        "`gemm_fp8_blockwise`",
        "0.90 times cuBLASLt with one scale for each tensor",
        of_kernel("gemm_fp8_blockwise"),
    ),
    Target(
        "`grouped_gemm`",
        "1.05 times `torch._grouped_mm`",
        of_kernel("grouped_gemm"),
        Speeds.over_pytorch,
    ),
    Target(
        "`rms_norm`, from 64 MB up",
        "0.98 of a device copy of the same bytes",
        lambda problem: is_large_forward_pass(problem) and problem.kernel == "rms_norm",
    ),
    Target(
        "the other row kernels, forward, from 64 MB up",
        "0.98 of a device copy of the same bytes",
        lambda problem: is_large_forward_pass(problem) and problem.kernel != "rms_norm",
    ),
    Target(
        "all row kernels, forward, from 64 MB up",
        "never under 1.00 times `torch.compile`",
        is_large_forward_pass,
        Speeds.over_pytorch,
    ),
    Target(
        "`rms_norm_quant` and `rotary`",
        "none; times a device copy of the same bytes",
        of_kernel("rms_norm_quant", "rotary"),
    ),
    Target(
        "`attention`, head size 128",
        "0.95 times cuDNN",
        lambda problem: (
            problem.kernel in ("attention", "attention_causal") and problem.shape[-1] == 128
        ),
        Speeds.over_pytorch,
    ),
    Target(
        "`attention` at the bottom right, and over packed sequences",
        "none; times PyTorch",
        of_kernel("attention_extend", "attention_varlen"),
        Speeds.over_pytorch,
    ),
    Target(
        "`attention_decode`, from 32 MB of cache up",
        "0.90 of a device copy of the same bytes",
        has_large_cache,
    ),
)

# The work, its target, the key of its job's result, and there the keys of our time and the other.
LAUNCH_TARGETS = (
    (
        "the host's time for `Kernel::launch`",
        "at most 1.15 times that of a bare `cuLaunchKernelEx`",
        ("launch", "checked_us", "bare_us"),
    ),
    (
        "the host's time for `ops.rms_norm(x, w, out=y)`",
        "at most 1.00 times that of `torch.add(x, x, out=y)`",
        ("python_launch", "rms_norm_us", "torch_add_us"),
    ),
)


def launch_result(report: Report, key: str, ours: str, theirs: str) -> str:
    times = report.find(key)
    if times is None:
        return NOT_MEASURED
    return f"{times[ours] / times[theirs]:.2f} ({times[ours]:.1f} us)"


def targets_table(report: Report | None) -> str:
    rows = [
        (target.work, target.target, target.result(report) if report else NOT_MEASURED)
        for target in TARGETS
    ]
    rows += [
        (work, target, launch_result(report, *keys) if report else NOT_MEASURED)
        for work, target, keys in LAUNCH_TARGETS
    ]
    source = f"Measured on {as_text(str(report.setup))}." if report else "No GPU has run these."
    return f"{source}\n\n{markdown_table(('work', 'target on an H100', 'result'), rows)}"


def write_into_page(report: Report, page: Path) -> None:
    if "stand-in" in report.setup.device.lower():
        raise CheckError("the report is from the stand-in driver, whose times are made up")
    if report.setup.is_small:
        raise CheckError("the report is of --small problems, which the targets are not about")
    if not any(report.entries("results")):
        raise CheckError("the report has no result of any kernel")
    text = page.read_bytes().decode()
    before, _, rest = text.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise CheckError(f"'{page}' lacks the lines {BEGIN} and {END}")
    table = f"\n{targets_table(report)}\n".replace("\n", "\r\n" if "\r\n" in text else "\n")
    write_file(page, before + BEGIN + table + END + after)
