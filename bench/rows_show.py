"""boltprof-show, and logs of function dumps. The profiles are the new sides of boltprof-diff's rows."""

import re
from functools import partial
from pathlib import Path

from harness import Command, Row, corpus, llvm_tool, made, ours
from rows_diff import PACKERS, inputs

SIZES = "small", "usual", "tenfold"
LOG_COPIES = {"usual": 10, "tenfold": 100}


def write_logs(copies: int, folder: Path) -> None:
    """Each packer log over again, with new function names each time."""
    for name in PACKERS:
        template = re.sub(r'(?<=Function ")', "\0", (corpus() / f"{name}.dump").read_text())
        with open(folder / f"{name}.dump", "w") as out:
            out.writelines(template.replace("\0", f"copy{copy}_") for copy in range(copies))


def logs(size: str) -> list[Path]:
    folder = corpus() if size == "small" else made(f"logs-{size}", partial(write_logs, LOG_COPIES[size]))
    return [folder / f"{name}.dump" for name in PACKERS]


def summary(size: str, ending: str) -> tuple[Command, Command | None]:
    """merge-fdata lists the functions of YAML by count; fdata it can only read and write."""
    profile = inputs(size, ending)[1]
    listing = ["-print=branches"] if ending == "yaml" else []
    return [ours("show"), profile], None if size == "tenfold" else [llvm_tool("merge-fdata"), "-q", *listing, profile]


def with_option(size: str, option: str) -> tuple[Command, None]:
    return [ours("show"), option, inputs(size, "yaml")[1]], None


def of_log(size: str) -> tuple[Command, None]:
    return [ours("show"), "--dump", logs(size)[1]], None


def diff_of_logs(size: str) -> tuple[Command, Command | None]:
    return [ours("diff"), "-u", *logs(size)], None if size == "tenfold" else ["diff", "-u", *logs(size)]


OPTIONS = ["--dump", "--function=(de)?[cC]ompress|^llvm::Sel", "--format=json", "--format=dot", "--format=pprof"]
ROWS = [
    *(Row(f"show, {size}", partial(summary, size, "yaml"), "merge-fdata -print") for size in SIZES),
    *(Row(f"show of fdata, {size}", partial(summary, size, "fdata"), "merge-fdata -q") for size in SIZES[:2]),
    *(Row(f"show {option.split('=(')[0]}, {size}", partial(with_option, size, option))
      for option in OPTIONS for size in SIZES),
    *(Row(f"show --dump of a log, {size}", partial(of_log, size)) for size in SIZES),
    *(Row(f"diff -u of dumps, {size}", partial(diff_of_logs, size), "diff -u") for size in SIZES[1:]),
]
