"""Finds out what this machine and this build can run."""

import contextlib
import hashlib
import importlib.util
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .files import read_json
from .report import CheckError, Problem, Setup

ROOT = Path(__file__).resolve().parents[2]
PROBE_SECONDS = 60


@dataclass(frozen=True)
class Build:
    """A build folder, or a pack, which has the same layout."""

    folder: Path

    @property
    def warpsmith(self) -> Path:
        return self.folder / "bin/warpsmith"

    @property
    def tests(self) -> Path:
        return self.folder / "bin/warpsmith-tests"

    def environment(self) -> dict[str, str]:
        environment = {
            **os.environ,
            "WARPSMITH_SOURCE_DIR": str(ROOT),
            "PYTHONUNBUFFERED": "1",
            # Otherwise JAX takes three quarters of the GPU's memory from the tests beside it.
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        }
        for variable, part in (("LD_LIBRARY_PATH", "lib"), ("PYTHONPATH", "python")):
            folders = [str(self.folder / part), os.environ.get(variable, "")]
            environment[variable] = os.pathsep.join(filter(None, folders))
        return environment

    def digest(self) -> str:
        package = self.folder / "python/warpsmith"
        digest = hashlib.sha256()
        for path in sorted([self.warpsmith, *package.glob("*.py"), *package.glob("*.so")]):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def probe(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command,
                env=self.environment(),
                capture_output=True,
                text=True,
                timeout=PROBE_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise CheckError(f"cannot run {command[0]}: {error}") from error

    def why_no_python(self, *modules: str) -> str | None:
        """Why a job that imports these cannot run, if it cannot."""
        for module in modules:
            if module == "warpsmith":
                imported = self.probe(sys.executable, "-c", "import warpsmith")
                if imported.returncode != 0:
                    version = f"{sys.version_info.major}.{sys.version_info.minor}"
                    reason = imported.stderr.strip().rpartition("\n")[2]
                    return f"Python {version} cannot import warpsmith ({reason})"
            elif importlib.util.find_spec(module) is None:
                return f"{module} is not installed"
        return None

    def list_tests(self, spec: str) -> list[str]:
        # Catch2 changed this option between its versions 2 and 3.
        option = "--list-test-names-only"
        is_catch_2 = option in self.probe(self.tests, "--help").stdout
        options = [option] if is_catch_2 else ["--list-tests", "--verbosity", "quiet"]
        listed = self.probe(self.tests, spec, *options)
        names = listed.stdout.splitlines()
        if not names:
            raise CheckError(f"{self.tests} lists no test for '{spec}' {listed.stderr}".strip())
        return names


@dataclass(frozen=True)
class Machine:
    build: Build
    setup: Setup
    cache_bytes: int
    problems: list[Problem]
    # The problems that this GPU cannot run, each with the reason.
    refused: dict[Problem, str]

    @property
    def is_amd(self) -> bool:
        return self.setup.target.startswith("gfx")


def keep_driver_awake() -> None:
    """Unless some process holds a GPU's file open, NVIDIA's driver sets it up anew for each job."""
    for path in Path("/dev").glob("nvidia[0-9]*"):
        with contextlib.suppress(OSError):
            os.open(path, os.O_RDONLY)


def inspect_machine(build: Build, commit: str, is_small: bool) -> Machine:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "list.json")
        sizes = ["--small"] if is_small else []
        listed = build.probe(build.warpsmith, "bench", "--list", *sizes, "--json", path)
        if listed.returncode != 0:
            raise CheckError(f"`warpsmith bench --list` failed: {listed.stderr.strip()}")
        found = read_json(path)
    if found["device"] is None:
        raise CheckError(listed.stdout.strip().rpartition("\n")[2])
    device, target, driver, cublas = map(found.get, ("device", "target", "driver", "cublas"))
    return Machine(
        build,
        Setup(device, target, driver, cublas, commit, build.digest(), is_small),
        found["cache_bytes"],
        [Problem.of(entry) for entry in found.get("planned", [])],
        {Problem.of(entry): entry["reason"] for entry in found["skipped"]},
    )
