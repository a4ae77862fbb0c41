"""The jobs of a check, in stages, the most valuable first."""

import ast
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .machine import ROOT, Machine
from .report import CheckError, Problem, Report

# In a command, this stands for the path of the job's JSON file.
OUTPUT = "{output}"

# These are for a job that hangs: a healthy one takes a small part of its limit.
KERNEL_SECONDS = 45
TEST_SECONDS = 90
FRAMEWORK_SECONDS = 150

BASELINES_SCRIPT = ROOT / "bench/pytorch_baselines.py"
# Of the other kernels, only the first problem is tuned.
TUNED_IN_FULL = ("gemm", "rms_norm", "attention", "attention_causal")


def with_pytorch_baseline() -> list[str]:
    """The keys of the script's BASELINES. It is not imported, since PyTorch may be missing."""
    for statement in ast.parse(BASELINES_SCRIPT.read_text()).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="BASELINES")], value=ast.Dict(keys=keys)):
                return [ast.literal_eval(key) for key in keys if key is not None]
    raise CheckError(f"{BASELINES_SCRIPT} has no BASELINES")


@dataclass(frozen=True)
class Job:
    name: str
    command: Sequence[str | Path]
    timeout: float
    why_skipped: str | None = None
    problem: Problem | None = None


@dataclass(frozen=True)
class Stage:
    name: str
    # The part of the time left at its start in which it may start jobs, so that later stages get
    # their turn. Its other jobs wait until all stages have had theirs.
    share: float
    jobs: list[Job]
    # Jobs that time nothing may share the GPU.
    is_parallel: bool = False
    # Sorts the jobs by what the earlier stages have measured.
    order: Callable[[Job, Report], tuple[bool, float]] | None = None


@dataclass(frozen=True)
class Selection:
    kernels: list[str]
    tests: str
    tuning_file: Path
    tuning_seconds: float


def in_turns(problems: Iterable[Problem]) -> list[Problem]:
    """One problem of each kernel before a second of any, and large ones before small ones."""
    turns: Counter[str] = Counter()
    ranked = []
    for problem in sorted(problems, key=lambda each: math.prod(each.shape) < 2**24):
        turns[problem.kernel] += 1
        ranked.append((turns[problem.kernel], problem))
    return [problem for _, problem in sorted(ranked, key=lambda pair: pair[0])]


def slowest_gemm_first(job: Job, report: Report) -> tuple[bool, float]:
    """There is most to gain where the default is furthest behind its baseline."""
    assert job.problem is not None
    result = report.by_problem("results").get(job.problem, {})
    speed = result["baseline_us"] / result["time_us"] if result.get("baseline_us") else 1
    return job.problem.kernel != "gemm", speed


