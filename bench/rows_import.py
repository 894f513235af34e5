"""boltprof-import from perf.data to fdata, beside perf2bolt with the real perf."""

import itertools
import random
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Command, Row, Skip, built, llvm_tool, made, ours, run, shared
from perf_data import MISPREDICTED, PREDICTED, Event, file_form, of_stacks, stacks, traced, with_rounds

Recording = Callable[[], tuple[Path, Path]]  # Gives the binary, and its perf.data or text.


def packer() -> Path:
    return built("packer") / "packer-1.5.7"


def usual_folder() -> Path:
    """Branch stacks from a real run: 180 MB as perf.data, 194 MB as text."""
    tool = shared("tools/make-perf-text")
    return made("stacks", lambda folder: run(tool, folder, "7", packer(), "3", "/usr/include/sqlite3.h"))


def usual_stacks() -> Iterator[list[tuple[int, int, int]]]:
    with open(usual_folder() / "main") as lines:
        for line in lines:
            yield [(int(source, 16), int(target, 16), MISPREDICTED if flag == "M" else PREDICTED)
                   for source, target, flag in re.findall(r"(\w+)/(\w+)/(.)/\S+", line)]


def saved(name: str, make: Callable[[], bytes]) -> Path:
    return made(name, lambda folder: (folder / "recording").write_bytes(make())) / "recording"


def small() -> tuple[Path, Path]:
    return packer(), saved("stacks-data-small",
                           lambda: of_stacks(packer(), 0, itertools.islice(usual_stacks(), 0, None, 100)))


def usual() -> tuple[Path, Path]:
    return packer(), usual_folder() / "perf.data"


def tenfold() -> tuple[Path, Path]:
    return packer(), saved("stacks-data-tenfold",
                           lambda: of_stacks(packer(), 0, (stack for stack in usual_stacks() for _ in range(10))))


def compiler() -> tuple[Path, Path]:
    binary, module = built("compiler") / "compiler-16", built("compiler") / "gun.ll"
    return binary, saved("stacks-data-compiler", lambda: of_stacks(
        binary, 0, stacks(traced(binary, "default<O2>", module, instructions=60_000_000))))


def addresses(count: int) -> list[int]:
    """For plain samples: sources of the real branches."""
    sources = [branch[0] for stack in itertools.islice(usual_stacks(), 0, None, 5) for branch in stack]
    return random.Random(1).choices(sources, k=count)


def samples(count: int) -> Recording:
    def make() -> bytes:
        event = Event()
        records = (event.sample(address, time) for time, address in enumerate(addresses(count), 2))
        return file_form([event], event.mappings(packer()) + with_rounds(records, 8192))

    return lambda: (packer(), saved(f"samples-data-{count}", make))


def samples_text() -> tuple[Path, Path]:
    def make() -> bytes:
        lines = "".join(f" 4242 cycles:u: {address:16x}\n" for address in addresses(1_000_000))
        return ((usual_folder() / "mmap").read_text() + lines).encode()

    return packer(), saved("samples-text", make)


def row(name: str, recording: Recording, peer_options: tuple[str, ...] | None = ()) -> Row:
    def commands() -> tuple[Command, Command | None]:
        binary, path = recording()
        own: Command = [ours("import"), "--binary", binary, "--format=fdata", path, "-o", "/dev/null"]
        if peer_options is None:
            return own, None
        if not shutil.which("perf"):
            raise Skip("perf is not installed")
        return own, [llvm_tool("perf2bolt"), binary, *peer_options, "-p", path, "-o", "/dev/null"]

    return Row(name, commands, "perf2bolt 22")


def several_files() -> tuple[Command, None]:
    binary, path = usual()
    return [ours("import"), "--binary", binary, "--format=fdata", *[path] * 10, "-o", "/dev/null"], None


def merge_of_hosts(hosts: int) -> Callable[[], tuple[Command, None]]:
    def commands() -> tuple[Command, None]:
        source = shared("public/bolt-tests/openssl.preagg.zst")
        folder = made("preaggregated", lambda folder: run("zstd", "-qd", source, "-o", folder / "host"))
        return [ours("merge"), *[folder / "host"] * hosts, "-o", "/dev/null"], None

    return commands


STACKS = {"small": small, "usual": usual, "tenfold": tenfold, "compiler": compiler}
SAMPLES = {"small": 20_000, "usual": 1_000_000, "tenfold": 10_000_000}

ROWS = [
    *(row(f"import of branch stacks, {size}", recording) for size, recording in STACKS.items()),
    Row("import of branch stacks, ten usual files", several_files),
    row("import of branch stacks as text, usual", lambda: (packer(), usual_folder() / "perf.text"), None),
    *(row(f"import of plain samples, {size}", samples(count), ("--ba",)) for size, count in SAMPLES.items()),
    row("import of plain samples as text, usual", samples_text, None),
    *(Row(f"merge of pre-aggregated text, {size}", merge_of_hosts(hosts))
      for size, hosts in {"small": 2, "usual": 50, "tenfold": 500}.items()),
]
