"""Measuring, and the inputs that several benchmarks share. Inputs are made once and kept."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(os.environ.get("BOLTPROF_BIN", ROOT / "build/bin")).resolve()
DATA = Path(os.environ.get("BOLTPROF_BENCH_DATA", ROOT / "build/bench-data")).resolve()
SHARED = ROOT.parent / "shared"

Command = Sequence[str | Path]

# name: hosts, and the corpus profiles that they resample
FLEETS = {
    "fdata-large": (48, "compiler-16.*.fdata"),
    "fdata-many": (4000, "packer-1.5.7.*.fdata"),
    "yaml-large": (24, "compiler-16.*.yaml"),
    "yaml-many": (400, "packer-1.5.7.*.yaml"),
}

# For these, status 1 means "found something".
FINDERS = {"boltprof-diff", "boltprof-check", "diff"}


class Skip(Exception):
    """A benchmark cannot run on this machine; the text says what is missing."""


@dataclass
class Row:
    """One line of the table. `commands` makes the inputs, and returns ours and the peer's (or None)."""

    name: str
    commands: Callable[[], tuple[Command, Command | None]]
    peer: str = ""


@dataclass
class Cost:
    seconds: float
    megabytes: float


def ours(program: str) -> Path:
    return BIN / f"boltprof-{program}"


def llvm_tool(name: str, release: int = 22) -> Path:
    path = Path(f"/usr/lib/llvm-{release}/bin/{name}")
    if not path.exists():
        raise Skip(f"{name} {release} is not installed")
    return path


def shared(name: str) -> Path:
    if not (SHARED / name).exists():
        raise Skip(f"../shared/{name} is absent")
    return SHARED / name


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, errors="replace", cwd=cwd).stdout


def made(name: str, make: Callable[[Path], object]) -> Path:
    """The folder `name`, which `make` fills the first time that it is asked for."""
    folder, stamp = DATA / name, DATA / f"{name}.done"
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder)
        stamp.touch()
    return folder


def corpus() -> Path:
    archives = [shared(f"corpus/{name}.tar.zst") for name in ("packer", "compiler")]
    return made("corpus", lambda folder: [run("tar", "-xf", archive, "-C", folder) for archive in archives])


def public() -> Path:
    files = list(shared("public/bolt-tests").glob("*.zst"))
    return made("public", lambda folder: run("zstd", "-qd", "--output-dir-flat", folder, *files))


def built(program: str) -> Path:
    """The folder with the binaries of `packer` or `compiler`, and fresh profiles of them."""
    recipe = shared("corpus/recipe/make-corpus")
    return made(f"built-{program}", lambda folder: run(recipe, folder, program))


def fleet(name: str) -> Path:
    hosts, pattern = FLEETS[name]
    tool, profiles = shared("tools/make-fleet"), sorted(corpus().glob(pattern))
    return made(f"fleets/{name}", lambda folder: run(tool, folder, str(hosts), "1", *profiles))


def run_once(command: Command) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile("w+", errors="replace") as messages:
        start = time.perf_counter()
        # A child of Python would inherit its peak memory; a child of time(1) does not.
        status = subprocess.call(["/usr/bin/time", "-f", "%M", "-o", report.name, *command],
                                 stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=messages)
        seconds = time.perf_counter() - start
        if status not in (0, 1) or (status == 1 and Path(command[0]).name not in FINDERS):
            messages.seek(0)
            raise RuntimeError(f"{command[0]} exited with {status}: {messages.read()[-500:]}")
        return Cost(seconds, int(report.read().split()[-1]) / 1024)


def measure(commands: Sequence[Command], budget: float = 3.0) -> list[Cost]:
    """Runs the commands in turn, up to nine times or `budget` seconds each, and returns the medians."""
    run_once(commands[0])  # Brings the inputs into the page cache, for the peer too.
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(9):
        for command, costs in zip(commands, runs):
            if sum(cost.seconds for cost in costs) < budget:
                costs.append(run_once(command))
    return [Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))
            for costs in runs]