class Planner:
    def __init__(self, machine: Machine, selection: Selection) -> None:
        self.machine = machine
        self.build = machine.build
        self.selection = selection
        self.problems = [
            problem
            for problem in [*machine.problems, *machine.refused]
            if not selection.kernels or problem.kernel in selection.kernels
        ]
        self.why_no_cuda = "it needs an NVIDIA GPU" if machine.is_amd else None
        self.why_no_package = self.build.why_no_python("warpsmith")

    def stages(self) -> list[Stage]:
        suites = [problem for problem in self.problems if problem.set == "suite"]
        beside = [problem for problem in self.problems if problem.set != "suite"]
        others = [problem for problem in suites if problem.kernel not in ("gemm", "rms_norm")]
        return [
            Stage("study", 0.1, self.study_jobs(), is_parallel=True),
            Stage("gemm", 0.6, self.bench_jobs(self.suite_of("gemm"))),
            Stage("rms_norm", 0.3, self.bench_jobs(self.suite_of("rms_norm"))),
            Stage("kernels", 0.28, self.bench_jobs(in_turns(others))),
            # It also fills torch.compile's cache, on many cores, for the stage after it.
            Stage("compare", 0.2, self.pytorch_jobs("compare"), is_parallel=True),
            Stage("pytorch", 0.27, self.pytorch_jobs("time")),
            Stage("launch", 0.15, self.launch_jobs()),
            Stage("shapes", 0.3, self.bench_jobs(beside)),
            Stage("tests", 0.55, [*self.framework_jobs(), *self.test_jobs()], is_parallel=True),
            Stage("tuning", 1, self.tuning_jobs(), order=slowest_gemm_first),
        ]

    def suite_of(self, kernel: str) -> list[Problem]:
        return [each for each in self.problems if each.kernel == kernel and each.set == "suite"]

    def study_jobs(self) -> list[Job]:
        jobs = []
        ours = self.machine.setup.target
        for code in sorted(ROOT.glob("tests/data/study/*/kernel.ptx")):
            target = re.findall(r"^\.target\s+(\w+)", code.read_text(), re.MULTILINE)[0]
            reason = None if target == ours else f"it is for {target}, and the GPU is {ours}"
            command = (self.build.warpsmith, "run", code.parent, "--device", "cuda")
            jobs.append(Job(f"study {code.parent.name}", command, KERNEL_SECONDS, reason))
        return jobs

    def problem_job(self, verb: str, problem: Problem, timeout: float, *more: str | Path) -> Job:
        sizes = ("--dtype", problem.dtype, "--shape", problem.sizes)
        command = (self.build.warpsmith, verb, problem.kernel, *sizes, "--json", OUTPUT, *more)
        reason = self.machine.refused.get(problem)
        return Job(f"{verb} {problem}", command, timeout, reason, problem)

    def bench_jobs(self, problems: list[Problem]) -> list[Job]:
        return [self.problem_job("bench", problem, KERNEL_SECONDS) for problem in problems]

    def tuning_jobs(self) -> list[Job]:
        seconds = self.selection.tuning_seconds
        options = ("--seconds", str(seconds), "--output", self.selection.tuning_file)
        return [
            self.problem_job("tune", problem, seconds + KERNEL_SECONDS, *options)
            for problem in self.problems
            if problem.choices > 1
            and (problem.kernel in TUNED_IN_FULL or problem == self.suite_of(problem.kernel)[0])
        ]

    def pytorch_jobs(self, verb: str) -> list[Job]:
        """One for each kernel, because PyTorch takes longer to start than a problem to run."""
        missing = self.build.why_no_python("torch")
        if verb == "compare":
            missing = missing or self.why_no_package
        jobs = []
        for kernel in with_pytorch_baseline():
            if problems := in_turns(self.suite_of(kernel)):
                command = [sys.executable, str(BASELINES_SCRIPT), verb, kernel]
                command += [f"{problem.dtype}:{problem.sizes}" for problem in problems]
                command += ["--cache-bytes", str(self.machine.cache_bytes), "--json", OUTPUT]
                reason = self.machine.refused.get(problems[0]) or missing
                jobs.append(Job(f"pytorch {verb} {kernel}", command, FRAMEWORK_SECONDS, reason))
        return jobs

    def launch_jobs(self) -> list[Job]:
        from_cpp = (self.build.warpsmith, "bench", "--launch", "--json", OUTPUT)
        from_python = (sys.executable, ROOT / "bench/launch_from_python.py", "--json", OUTPUT)
        missing = self.why_no_package or self.build.why_no_python("torch")
        # Both launch an rms_norm.
        refused = next(
            (why for problem, why in self.machine.refused.items() if problem.kernel == "rms_norm"),
            None,
        )
        return [
            Job("launch from C++", from_cpp, KERNEL_SECONDS, self.why_no_cuda or refused),
            Job("launch from Python", from_python, KERNEL_SECONDS, missing or refused),
        ]

    def framework_jobs(self) -> list[Job]:
        """One for each file that has tests for a GPU."""
        jobs = []
        for file in sorted(ROOT.glob("bindings/python/tests/frameworks/test_*.py")):
            text = file.read_text()
            if '"cuda"' in text:
                imported = re.findall(r"^(?:import|from) (jax|torch|transformers)\b", text, re.M)
                needed = ["pytest", "numpy", *imported]
                reason = self.why_no_package or self.build.why_no_python(*needed)
                command = (sys.executable, "-m", "pytest", "--quiet", file, "-k", "cuda")
                jobs.append(Job(f"test {file.name}", command, FRAMEWORK_SECONDS, reason))
        return jobs

    def test_jobs(self) -> list[Job]:
        """One for each test, because a fault spoils every later launch of its process."""
        try:
            names = self.build.list_tests(self.selection.tests)
        except CheckError as error:
            return [Job("test in C++", (), TEST_SECONDS, str(error))]
        jobs = []
        for name in names:
            command = (self.build.tests, re.sub(r'([\\,\[\]"~])', r"\\\1", name))
            jobs.append(Job(f"test {name}", command, TEST_SECONDS, self.why_no_cuda))
        return jobs
