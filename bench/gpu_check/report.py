"""What a check has learnt so far, and the file that keeps it."""

import itertools
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from .files import read_json, write_file

FORMAT_VERSION = 1

Json = dict[str, Any]


class CheckError(Exception):
    """The check cannot start, or a report cannot be used."""


class Status(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    TIMED_OUT = "timed out"
    SKIPPED = "skipped"
    NOT_RUN = "not run"


@dataclass
class Outcome:
    status: Status
    detail: str = ""
    seconds: float = 0
    # The end of the output of a job that went wrong, or the warnings of one that did not.
    log: str = ""
    # What the job wrote to its JSON file, even if it was stopped later.
    data: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Setup:
    """All that a figure depends on. Results are resumed only if none of it has changed."""

    device: str
    target: str
    driver: str
    cublas: str | None
    commit: str
    # Of the programs, since two builds with uncommitted changes have the same commit.
    digest: str
    is_small: bool

    def __str__(self) -> str:
        cublas = f"cuBLAS {self.cublas}" if self.cublas else "no cuBLAS"
        card = f"{self.device} ({self.target})"
        return f"{card}, driver for {self.driver}, {cublas}, commit {self.commit}"


@dataclass(frozen=True)
class Problem:
    kernel: str
    dtype: str
    shape: tuple[int, ...]
    # "suite", or the name of a set beside it.
    set: str = field(default="suite", compare=False)
    choices: int = field(default=1, compare=False)

    @classmethod
    def of(cls, entry: Json) -> "Problem":
        """The problem that an entry of the benchmark's JSON is about."""
        return cls(
            entry["kernel"],
            entry["dtype"],
            tuple(entry["shape"]),
            entry.get("set", "suite"),
            entry.get("choices", 1),
        )

    @property
    def sizes(self) -> str:
        return "x".join(map(str, self.shape))

    def __str__(self) -> str:
        return f"{self.kernel} {self.dtype} {self.sizes}"


@dataclass
class Report:
    setup: Setup
    # Those that this GPU can run.
    problems: list[Problem]
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Report":
        try:
            stored = read_json(path)
            if stored["version"] != FORMAT_VERSION:
                raise ValueError(f"its version is {stored['version']}, not {FORMAT_VERSION}")
            outcomes = {
                name: Outcome(**{**outcome, "status": Status(outcome["status"])})
                for name, outcome in stored["outcomes"].items()
            }
            return cls(Setup(**stored["setup"]), [*map(Problem.of, stored["problems"])], outcomes)
        except OSError as error:
            raise CheckError(f"cannot read '{path}': {error.strerror}") from error
        except KeyError as error:
            raise CheckError(f"'{path}' is no report of gpu-check: it has no {error}") from error
        except (AttributeError, TypeError, ValueError) as error:
            raise CheckError(f"'{path}' is no report of gpu-check: {error}") from error

    def write(self, path: Path) -> None:
        write_file(path, json.dumps({"version": FORMAT_VERSION, **asdict(self)}, indent=1) + "\n")

    def status_of(self, job_name: str) -> Status:
        return self.outcomes[job_name].status if job_name in self.outcomes else Status.NOT_RUN

    def entries(self, key: str) -> Iterator[Json]:
        """The entries of the list with this key, in all that the jobs wrote."""
        for outcome in self.outcomes.values():
            yield from outcome.data.get(key, [])

    def by_problem(self, key: str) -> dict[Problem, Json]:
        return {Problem.of(entry): entry for entry in self.entries(key)}

    def find(self, key: str) -> Json | None:
        """The object with this key, if a job wrote one."""
        return next((each.data[key] for each in self.outcomes.values() if key in each.data), None)


def resume(path: Path, setup: Setup, problems: list[Problem]) -> Report:
    """The report at `path` if it is of this setup. One of another is kept under a new name."""
    if not path.exists():
        return Report(setup, problems)
    earlier = Report.read(path)
    if earlier.setup == setup:
        print(f"Resuming {path}")
        return earlier
    names = (path.with_suffix(f".{number}.json") for number in itertools.count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    print(f"Starting anew. The results of another card, build or size are now in {kept}")
    return Report(setup, problems)
