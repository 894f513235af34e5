"""Makes perf's text for the tests of boltprof-import, and asks perf2bolt what it makes of the same text."""

import functools
import platform
import re
import subprocess
import tempfile
import unittest
from collections import Counter, namedtuple

import example_program
import perf_data
from harness import Case, llvm_tool, tool

Segment = namedtuple("Segment", "offset address size")
PIE = ("-fPIE", "-pie")
BASE = 0x55D0C0DE0000  # Where the tests load a PIE.
VALGRIND_PIE_BASE = 0x108000
LIBRARY, KERNEL = 0x7F0011223344, 0xFFFFFFFF81001234
ONE_SAMPLE = "no_lbr cycles:u:\n1 price 4 1\n"


def output_of(name, *arguments):
    return subprocess.run([tool(name), *map(str, arguments)], check=True, capture_output=True, text=True).stdout


@functools.cache
def _perf_records():
    with tempfile.TemporaryDirectory() as folder:
        command = [tool("perf"), "record", "-N", "-B", "-o", "data", "-e", "cpu-clock", "true"]
        return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


def need_perf():
    """Skips the test unless perf may record here."""
    if not _perf_records():
        raise unittest.SkipTest("perf record is not permitted")


def need_x86():
    if platform.machine() != "x86_64":
        raise unittest.SkipTest("the test is written for x86-64")


@functools.cache
def segments(binary):
    """The executable ones."""
    rows = re.findall(r"LOAD +(\S+) (\S+) \S+ \S+ (\S+) [R ][W ]E", output_of("readelf", "-lW", binary))
    return [Segment(*(int(field, 16) for field in row)) for row in rows]


@functools.cache
def _mapped_pages(binary):
    return list(perf_data.mapped_pages(binary))


@functools.cache
def symbols(binary):
    rows = re.findall(r"^(\w+) \w (.+)$", output_of("nm", binary), re.MULTILINE)
    return {name: int(address, 16) for address, name in rows}


def build_id(binary):
    return re.search(r"Build ID: (\w+)", output_of("readelf", "-n", binary))[1]


def event(pid, time, text):
    return f"{'app':>16} {pid:5} {time:12.6f}: {text}\n"


def mapping(binary, pid=7, base=0, path=None, origin="fe:00 12 34", time=1, order=1, protection="r-xp"):
    """The lines that the kernel reports when it loads `binary` at `base`."""
    lines = []
    for address, length, offset in _mapped_pages(binary)[::order]:
        place = f"{base + address:#x}({length:#x}) @ {hex(offset).replace('0x0', '0')}"
        lines.append(event(pid, time, f"PERF_RECORD_MMAP2 {pid}/{pid}: [{place} {origin}]: {protection} "
                                      f"{path or '/opt/' + binary.name}"))
    return "".join(lines)


def fork(child, parent, time=2, thread=None):
    return event(parent, time, f"PERF_RECORD_FORK({child}:{thread or child}):({parent}:{parent})")


def execute(pid, time=3):
    return event(pid, time, f"PERF_RECORD_COMM exec: app:{pid}/{pid}")


def sample(address, pid=7, name="cycles:u:"):
    return f"{pid:5} {name} {address:16x}\n"


def stack(branches, pid=7, ip=None):
    """`branches` are (from, to) or (from, to, flag), newest first."""
    entries = "".join(f" {branch[0]:#x}/{branch[1]:#x}/{(*branch, 'P')[2]}/-/-/0 " for branch in branches)
    return f"{pid:5} {'' if ip is None else format(ip, '16x')}{entries}\n"


def perftext(**sections):
    """One PERFTEXT file, with the sections in the order given."""
    items = "".join(f"{name}={len(text.encode()):x};" for name, text in sections.items())
    return f"PERFTEXT;{items}".ljust(132) + "\n" + "".join(sections.values())


@functools.cache
def taken_branches(binary, workload):
    """The first branches that the program really takes under valgrind, oldest first."""
    need_x86()
    tool("valgrind")
    return perf_data.traced(binary, workload, instructions=700_000)


def stacks_of(branches, pid=7, shift=0, depth=16, period=23):
    """The lines of a recording that samples `branches`, each moved by `shift`."""
    return "".join(stack([(a + shift, b + shift, "-MP"[flag]) for a, b, flag in sample], pid)
                   for sample in perf_data.stacks(branches, depth, period))


def fdata_records(text):
    """The sum of each record's counts: (mispredictions, count) for a branch."""
    totals = Counter()
    for fields in (line.split() for line in text.splitlines() if line[0].isdigit()):
        key_length = 3 if len(fields) == 4 else 6
        for position, count in enumerate(fields[key_length:]):
            totals[" ".join(fields[:key_length]), position] += int(count)
    return +totals


class ImportCase(Case):
    def run_import(self, binary, text, *options, **more):
        return self.boltprof("import", "--binary", binary, *options, self.write("perf.txt", text), **more)

    def refusal(self, binary, text, *options):
        """The messages of an import that must fail, and leave the old output alone."""
        self.write("kept", "old")
        done = self.run_import(binary, text, "-o", "kept", *options, status=2)
        self.assertEqual((done.stdout, self.read("kept")), ("", "old"))
        return done.stderr

    def perf2bolt(self, binary, *options, release=22, **more):
        done = self.command(llvm_tool("perf2bolt", release), binary, "-o", "bolt.fdata", *options, **more)
        self.bolt_log = done.stdout + done.stderr
        return self.read("bolt.fdata")

    def converted(self, binary, name, *options, release=22):
        return fdata_records(self.perf2bolt(binary, "--pa", "-p", name, *options, release=release))

    def read_by_bolt(self, binary, mmap, main, *options, task="", release=22):
        """The records of perf2bolt, given a `perf` that prints these texts."""
        for name, text in {"mmap": mmap, "task": task, "main": main, "none": ""}.items():
            self.write(f"canned/{name}", text)
        self.write("canned/perf", '#!/bin/sh\ncase "$*" in *mmap-events*) f=mmap;; *task-events*) f=task;; '
                                  '*buildid*|*addr*) f=none;; *) f=main;; esac\nexec cat "${0%/*}/$f"\n')
        (self.dir / "canned/perf").chmod(0o755)
        self.write("canned/data", "PERFILE2")
        return fdata_records(self.perf2bolt(binary, "-p", "canned/data", *options, release=release,
                                            env={"PATH": f"{self.dir}/canned:/usr/bin:/bin"}))


class PieCase(ImportCase):
    def setUp(self):
        super().setUp()
        self.binary = example_program.binary(flags=PIE)
        self.at = symbols(self.binary)
        self.mmap = self.mapping()
        self.price = BASE + self.at["price"] + 4

    def mapping(self, base=BASE, **details):
        return mapping(self.binary, base=base, **details)

    def profile(self, text, *options):
        return self.run_import(self.binary, text, *options).stdout

    def refused(self, text, *options):
        return self.refusal(self.binary, text, *options)
