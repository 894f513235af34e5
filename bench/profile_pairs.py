"""Old and new profiles in three sizes. Small is two packer releases, usual two compiler releases, and tenfold ten
copies of each compiler. Logs of function dumps grow by copies of the packer's."""

import re
from functools import partial
from pathlib import Path

from harness import corpus, made

SIZES = "small", "usual", "tenfold"
LOG_COPIES = {"usual": 10, "tenfold": 100}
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


def write_logs(copies: int, folder: Path) -> None:
    """Each packer log over again, with new function names each time."""
    for name in PACKERS:
        template = re.sub(r'(?<=Function ")', "\0", (corpus() / f"{name}.dump").read_text())
        with open(folder / f"{name}.dump", "w") as out:
            out.writelines(template.replace("\0", f"copy{copy}_") for copy in range(copies))


def logs(size: str) -> list[Path]:
    folder = corpus() if size == "small" else made(f"logs-{size}", partial(write_logs, LOG_COPIES[size]))
    return [folder / f"{name}.dump" for name in PACKERS]
