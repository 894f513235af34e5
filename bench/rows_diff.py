"""boltprof-diff. Small is two packer releases, usual two compiler releases, tenfold ten copies of each compiler."""

import re
from functools import partial
from pathlib import Path

from harness import Command, Row, built, corpus, llvm_tool, made, ours

PACKERS = "packer-1.5.2.level3", "packer-1.5.7.level3"
COMPILERS = "compiler-15.gun-O2", "compiler-16.gun-O2"


def write_copies(folder: Path) -> None:
    """Each copy has names, fids and hashes of its own, as if the program were ten times as large."""
    for name in COMPILERS:
        header, functions = (corpus() / f"{name}.yaml").read_text().removesuffix("...\n").split("functions:\n", 1)
        template = re.sub(r"(?<=fid: )( *)([1-9]\d*)", "\\1\\2\0", functions)
        template = re.sub(r"(- name: +'?[^'/\n]+)", "\\1.\0", template)
        template = re.sub(r"\n(    hash: +0x\w+)\w", "\n\\1\0", template)
        with open(folder / f"{name}.yaml", "w") as out:
            out.write(header + "functions:\n")
            out.writelines(template.replace("\0", str(copy)) for copy in range(10))
            out.write("...\n")


def inputs(size: str, ending: str) -> list[Path]:
    folder = made("diff-tenfold", write_copies) if size == "tenfold" else corpus()
    return [folder / f"{name}.{ending}" for name in (PACKERS if size == "small" else COMPILERS)]


def alone(size: str, ending: str, *options: str) -> tuple[Command, None]:
    return [ours("diff"), *options, *inputs(size, ending)], None


def beside_boltdiff(program: str, ending: str) -> tuple[Command, Command]:
    """llvm-boltdiff needs the binaries, and so the profiles that were recorded with them."""
    tool, folder = llvm_tool("llvm-boltdiff"), built(program)
    names = PACKERS if program == "packer" else COMPILERS
    old, new = (folder / f"{name}.{ending}" for name in names)
    binaries = [folder / name.rsplit(".", 1)[0] for name in names]
    return [ours("diff"), old, new], [tool, *binaries, "-data", old, "-data2", new]


def beside_reading() -> tuple[Command, Command]:
    """merge-fdata reads only files of one build."""
    files = [corpus() / f"compiler-16.{job}.yaml" for job in ("gun-O2", "enough-O3")]
    return [ours("diff"), *files], [llvm_tool("merge-fdata"), "-q", *files]


def beside_diff(*options: str) -> tuple[Command, Command]:
    files = inputs("small", "dump")
    return [ours("diff"), *options, *files], ["diff", "-u", *files]


OPTIONS = ["--format=json", "--format=markdown", "--format=html", "-u", "--weight=instructions"]
ROWS = [
    Row("diff, small", partial(beside_boltdiff, "packer", "yaml"), "llvm-boltdiff"),
    Row("diff, usual", partial(beside_boltdiff, "compiler", "yaml"), "llvm-boltdiff"),
    Row("diff, tenfold", partial(alone, "tenfold", "yaml")),
    Row("diff of one build, usual", beside_reading, "merge-fdata -q"),
    Row("diff of fdata, small", partial(beside_boltdiff, "packer", "fdata"), "llvm-boltdiff"),
    Row("diff of fdata, usual", partial(beside_boltdiff, "compiler", "fdata"), "llvm-boltdiff"),
    Row("diff of dumps, small", beside_diff, "diff -u"),
    Row("diff -u of dumps, small", partial(beside_diff, "-u"), "diff -u"),
    *(Row(f"diff {option}, {size}", partial(alone, size, "yaml", option))
      for option in OPTIONS for size in ("small", "usual", "tenfold")),
]
