"""boltprof-diff."""

from functools import partial

from harness import Command, Row, built, corpus, llvm_tool, ours
from profile_pairs import COMPILERS, PACKERS, SIZES, inputs, logs


def alone(size: str, ending: str, *options: str) -> tuple[Command, None]:
    return [ours("diff"), *options, *inputs(size, ending)], None


def beside_boltdiff(program: str, ending: str, with_binaries: bool = False) -> tuple[Command, Command]:
    """llvm-boltdiff needs the binaries, and so the profiles that were recorded with them."""
    tool, folder = llvm_tool("llvm-boltdiff"), built(program)
    names = PACKERS if program == "packer" else COMPILERS
    old, new = (folder / f"{name}.{ending}" for name in names)
    binaries = [folder / name.rsplit(".", 1)[0] for name in names]
    options: Command = ["--old-binary", binaries[0], "--new-binary", binaries[1]] if with_binaries else []
    return [ours("diff"), *options, old, new], [tool, *binaries, "-data", old, "-data2", new]


def beside_reading() -> tuple[Command, Command]:
    """merge-fdata reads only files of one build."""
    files = [corpus() / f"compiler-16.{job}.yaml" for job in ("gun-O2", "enough-O3")]
    return [ours("diff"), *files], [llvm_tool("merge-fdata"), "-q", *files]


def beside_diff(size: str, *options: str) -> tuple[Command, Command | None]:
    return [ours("diff"), *options, *logs(size)], None if size == "tenfold" else ["diff", "-u", *logs(size)]


OPTIONS = ["--format=json", "--format=markdown", "--format=html", "-u", "--weight=instructions"]
ROWS = [
    Row("diff, small", partial(beside_boltdiff, "packer", "yaml"), "llvm-boltdiff"),
    Row("diff, usual", partial(beside_boltdiff, "compiler", "yaml"), "llvm-boltdiff"),
    Row("diff, tenfold", partial(alone, "tenfold", "yaml")),
    Row("diff of one build, usual", beside_reading, "merge-fdata -q"),
    Row("diff of fdata, small", partial(beside_boltdiff, "packer", "fdata"), "llvm-boltdiff"),
    Row("diff of fdata, usual", partial(beside_boltdiff, "compiler", "fdata"), "llvm-boltdiff"),
    Row("diff with binaries, small", partial(beside_boltdiff, "packer", "yaml", True), "llvm-boltdiff"),
    Row("diff with binaries, usual", partial(beside_boltdiff, "compiler", "yaml", True), "llvm-boltdiff"),
    Row("diff of fdata with binaries, usual", partial(beside_boltdiff, "compiler", "fdata", True), "llvm-boltdiff"),
    Row("diff of dumps, small", partial(beside_diff, "small"), "diff -u"),
    *(Row(f"diff -u of dumps, {size}", partial(beside_diff, size, "-u"), "diff -u") for size in SIZES),
    *(Row(f"diff {option}, {size}", partial(alone, size, "yaml", option))
      for option in OPTIONS for size in SIZES),
]
