"""boltprof-merge beside merge-fdata 22."""

import random
from collections.abc import Callable
from pathlib import Path

from harness import FLEETS, Command, Row, corpus, fleet, llvm_tool, made, ours, public, run

Inputs = Callable[[], list[Path]]


def recorded() -> list[Path]:
    return sorted(corpus().glob("compiler-16.*.fdata"))


def shuffled() -> list[Path]:
    def make(folder: Path) -> None:
        for path in recorded():
            lines = path.read_bytes().splitlines(keepends=True)
            random.Random(path.name).shuffle(lines)
            (folder / path.name).write_bytes(b"".join(lines))

    return [made("shuffled-recorded", make)]


def wrapped() -> list[Path]:
    peer, hosts = llvm_tool("merge-fdata"), sorted(fleet("yaml-large").iterdir())[:3]
    return [made("wrapped", lambda folder: [run(peer, host, "-o", folder / host.name) for host in hosts])]


def tiny_files() -> Path:
    def make(folder: Path) -> None:
        for host in range(100_000):
            (folder / f"{host}.fdata").write_text(f"1 main {host % 97:x} 1 work 0 0 {host}\n1 work 4 1 work 9 1 7\n")

    return made("tiny", make)


def compressed() -> tuple[Command, None]:
    hosts = sorted(fleet("fdata-large").iterdir())
    folder = made("zstd", lambda out: run("zstd", "-q", "--output-dir-flat", out, *hosts))
    return [ours("merge"), folder], None


def against_peer(name: str, inputs: Inputs) -> Row:
    return Row(f"merge, {name}", lambda: ([ours("merge"), *inputs()], [llvm_tool("merge-fdata"), *inputs()]),
               "merge-fdata")


def fleet_rows(name: str) -> list[Row]:
    return [
        against_peer(name, lambda: [fleet(name)]),
        Row(f"merge, {name}, beside reading it",
            lambda: ([ours("merge"), fleet(name)], ["wc", "-l", *sorted(fleet(name).iterdir())]), "wc -l"),
        Row(f"merge, {name} ten times",
            lambda: ([ours("merge"), *[fleet(name)] * 10], [ours("merge"), fleet(name)]), "merge, once"),
    ]


ROWS = [
    *(row for name in FLEETS for row in fleet_rows(name)),
    against_peer("two compiler YAML files",
                 lambda: [corpus() / f"compiler-16.{job}.yaml" for job in ("gun-O2", "enough-O3")]),
    against_peer("the compiler's fdata files", recorded),
    against_peer("two compiler fdata files", lambda: recorded()[:2]),
    against_peer("the compiler's fdata files, shuffled", shuffled),
    against_peer("wrapped YAML", wrapped),
    against_peer("public clang fdata", lambda: [public() / "clang.fdata"]),
    against_peer("public clang YAML", lambda: [public() / "clang.yaml"]),
    against_peer("100,000 tiny files", lambda: [tiny_files()]),
    against_peer("one tiny file", lambda: [tiny_files() / "1.fdata"]),
    Row("merge, fdata-large in zstd", compressed),
]
