"""Pairs of builds to carry profiles between. In a folder, BINARY.JOB.fdata and .yaml are the profiles of a job."""

import os
import runpy
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import ROOT, Command, Skip, built, corpus, llvm_tool, made, ours, run, shared

TEXT = "/usr/include/sqlite3.h"
# The first release, and every second commit before it.
COMMITS = [f"fd4915e~{back}" for back in range(20, -1, -2)]


@dataclass
class Pair:
    name: str
    folder: Callable[[], Path]
    old: str
    new: str
    job: str
    arguments: Callable[[], Command] | None  # None if the taken branches cannot be counted.
    tuned: bool = False  # The method and its constants were chosen with this pair in view.


def need(program: str) -> str:
    if not shutil.which(program):
        raise Skip(f"{program} is not installed")
    return program


def add_yaml(binary: Path) -> None:
    run(llvm_tool("llvm-bolt"), binary, "-data", f"{binary}.run.fdata", "-w", f"{binary}.run.yaml", "-o", "/dev/null")


def record(binary: Path, arguments: Command) -> None:
    run(llvm_tool("llvm-bolt"), binary, "-instrument", f"-instrumentation-file={binary}.run.fdata", "-o", f"{binary}.inst")
    run(f"{binary}.inst", *arguments)
    Path(f"{binary}.inst").unlink()
    add_yaml(binary)


def with_older(program: str, variable: str, version: str) -> Path:
    """The corpus's builds of a program, and an older one."""
    def make(folder: Path) -> None:
        subprocess.run([shared("corpus/recipe/make-corpus"), folder, program], env={**os.environ, variable: version},
                       check=True, capture_output=True)
        for path in built(program).glob(f"{program}-*"):
            (folder / path.name).symlink_to(path)

    return made(f"built-older-{program}", make)


def project_job() -> Command:
    return ["--top", "0", corpus() / "packer-1.5.7.level9.yaml"]


def make_project(folder: Path) -> None:
    source = folder / "source"
    run("git", "clone", ROOT, source)
    for name, commit, compiler in [*((f"gcc-{i}", commit, "gcc") for i, commit in enumerate(COMMITS)),
                                   ("clang", COMMITS[-1], need("clang"))]:
        run("git", "checkout", commit, cwd=source)
        run("cmake", "-S", source, "-B", source / compiler, f"-DCMAKE_C_COMPILER={compiler}", "-DBUILD_TESTING=OFF",
            "-DCMAKE_EXE_LINKER_FLAGS=-Wl,-q")
        run("cmake", "--build", source / compiler, "--parallel", "2", "--target", "boltprof-show")
        shutil.copy(source / compiler / "bin/boltprof-show", folder / name)
        record(folder / name, project_job())


def make_rust(folder: Path) -> None:
    for name, options in {"a": ["metadata=a"], "b": ["metadata=b"], "lto": ["lto=fat", "codegen-units=1"]}.items():
        run(need("rustc"), "--edition=2021", "-O", "-Clink-arg=-Wl,-q", *(f"-C{option}" for option in options),
            ROOT / "bench/programs/words.rs", "-o", folder / name)
        record(folder / name, [TEXT])


def make_aarch64(folder: Path) -> None:
    preaggregated = runpy.run_path(str(ROOT / "tests/cli/emulated.py"))["preaggregated"]
    need("qemu-aarch64")
    for name, options in {"O2": ["-O2"], "O3": ["-O3"], "Os": ["-Os"]}.items():
        run(need("aarch64-linux-gnu-gcc"), *options, "-static", "-Wl,-q", "/usr/share/doc/zlib1g-dev/examples/enough.c",
            "-o", folder / name)
        (folder / "text").write_text(preaggregated("aarch64", folder / name, "26", "5", "10"))
        run(ours("merge"), "--binary", folder / name, "--format=fdata", folder / "text", "-o", folder / f"{name}.run.fdata")
        add_yaml(folder / name)


project = partial(made, "built-project", make_project)


def packer_job(level: str) -> Command:
    return [level, TEXT]


def packer_pairs(folder: Callable[[], Path], old: str, new: str, tuned: bool) -> list[Pair]:
    return [Pair(f"packer {old} to {new}, level {level}", folder, f"packer-{old}", f"packer-{new}", f"level{level}",
                 partial(packer_job, level), tuned) for level in ("1", "3", "9", "19")]


def interpreter_job(folder: Callable[[], Path], version: str, job: str) -> Command:
    home = (folder() / f"interpreter-{version}").resolve().parent / f"python-{version}"
    os.environ.update(PYTHONHASHSEED="0", PYTHONHOME=str(home))
    return ["-S", shared("corpus/recipe/jobs.py"), job]


def interpreter_pairs(folder: Callable[[], Path], old: str, new: str, tuned: bool) -> list[Pair]:
    return [Pair(f"interpreter {old} to {new}, {job}", folder, f"interpreter-{old}", f"interpreter-{new}", job,
                 partial(interpreter_job, folder, new, job), tuned) for job in ("compile", "text", "objects")]


def compiler_job(source: str, level: str) -> Command:
    return [f"default<{level}>", built("compiler") / f"{source}.ll"]


PAIRS = [
    *(Pair(f"compiler 15 to 16, {source}-{level}", partial(built, "compiler"), "compiler-15", "compiler-16",
           f"{source}-{level}", partial(compiler_job, source, level), source == "gun")
      for source, level in (("gun", "O2"), ("enough", "O3"))),
    *packer_pairs(partial(built, "packer"), "1.5.2", "1.5.7", True),
    *packer_pairs(partial(with_older, "packer", "ZSTD_VERSIONS", "1.5.0"), "1.5.0", "1.5.2", True),
    *interpreter_pairs(partial(built, "interpreter"), "3.8.15", "3.8.20", True),
    *interpreter_pairs(partial(with_older, "interpreter", "PYTHON_VERSIONS", "3.8.8"), "3.8.8", "3.8.15", False),
    Pair("boltprof-show, 20 commits apart", project, "gcc-0", "gcc-10", "run", project_job),
    Pair("boltprof-show, gcc to clang", project, "gcc-10", "clang", "run", project_job),
    *(Pair(f"Rust, {change}", partial(made, "built-rust", make_rust), "a", new, "run", lambda: [TEXT], new == "lto")
      for change, new in (("other symbol hashes", "b"), ("to full LTO", "lto"))),
    *(Pair(f"AArch64, zlib's enough, -O2 to -{new}", partial(made, "built-aarch64", make_aarch64), "O2", new, "run", None)
      for new in ("O3", "Os")),
]
