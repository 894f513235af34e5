"""boltprof-show, on the new side of each pair of profiles."""

from functools import partial

from harness import Command, Row, built, llvm_tool, ours
from profile_pairs import SIZES, inputs, logs


def summary(size: str, ending: str) -> tuple[Command, Command | None]:
    """merge-fdata lists the functions of YAML by count; fdata it can only read and write."""
    profile = inputs(size, ending)[1]
    listing = ["-print=branches"] if ending == "yaml" else []
    return [ours("show"), profile], None if size == "tenfold" else [llvm_tool("merge-fdata"), "-q", *listing, profile]


def with_option(size: str, option: str) -> tuple[Command, None]:
    return [ours("show"), option, inputs(size, "yaml")[1]], None


def of_log(size: str) -> tuple[Command, None]:
    return [ours("show"), "--dump", logs(size)[1]], None


def with_binary(program: str, binary: str, job: str, option: str) -> tuple[Command, None]:
    path = built(program) / binary
    return [ours("show"), "--binary", path, option, f"{path}.{job}.fdata"], None


OPTIONS = ["--dump", "--function=(de)?[cC]ompress|^llvm::Sel", "--format=json", "--format=dot", "--format=pprof",
           "--format=html"]
ROWS = [
    *(Row(f"show, {size}", partial(summary, size, "yaml"), "merge-fdata -print") for size in SIZES),
    *(Row(f"show of fdata, {size}", partial(summary, size, "fdata"), "merge-fdata -q") for size in SIZES[:2]),
    *(Row(f"show {option.split('=(')[0]}, {size}", partial(with_option, size, option))
      for option in OPTIONS for size in SIZES),
    *(Row(f"show --dump of a log, {size}", partial(of_log, size)) for size in SIZES),
    *(Row(f"show --binary {option}, {program}", partial(with_binary, program, binary, job, option))
      for option in ("--top=20", "--function=.", "--format=pprof")
      for program, binary, job in (("interpreter", "interpreter-3.8.20", "text"),
                                   ("compiler", "compiler-16", "gun-O2"))),
]
