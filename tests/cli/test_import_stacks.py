"""Real branch stacks, through boltprof-import alone or with perf2bolt --pa, against perf2bolt reading them itself."""

import re
import shutil

import example_program
import perf_data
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
        self.assert_same_fdata(binary, mmap, main)

    def assert_same_fdata(self, binary, mmap, main):
        """Straight to fdata, with perf2bolt's figures too."""
        expected = self.read_by_bolt(binary, mmap, main)
        self.assertGreater(len(expected), 40)
        summary = self.run_import(binary, mmap + main, "-o", "ours.fdata").stderr
        self.assertEqual(fdata_records(self.read("ours.fdata")), expected)
        self.assertEqual(*(self.read(name).startswith("boltedcollection") for name in ("ours.fdata", "bolt.fdata")))
        mismatches = int(re.search(r"function contents: (\d+)", self.bolt_log)[1])
        self.assertIn(f", {mismatches} do not fit", summary)
        if mismatches:  # perf2bolt then gives a fall-through that goes backwards a negative length.
            return
        density = float(re.search(r"density >= (\S+)", self.bolt_log)[1])
        self.assertAlmostEqual(float(re.search(r"density: ([\d.]+)", summary)[1]), density, delta=0.11)

    def walk(self, binary):
        branches = perf_data.walked(tool("llvm-objdump"), binary, 20000)
        return binary, perf.mapping(binary, base=BASE), perf.stacks_of(branches, shift=BASE)

    def test_shared_object(self):
        self.assert_same_fdata(*self.walk(example_program.binary(flags=("-shared", "-fPIC"))))

    def test_stubs_of_aliases_and_of_a_static_program(self):
        self.write("stubs.c", """
            int step(int i) { return i & 1 ? 3 * i : i / 2; }
            int one(int) __attribute__((alias("step"))), other(int) __attribute__((alias("step")));
            static void *choose(void) { return step; }
            int first(int) __attribute__((ifunc("choose"))), second(int) __attribute__((ifunc("choose")));
            int run(int i) { while (i) {"""
                   + "if (i & 4) i = first(one(i)); else i = second(other(step(i)));" * 8 + "} }")
        for flags in (("-shared", "-fPIC"), ("-static-pie", "-fPIE"), ("-static",)):
            with self.subTest(flags):
                binary, base = self.dir / f"stubs{flags[0]}", 0 if flags == ("-static",) else BASE
                self.command(tool("gcc"), "-nostdlib", "-Wl,-q,-e,run", *flags, "stubs.c", "-o", binary)
                stacks = perf.stacks_of(perf_data.walked(tool("llvm-objdump"), binary, 3000), shift=base)
                expected = self.read_by_bolt(binary, perf.mapping(binary, base=base), stacks)
                self.assertRegex(self.read("bolt.fdata"), "@PLT" if base else "__BOLT_PSEUDO_")
                self.run_import(binary, perf.mapping(binary, base=base) + stacks, "-o", "ours.fdata")
                self.assertEqual(fdata_records(self.read("ours.fdata")), expected)

    def test_aarch64(self):
        tool("ld.lld")
        self.write("arm.c", "int ext(int);" + "".join(
            f"int f{n}(int *p, int i) {{ while (p[i] > {n}) if (ext(i++) & {n}) p[0] += ext(p[1] ? 2 : ext(3));"
            f"return i > 9 ? f{max(n - 1, 1)}(p, i) : 0; }}" for n in range(1, 9)))
        self.command(shutil.which("clang") or tool("clang-14"), "--target=aarch64-linux-gnu", "-O1", "-shared", "-fPIC",
                     "-nostdlib", "-fuse-ld=lld", "-Wl,-q", "arm.c", "-o", "libarm.so")
        self.assert_same_fdata(*self.walk(self.dir / "libarm.so"))

    def test_exceptions(self):
        self.write("throws.cc", """
            struct Guard { int *n; ~Guard() { ++*n; } };
            __attribute__((noinline)) int risky(int i) { if (i % 3 == 0) throw i; return i; }
            __attribute__((noinline)) int guarded(int i, int *n) { Guard g{n}; return i % 2 ? risky(i) : risky(-i); }
            int main() { int n = 0; for (int i = 0; i < 20; i++) try { n += guarded(i, &n); } catch (int) { n--; } }""")
        self.command(tool("g++"), "-O2", "-no-pie", "-static-libstdc++", "-static-libgcc", "-Wl,-q", "throws.cc", "-o",
                     "throws")
        binary = self.dir / "throws"
        self.assert_same_fdata(binary, perf.mapping(binary), perf.stacks_of(perf.taken_branches(binary, "")))

    def test_fall_throughs_that_do_not_fit(self):
        binary = example_program.binary()
        branches = [branch for i, branch in enumerate(perf.taken_branches(binary, "sort")) if i % 5]
        self.assert_same_fdata(binary, perf.mapping(binary), perf.stacks_of(branches))
        self.assertIn("another build", self.run_import(binary, self.read("perf.txt"), "-q", "--format=fdata").stderr)

    def test_stacks_of_another_build(self):
        binary, mmap, main = self.recording()
        other = example_program.binary(flags=("-no-pie", "-O1"))
        for options in ((), ("-q", "--format=fdata")):
            self.assertIn("has no branch instruction", self.refusal(other, mmap + main, *options))
        self.assertIn("do not fit the code", self.run_import(other, mmap + main, "--ignore-build-id").stderr)

    def test_a_small_edit_shows_without_a_build_id(self):
        perf.need_x86()
        for folder, edit in (("old", ""), ("new", "nop")):
            self.write(f"{folder}/a.s", f".globl f\n.type f,@function\nf: {edit}\n.rept 20; inc %eax; .endr\n"
                                        ".size f,.-f\n")
            self.command(tool("gcc"), "-nostdlib", "-no-pie", "-Wl,-q,-e,f", f"{folder}/a.s", "-o", f"{folder}/app")
        old, new = self.dir / "old/app", self.dir / "new/app"
        start = perf.symbols(old)["f"]
        ends = range(start + 2, start + 40, 2)
        event = perf_data.Event()
        inputs = {"pipe": (perf_data.pipe_form([event], event.mappings(old) + b"".join(map(event.sample, ends))), 2),
                  "preaggregated": ("".join(f"F {start:x} {end:x} 1\nB 0 {start:x} 1 0\n" for end in ends), 2),
                  "text": (perf.mapping(old) + "".join(map(perf.sample, ends)), 0)}
        for name, (content, status) in inputs.items():
            self.write(name, content)
            self.assertIn("19 addresses lie inside instructions",
                          self.boltprof("import", "-q", "--binary", new, name, status=status).stderr)
            for options in (["--binary", old], ["--binary", new, "--ignore-build-id"]):
                self.assertEqual(self.boltprof("import", "-q", *options, name).stderr, "")

    def test_a_computed_goto_to_the_next_instruction(self):
        perf.need_x86()
        self.write("goto.s", ".globl f\n.type f,@function\nf: push %rbx; test %edi,%edi; jz 2f; jmp *%rsi\n"
                             "1: inc %eax\n2: dec %edi; jnz 1b; pop %rbx; ret\n.size f,.-f\n")
        self.command(tool("gcc"), "-nostdlib", "-no-pie", "-Wl,-q,-e,f", "goto.s", "-o", "goto")
        start = perf.symbols(self.dir / "goto")["f"]
        done = self.run_import("goto", f"F {start:x} {start + 7:x} 3\n")
        self.assertEqual(done.stdout, "1 f 3 1 f 5 0 3\n1 f 5 1 f 7 0 3\n")

    def test_every_kind_of_preaggregated_record(self):
        binary = example_program.binary()
        branches = perf.taken_branches(binary, "sort")[-3000:]
        lines = []
        for i, ((source, start), (end, _)) in enumerate(zip(branches, branches[1:])):
            lines.append((f"B {source:x} {start:x} 3 1", f"T {source:x} {start:x} {end:x} 2", f"F {start:x} {end:x} 1",
                          f"f {start:x} {end:x} 1", f"r {start:x} {end:x} 1", f"R 0 {start:x} {end:x} 1",
                          f"T fffffffffffffffe {start:x} {end:x} 1")[i % 7])
        expected = self.converted(binary, self.write("all.preagg", "\n".join(lines) + "\n"))
        self.assertGreater(len(expected), 10)
        done = self.boltprof("import", "--binary", binary, stdin=self.read("all.preagg"))
        self.assertEqual(fdata_records(done.stdout), expected)
        self.assertIn("does not apply", self.refusal(binary, self.read("all.preagg"), "--pid=7"))

    def test_the_table_of_each_release(self):
        binary, mmap, main = self.recording()
        self.run_import(binary, mmap + main, "-o", "first.fdata")
        for release in (15, 16, 19, 22):
            with self.subTest(release):
                bolted = self.dir / f"bolted{release}"
                self.command(llvm_tool("llvm-bolt", release), binary, "-data", "first.fdata", "-o", bolted,
                             "--enable-bat", "--reorder-blocks=ext-tsp", "--split-functions", "--split-all-cold",
                             "--reorder-functions=hfsort")
                branches = perf.taken_branches(bolted, "search")
                mmap, main = perf.mapping(bolted), perf.stacks_of(branches)
                if release >= 19:
                    self.assert_same_fdata(bolted, mmap, main)
                self.run_import(bolted, mmap + main, "-o", "ours.fdata")
                self.assert_as_on_the_original(binary)
                cold = perf.symbols(bolted)["main.cold.0"]
                self.assertTrue(any(0 <= target - cold < 256 for _, target in branches))
                samples = "".join(perf.sample(target) for _, target in branches)
                self.run_import(bolted, mmap + samples, "-o", "ours.fdata")
                self.assert_as_on_the_original(binary)
                self.assert_samples_as_on_the_original(binary)
        whole = bolted.read_bytes()
        table = whole.index(b"\1\0\0\0BOLT\0") + 12
        self.write("odd", whole[:table] + b"\x7f" + whole[table + 1:])
        self.assertIn("layout other than", self.refusal("odd", mmap + main, "--mapped-as=bolted22", "--format=fdata"))

    def assert_as_on_the_original(self, binary):
        log = self.command(llvm_tool("llvm-bolt", 22), binary, "-data", "ours.fdata", "-o", "/dev/null")
        self.assertRegex(log.stdout, r"[1-9]\d* out of \d+ functions in the binary .* have non-empty execution profile")
        # The one object that BOLT always ignores is [unknown].
        self.assertNotRegex(log.stdout + log.stderr, r"invalid|stale|for ([2-9]|\d\d+) objects was ignored")

    def assert_samples_as_on_the_original(self, binary):
        """Each sample was at a branch's target, in the cold parts too, and must lie within the original function."""
        rows = re.findall(r"^\w+ (\w+) \w (.+)$", perf.output_of("nm", "-S", binary), re.MULTILINE)
        sizes = {name: int(size, 16) for size, name in rows}
        places = [key.split()[1:] for key, _ in fdata_records(self.read("ours.fdata"))]
        self.assertIn("main", {name for name, _ in places})
        for name, offset in places:
            self.assertNotIn(".cold", name)
            self.assertLess(int(offset, 16), sizes.get(name.split("/")[0], 1 << 12), name)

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
        self.assertIn("\n1 step 0 1\n", self.run_import(bolted, samples).stdout)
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
        self.boltprof("import", "--binary", binary, "run/perf.data", "-o", "ours.fdata")
        self.assertEqual(fdata_records(self.read("ours.fdata")), expected)
