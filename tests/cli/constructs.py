"""Builds tests/data/programs/constructs.cpp in the ways that people build programs, once each."""

import functools

from example_program import _folder as folder, _run as run
from harness import ROOT, llvm_tool, tool

SOURCE = ROOT / "tests/data/programs/constructs.cpp"

BUILDS = {
    "fixed": "g++ -g -no-pie -fno-pie -Wl,-q",
    "pie": "g++ -g -gz -Wl,-q",
    "without relocations": "g++",
    "shared": "g++ -fPIC -shared -fuse-ld=gold -Wl,-q",
    "clang": "clang++ -g -fuse-ld=lld -Wl,-q",
    "aarch64": "aarch64-linux-gnu-g++ -g -Wl,-q",
}


@functools.cache
def binary(build):
    compiler, *options = BUILDS[build].split()
    if "-fuse-ld=lld" in options:
        tool("ld.lld")
    path = folder() / "constructs"
    run(tool(compiler), "-O2", *options, SOURCE, "-o", path)
    return path


@functools.cache
def fdata_profile(release=22):
    """Of the fixed build, from this release's instrumentation."""
    place = folder()
    run(llvm_tool("llvm-bolt", release), binary("fixed"), "--instrument", "--instrumentation-file=run.fdata",
        "-o", place / "instrumented")
    run(place / "instrumented", cwd=place)
    return place / "run.fdata"


@functools.cache
def yaml_profile(release=22, *options):
    path = folder() / "run.yaml"
    run(llvm_tool("llvm-bolt", release), binary("fixed"), f"--data={fdata_profile(release)}", "-w", path,
        "-o", "/dev/null", *options)
    return path


def line_of(text):
    """The number of the source line that holds `text`."""
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)
