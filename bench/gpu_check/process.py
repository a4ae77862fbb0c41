"""One job's process, and what became of it."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from .files import read_json
from .machine import ROOT
from .report import Json, Outcome, Status
from .stages import OUTPUT, Job

# How the C++ tests and the scripts, pytest, and `warpsmith bench` each say that they left out work.
SKIP = re.compile(r"^(?:SKIPPED because |SKIPPED \[\d+\] |No baseline: )(.+)", re.MULTILINE)
CAUSE = re.compile(r"WRONG|[Ee]rror: |FAILED|broken rule")
LOG_CHARACTERS = 4000
# A process that is stuck in the driver may outlive its kill, and must not hold up the others.
KILL_SECONDS = 2


class Process:
    def __init__(self, job: Job, environment: dict[str, str], timeout: float) -> None:
        self.job = job
        self.timeout = timeout
        self.folder = tempfile.TemporaryDirectory(prefix="gpu-check-")
        self.log_file = Path(self.folder.name, "log")
        self.json_file = Path(self.folder.name, "output.json")
        self.start = time.monotonic()
        with self.log_file.open("wb") as log:
            self.child = subprocess.Popen(
                [self.json_file if word == OUTPUT else word for word in job.command],
                cwd=ROOT,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def is_over(self) -> bool:
        return self.child.poll() is not None or self.seconds() > self.timeout

    def seconds(self) -> float:
        return time.monotonic() - self.start

    def finish(self) -> Outcome:
        """Kills it and whatever it started, if they still run."""
        code = self.child.poll()
        seconds = self.seconds()
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(self.child.pid, signal.SIGKILL)
            self.child.wait(KILL_SECONDS)
        log = self.log_file.read_text(encoding="utf-8", errors="replace")
        data = self.read_data()
        self.folder.cleanup()
        if code is None and seconds <= self.timeout:
            return Outcome(Status.NOT_RUN, "it was stopped", seconds, data=data)
        status, detail = judge(code, log)
        if status == Status.PASSED:
            log = "\n".join(line for line in log.splitlines() if "warning: " in line)
        return Outcome(status, detail, seconds, log[-LOG_CHARACTERS:], data)

    def read_data(self) -> Json:
        try:
            data: Json = read_json(self.json_file)
        except (FileNotFoundError, ValueError):  # It wrote none, or was killed as it did.
            return {}
        return data


def judge(code: int | None, log: str) -> tuple[Status, str]:
    lines = [" ".join(line.split()) for line in log.splitlines() if line.strip()]
    last_line = lines[-1] if lines else "it printed nothing"
    if code is None:
        return Status.TIMED_OUT, f"its last output was: {last_line}"
    if code < 0:
        return Status.FAILED, f"{signal.strsignal(-code)}: {last_line}"
    # pytest's status is 5 when a whole file is skipped.
    if code in (0, 5) and (reasons := SKIP.findall(log)):
        return Status.SKIPPED, "; ".join(dict.fromkeys(reasons))
    # Version 2 of Catch2 succeeds when it finds no test of that name.
    if code != 0 or "No tests ran" in lines:
        return Status.FAILED, next(filter(CAUSE.search, reversed(lines)), last_line)
    return Status.PASSED, ""
