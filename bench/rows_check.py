"""boltprof-check beside our own merge of the same files. A speed-up of 0.33x is three merges."""

from collections.abc import Callable
from pathlib import Path

from harness import FLEETS, Command, Row, built, corpus, fleet, llvm_tool, ours, public

Inputs = Callable[[], list[Path]]


def beside_merge(name: str, options: list[str], inputs: Inputs) -> Row:
    return Row(" ".join(["check", *options]) + f", {name}",
               lambda: ([ours("check"), *options, *inputs()], [ours("merge"), *inputs()]), "our merge")


def file_rows(kind: str) -> list[Row]:
    return [
        beside_merge(f"small {kind}", [], lambda: [corpus() / f"packer-1.5.7.level3.{kind}"]),
        beside_merge(f"usual {kind}", [], lambda: [corpus() / f"compiler-16.gun-O2.{kind}"]),
        beside_merge(f"public clang {kind}", ["--bolt=19"], lambda: [public() / f"clang.{kind}"]),
    ]


def fleet_rows(name: str) -> list[Row]:
    return [
        beside_merge(name, ["--fleet"], lambda: [fleet(name)]),
        Row(f"check --fleet, {name} ten times",
            lambda: ([ours("check"), "--fleet", *[fleet(name)] * 10], [ours("check"), "--fleet", fleet(name)]),
            "check --fleet, once"),
    ]


def binary_row(kind: str) -> Row:
    def commands() -> tuple[Command, Command]:
        binary = built("compiler") / "compiler-16"
        profile = built("compiler") / f"compiler-16.gun-O2.{kind}"
        return ([ours("check"), "--binary", binary, profile],
                [llvm_tool("llvm-bolt"), binary, "-data", profile, "--lite", "-w", "/dev/null", "-o", "/dev/null"])

    return Row(f"check --binary, usual {kind}", commands, "llvm-bolt --lite -w")


def merge_binary_row() -> Row:
    def commands() -> tuple[Command, Command]:
        profiles = sorted(built("compiler").glob("compiler-16.*.fdata"))
        return [ours("merge"), "--binary", built("compiler") / "compiler-16", *profiles], [ours("merge"), *profiles]

    return Row("merge --binary, six usual fdata files", commands, "our merge")


def for_bolt_row(size: str, name: str) -> Row:
    return Row(f"merge --for-bolt, {size}",
               lambda: ([ours("merge"), "--for-bolt=19", corpus() / name], [ours("merge"), corpus() / name]),
               "our merge")


ROWS = [
    *file_rows("fdata"),
    *file_rows("yaml"),
    beside_merge("pre-aggregated", [], lambda: [public() / "openssl.preagg"]),
    *(row for name in FLEETS for row in fleet_rows(name)),
    beside_merge("fdata-many", ["--format=json"], lambda: [fleet("fdata-many")]),
    beside_merge("yaml-many", ["--bolt=19", "--format=github"], lambda: [fleet("yaml-many")]),
    binary_row("fdata"),
    binary_row("yaml"),
    merge_binary_row(),
    for_bolt_row("small", "packer-1.5.7.level3.yaml"),
    for_bolt_row("usual", "compiler-16.gun-O2.yaml"),
]
