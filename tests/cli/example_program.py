"""Builds examples/program/shelf.c and profiles it with a real BOLT release.

Each result is made once in a process, in a folder that goes when the process ends: read the files,
never change them. What needs a tool that is not installed skips the test.
"""

import atexit
import functools
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import ROOT, llvm_tool, tool

SOURCE = ROOT / "examples/program/shelf.c"
RELEASES = (15, 16, 19, 22)


def _folder():
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    return folder


def _run(*command, cwd=None):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise AssertionError(f"{command} exited with {done.returncode}\n{done.stderr[-2000:]}")


@functools.cache
def binary(version=1, flags=("-no-pie",)):
    """The path of the program, which is named "shelf". `flags` is a tuple of more options for gcc."""
    path = _folder() / "shelf"
    _run(tool("gcc"), "-O2", "-Wl,-q", f"-DVERSION={version}", SOURCE, "-o", path, *flags)
    return path


@functools.cache
def _instrumented(release, version):
    bolt, folder = llvm_tool("llvm-bolt", release), _folder()
    if not (bolt.parents[1] / "lib/libbolt_rt_instr.a").exists():
        raise unittest.SkipTest(f"libbolt-{release}-dev is not installed")
    _run(bolt, binary(version), "--instrument", "--instrumentation-file=run.fdata", "-o", folder / "instrumented")
    return folder / "instrumented"


@functools.cache
def fdata_profile(release=22, version=1, workload="sort"):
    """The path of the fdata that this release's instrumentation writes. The workloads are "sort" and "search"."""
    folder = _folder()
    _run(_instrumented(release, version), workload, cwd=folder)
    return folder / "run.fdata"


@functools.cache
def yaml_profile(release=22, version=1, workload="sort"):
    """The path of the same profile as this release's `llvm-bolt -w` writes it."""
    data, path = fdata_profile(release, version, workload), _folder() / "run.yaml"
    _run(llvm_tool("llvm-bolt", release), binary(version), f"--data={data}", "-w", path, "-o", "/dev/null")
    return path
