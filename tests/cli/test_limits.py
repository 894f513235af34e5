"""Input past a limit is refused, and odd input within the limits is handled, in little time and memory."""

import subprocess
import unittest

from every_program import PROFILE_READERS, PROGRAMS, EveryProgram
from harness import SANITIZED, tool
from profiles import block, document, function, succ

# Processor time, unlike the clock, does not depend on what else the machine is doing.
CAPS = "ulimit -v 524288 -t 2; "
YAML = "v1.sort.yaml"


@unittest.skipIf(SANITIZED, "sanitizers need more address space and time than the caps")
class Limits(EveryProgram):
    def bomb(self, start, repeated, gigabytes=64):
        """A zstd file: `start`, then `repeated` without end."""
        def pack(text):
            return subprocess.run([tool("zstd")], input=text.encode(), capture_output=True, check=True).stdout

        return self.write("bomb", pack(start) + pack(repeated * (2 ** 26 // len(repeated))) * (16 * gigabytes))

    def refused(self, programs, path, pattern, like="v1.sort.fdata"):
        for program in programs:
            with self.subTest(program=program, pattern=pattern):
                self.assertFails(program, CAPS + self.line(program, path, like), pattern)

    def test_a_gigabyte_without_a_newline(self):
        self.shell("truncate -s 1G zeros")
        self.refused(PROGRAMS, "zeros", "zeros:1: .*longer than the limit")

    def test_nesting_a_million_deep(self):
        for opening in ("[", "{a: ", "- "):
            self.write("deep", "---\nx:\n  " + opening * 1_000_000 + "\n")
            self.refused(PROFILE_READERS, "deep", "deep:3: .*nest deeper than the limit", YAML)

    def test_an_alias_bomb(self):
        levels = "".join(f"l{i + 1}: &l{i + 1} [{f'*l{i}, ' * 9}]\n" for i in range(20))
        self.refused(PROFILE_READERS, self.write("aliases", "---\nl0: &l0 x\n" + levels), "aliases:3: .*aliases", YAML)

    def test_compressed_bombs(self):
        self.refused(PROGRAMS, self.bomb("", "x"), "limit")
        self.refused(PROGRAMS, self.bomb("", "\n"), "limit")
        self.refused(PROFILE_READERS, self.bomb("1 f 1 1 f 2 0 1\n", "\n"), "limit")
        self.refused(PROFILE_READERS, self.bomb("", "1 f 1 1 f 2 0 1\n"), "limit")
        self.refused(PROFILE_READERS, self.bomb("", "B 1 2 3 0\n"), "limit")
        self.refused(PROFILE_READERS, self.bomb("---\n", "# more\n"), "limit", YAML)
        self.refused(PROFILE_READERS, self.bomb("---\nx:\n", "- 1\n"), "limit", YAML)
        self.refused(PROFILE_READERS, self.bomb("", document(function("f", 1, 1))), "limit", YAML)
        self.refused(PROFILE_READERS, self.bomb(document(function("f", 1, 1, block(0)))[:-4], block(1)), "limit", YAML)
        self.refused(("show", "diff"), self.bomb("", "BOLT-INFO: more\n"), "limit", "v1.sort.dump")

    def test_the_largest_block_numbers(self):
        top = 2 ** 32 - 1
        for name, hash in (("a", "0x1"), ("b", "0x2")):
            self.write(name, document(function("f", top, 1, block(top - 1, succ(top, 5)), nblocks=top, hash=hash)))
        self.assertEqual(self.shell(CAPS + "boltprof-merge --keep 50 a").stdout, self.read("a"))
        self.shell(CAPS + "boltprof-merge --onto a b; boltprof-show --dump a; boltprof-show --format=pprof a")
        self.shell(CAPS + "boltprof-diff -u a b", status=1)
        self.assertIn(self.shell(CAPS + "boltprof-check a", status=None).returncode, (0, 1))
