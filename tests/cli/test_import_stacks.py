"""Real branch stacks, through boltprof-import and perf2bolt --pa, against perf2bolt reading them itself."""

import re

import example_program
import perf_text as perf
from harness import SHARED, llvm_tool, needs_shared, tool
from perf_text import BASE, PIE, ImportCase, fdata_records


class BranchStacks(ImportCase):
    def recording(self, flags=("-no-pie",), workload="sort", base=0):
        binary = example_program.binary(flags=flags)
        shift = base - perf.VALGRIND_PIE_BASE if base else 0
        stacks = perf.stacks_of(perf.taken_branches(binary, workload), shift=shift)
        return binary, perf.mapping(binary, base=base), stacks

    def assert_same_as_bolt(self, binary, mmap, main, *options):
        expected = self.read_by_bolt(binary, mmap, main)
        self.assertGreater(len(expected), 40)
        self.run_import(binary, perf.perftext(MMAP=mmap, MAIN=main), "-o", "ours", *options)
        self.assertEqual(self.converted(binary, "ours"), expected)

    def test_fixed_executable(self):
        self.assert_same_as_bolt(*self.recording())

    def test_pie(self):
        self.assert_same_as_bolt(*self.recording(PIE, base=BASE))

    def test_stripped_binary(self):
        binary, mmap, main = self.recording(PIE, base=BASE)
        expected = self.read_by_bolt(binary, mmap, main)
        for options in ((), ("-R", ".eh_frame_hdr")):
            self.command(tool("strip"), binary, *options, "-o", "shelf")
            self.run_import("shelf", mmap + main, "-o", "ours")
            self.assertEqual(self.converted(binary, "ours"), expected)

    def test_records_of_release_22(self):
        self.assert_same_as_bolt(*self.recording(), "--for-bolt=22")
        self.assertRegex(self.read("ours"), r"(?m)^T ")

    def test_older_releases_read_the_default_as_they_read_the_stacks(self):
        binary, mmap, main = self.recording()
        self.run_import(binary, mmap + main, "-o", "ours")
        with_ip = re.sub(r"(?m)^( *\d+) ", r"\1 0", main)
        for release in (15, 16, 19):
            with self.subTest(release):
                expected = self.read_by_bolt(binary, mmap, with_ip, release=release)
                self.assertGreater(len(expected), 40)
                self.assertEqual(self.converted(binary, "ours", release=release), expected)

    def test_two_hosts_merged(self):
        expected = fdata_records("")
        for host, base in enumerate((BASE, BASE + 0x7000000)):
            binary, mmap, main = self.recording(PIE, base=base)
            main = "".join(main.splitlines(keepends=True)[host::2 + host])
            expected += self.read_by_bolt(binary, mmap, main)
            self.run_import(binary, mmap + main, "-o", f"host{host}")
        self.boltprof("merge", "host0", "host1", "-o", "fleet")
        self.assertEqual(self.converted(binary, "fleet"), expected)

    def test_binary_that_bolt_wrote(self):
        bolted = self.dir / "bolted"
        # Each call returns to the start of a block, where the two sides of its `if` join.
        calls = "".join(f"if (i % {n}) step();" for n in range(2, 30))
        self.write("joins.c", f"int n; void step(void) {{ n++; }} int main(void) {{ for (int i = 0; i < 99; i++) "
                              f"{{ {calls} }} }}")
        self.command(tool("gcc"), "-O0", "-no-pie", "-Wl,-q", "joins.c", "-o", "joins")
        self.command(llvm_tool("llvm-bolt", 22), "joins", "-o", bolted, "--enable-bat")
        mmap, main = perf.mapping(bolted), perf.stacks_of(perf.taken_branches(bolted, ""), depth=32)
        self.assert_same_as_bolt(bolted, mmap, main)
        samples = mmap + perf.sample(perf.symbols(bolted)["step"])
        self.assertIn("--format=preaggregated", self.refusal(bolted, samples))
        self.command(llvm_tool("llvm-bolt", 22), "joins", "-o", bolted)
        self.assertIn("without --enable-bat", self.refusal(bolted, mmap + main))

    @needs_shared
    def test_stacks_of_a_whole_run(self):
        perf.need_x86()
        tool("valgrind")
        binary = example_program.binary()
        self.command(SHARED / "tools/make-perf-text", "run", 5, binary, "sort", 0)
        self.boltprof("import", "--binary", binary, "run/perf.text", "-o", "ours")
        expected = self.read_by_bolt(binary, self.read("run/mmap"), self.read("run/main"))
        self.assertGreater(len(expected), 10)
        self.assertEqual(self.converted(binary, "ours"), expected)
