"""Runs the GPU's tests and benchmarks, or puts their figures in docs/performance.md."""

import argparse
import math
import signal
import sys
import time
from pathlib import Path

from . import summary
from .files import write_file
from .machine import ROOT, Build, Machine, inspect_machine, keep_driver_awake
from .report import CheckError, Report, Status, resume
from .schedule import Schedule
from .stages import Planner, Selection, Stage
from .table import targets_table, write_into_page

REPORT_NAME = "gpu-check.json"
EXIT_FAILED = 1
EXIT_UNUSABLE = 2
EXIT_INCOMPLETE = 3


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def add_check_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, default=ROOT / "build", help="where the results go")
    add("kernels", nargs="*", metavar="KERNEL", help="measure only these")
    add("--stage", action="append", default=[], help="run only this stage; it may be repeated")
    add("--seconds", type=seconds, default=450, help="the budget (default: %(default)s)")
    add("--job-seconds", type=seconds, help="the timeout of every job, in place of its own")
    add("--tuning-seconds", type=seconds, default=6, help="for each problem (default: %(default)s)")
    add("--small", action="store_true", help="take one small problem of each kernel")
    add("--tests", default="[gpu]", help="the C++ tests, as Catch2 names them (default: [gpu])")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    add("--commit", required=True, help=argparse.SUPPRESS)
    parser.set_defaults(run=check)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command")
    add_check_options(commands.add_parser("check", prog="./dev gpu-check"))
    table = commands.add_parser("table", prog="./dev gpu-table")
    table.add_argument(
        "report", nargs="?", type=Path, default=ROOT / "build", help="the report, or its folder"
    )
    table.add_argument("--page", type=Path, default=ROOT / "docs/performance.md")
    table.set_defaults(run=fill_table)
    return parser.parse_args()


def require_known(kind: str, given: list[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            raise CheckError(f"there is no {kind} '{name}'; use {', '.join(dict.fromkeys(known))}")


def plan_stages(machine: Machine, options: argparse.Namespace) -> list[Stage]:
    kernels = [problem.kernel for problem in [*machine.problems, *machine.refused]]
    require_known("kernel", options.kernels, kernels)
    tuning_file = options.folder.resolve() / "warpsmith-tuning.json"
    selection = Selection(options.kernels, options.tests, tuning_file, options.tuning_seconds)
    stages = Planner(machine, selection).stages()
    require_known("stage", options.stage, [stage.name for stage in stages])
    return [stage for stage in stages if not options.stage or stage.name in options.stage]


def conclude(report: Report, stages: list[Stage], folder: Path) -> int:
    write_file(folder / "gpu-check.md", summary.markdown(report, stages))
    write_file(folder / "bench.json", summary.benchmark_json(report))
    counts = summary.count_statuses(report, stages)
    print(f"\n{targets_table(report)}\n{summary.stages_table(report, stages)}")
    print(f"{summary.tally(counts)}. The details are in {folder / 'gpu-check.md'}.")
    if counts[Status.NOT_RUN]:
        print("Run the same command again to go on.")
    if counts[Status.FAILED] or counts[Status.TIMED_OUT]:
        return EXIT_FAILED
    return EXIT_INCOMPLETE if counts[Status.SKIPPED] or counts[Status.NOT_RUN] else 0


def check(options: argparse.Namespace) -> int:
    deadline = time.monotonic() + options.seconds
    keep_driver_awake()
    machine = inspect_machine(Build(options.build.resolve()), options.commit, options.small)
    print(machine.setup, flush=True)
    stages = plan_stages(machine, options)
    options.folder.mkdir(parents=True, exist_ok=True)
    path = options.folder / REPORT_NAME
    report = resume(path, machine.setup, machine.problems)
    report.write(path)
    environment = machine.build.environment()
    schedule = Schedule(
        report, environment, deadline, options.job_seconds, lambda: report.write(path)
    )
    # The jobs are in sessions of their own, so a signal reaches them only through this process.
    for stop in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        schedule.run(stages)
    except KeyboardInterrupt:
        print("Interrupted.")
    return conclude(report, stages, options.folder)


def fill_table(options: argparse.Namespace) -> int:
    path = options.report / REPORT_NAME if options.report.is_dir() else options.report
    write_into_page(Report.read(path), options.page)
    print(f"The figures of {path} are in {options.page}.")
    return 0


def main() -> int:
    options = parse_options()
    try:
        return int(options.run(options))
    except (CheckError, OSError) as error:
        print(f"gpu-{options.command}: {error}", file=sys.stderr)
        return EXIT_UNUSABLE


if __name__ == "__main__":
    sys.exit(main())
