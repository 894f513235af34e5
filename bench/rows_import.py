"""boltprof-import beside perf2bolt, which gets the same text from a stand-in for perf."""

import random
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Command, Row, built, llvm_tool, made, ours, run, shared

Recording = Callable[[], tuple[Path, Path]]  # Gives the binary, and a folder of its perf text.


def packer() -> Path:
    return built("packer") / "packer-1.5.7"


def usual() -> tuple[Path, Path]:
    """194 MB of branch stacks from a real run."""
    tool = shared("tools/make-perf-text")
    return packer(), made("stacks", lambda folder: run(tool, folder, "7", packer(), "3", "/usr/include/sqlite3.h"))


def derived(name: str, binary: Path, mmap: str, main: Callable[[], Iterator[str]]) -> tuple[Path, Path]:
    def make(folder: Path) -> None:
        for part in ("perf", "perf.data", "buildid", "task", "mem"):
            shutil.copy(usual()[1] / part, folder)
        (folder / "mmap").write_text(mmap)
        with open(folder / "main", "w") as out:
            out.writelines(main())
        with open(folder / "perf.text", "w") as out, open(folder / "main") as samples:
            out.write(f"PERFTEXT;MMAP={len(mmap):x};MAIN={(folder / 'main').stat().st_size:x};\n{mmap}")
            shutil.copyfileobj(samples, out)

    return binary, made(name, make)


def usual_text(part: str) -> str:
    return (usual()[1] / part).read_text()


def small() -> tuple[Path, Path]:
    return derived("stacks-small", packer(), usual_text("mmap"),
                   lambda: iter(usual_text("main").splitlines(True)[::100]))


def tenfold() -> tuple[Path, Path]:
    return derived("stacks-tenfold", packer(), usual_text("mmap"), lambda: (usual_text("main") for _ in range(10)))


def samples(name: str, count: int) -> Recording:
    """Plain samples, at the sources of the real branches."""
    def lines() -> Iterator[str]:
        addresses = re.findall(r" 0x(\w+)/", usual_text("main"))
        return (f" 4242 cycles:u: {address:>16}\n" for address in random.Random(1).choices(addresses, k=count))

    return lambda: derived(name, packer(), usual_text("mmap"), lines)


def row(name: str, recording: Recording, *options: str, peer_options: tuple[str, ...] = ()) -> Row:
    def commands() -> tuple[Command, Command]:
        binary, folder = recording()
        return ([ours("import"), "--binary", binary, *options, folder / "perf.text", "-o", "/dev/null"],
                ["env", f"PATH={folder}:/usr/bin:/bin", llvm_tool("perf2bolt"), binary, *peer_options,
                 "-p", folder / "perf.data", "-o", "/dev/null"])

    return Row(name, commands, "perf2bolt 22")


def several_files() -> tuple[Command, None]:
    binary, folder = usual()
    return [ours("import"), "--binary", binary, *[folder / "perf.text"] * 10, "-o", "/dev/null"], None


def merge_of_hosts(hosts: int) -> Callable[[], tuple[Command, None]]:
    def commands() -> tuple[Command, None]:
        source = shared("public/bolt-tests/openssl.preagg.zst")
        folder = made("preaggregated", lambda folder: run("zstd", "-qd", source, "-o", folder / "host"))
        return [ours("merge"), *[folder / "host"] * hosts, "-o", "/dev/null"], None

    return commands


STACKS = {"small": small, "usual": usual, "tenfold": tenfold}
SAMPLES = {"small": 20_000, "usual": 1_000_000, "tenfold": 10_000_000}

ROWS = [
    *(row(f"import of branch stacks, {size}", recording) for size, recording in STACKS.items()),
    row("import of branch stacks --for-bolt=22, usual", usual, "--for-bolt=22"),
    Row("import of branch stacks, ten usual files", several_files),
    *(row(f"import of plain samples, {size}", samples(f"samples-{size}", count), peer_options=("--ba",))
      for size, count in SAMPLES.items()),
    *(Row(f"merge of pre-aggregated text, {size}", merge_of_hosts(hosts))
      for size, hosts in {"small": 2, "usual": 50, "tenfold": 500}.items()),
]
