"""--onto BINARY beside llvm-bolt's inference, and at ten times the size of made-up programs."""

import random
from functools import partial
from pathlib import Path

from harness import Command, Row, built, llvm_tool, made, ours, run


def make_programs(functions: int, branches: int, folder: Path) -> None:
    """Functions that differ only in a few constants, each a row of branches. In the
    new build they have other names, and one branch in ten has an instruction more."""
    for build in ("old", "new"):
        rng = random.Random(1)
        code, records = [".globl _start\n.type _start,@function\n_start: ret\n.size _start,1"], []
        for f in range(functions):
            name = f"{build}{f}" if functions > 1 else "large"
            code.append(f".globl {name}\n.type {name},@function\n{name}:")
            for b in range(branches):
                constant, taken, grows = rng.randrange(1, 4), rng.randrange(1, 1000), rng.random() < 0.1
                code.append("inc %edx" if grows and build == "new" else "")
                code.append(f"cmp ${constant},%edi; je 1f; inc %eax; 1:")
                records += [f"1 {name} {7 * b + start:x} 1 {name} {7 * b + end:x} 0 {count}"
                            for start, end, count in ((3, 7, taken), (3, 5, 1000 - taken), (5, 7, 1000 - taken))]
            code.append(f"ret\n.size {name},.-{name}")
            records.append(f"0 [unknown] 0 1 {name} 0 0 1000")
        (folder / f"{build}.s").write_text("\n".join(code) + "\n")
        run("gcc", "-nostdlib", "-static", folder / f"{build}.s", "-o", folder / build)
        if build == "old":
            (folder / "old.fdata").write_text("\n".join(records) + "\n")


def made_up(functions: int, branches: int) -> Command:
    folder = made(f"carry-{functions}-{branches}", partial(make_programs, functions, branches))
    return [ours("merge"), "--onto", folder / "new", "--binary", folder / "old", folder / "old.fdata"]


def beside_bolt(program: str, old: str, new: str, job: str) -> tuple[Command, Command]:
    before, after = built(program) / f"{program}-{old}", built(program) / f"{program}-{new}"
    return ([ours("merge"), "--onto", after, "--binary", before, f"{before}.{job}.fdata"],
            [llvm_tool("llvm-bolt"), after, "-data", f"{before}.{job}.yaml", "--infer-stale-profile", "--lite",
             "-w", "/dev/null", "-o", "/dev/null"])


ROWS = [
    Row("carry, packer", partial(beside_bolt, "packer", "1.5.2", "1.5.7", "level3"), "llvm-bolt's inference"),
    Row("carry, compiler", partial(beside_bolt, "compiler", "15", "16", "gun-O2"), "llvm-bolt's inference"),
    Row("carry, a function of 100,000 blocks", lambda: (made_up(1, 50000), made_up(1, 5000)), "ours, a tenth"),
    Row("carry, 20,000 renamed near-copies", lambda: (made_up(20000, 10), made_up(2000, 10)), "ours, a tenth"),
]
