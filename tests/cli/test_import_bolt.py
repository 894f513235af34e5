"""boltprof-import against the real perf, perf2bolt and llvm-bolt."""

import re
import shutil

import example_program
import perf_text as perf
from harness import SHARED, llvm_tool, needs_shared, tool
from perf_text import ImportCase, fdata_records

PIE = ("-fPIE", "-pie")
BASE = 0x55D0C0DE0000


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


class Names(ImportCase):
    """A sample at every second byte of the code must get the name and offset that perf2bolt gives it."""

    OTHER = """
        #include <stdio.h>
        static int price[4] = {1};
        __attribute__((noipa)) static int partition(int i) { return price[i]++; }
        int first_name(int i) { return partition(i) + puts("x"); }
        int second_name(int i) __attribute__((alias("first_name")));
        __attribute__((weak)) void *weak_one(void) { return (void *)getchar; }
        static void *pick(void) { return (void *)first_name; }
        static int picked(int) __attribute__((ifunc("pick")));
        int calls_picked(int i) { return picked(i) + getchar(); }
    """

    def assert_same_names(self, binary, base):
        addresses = [base + a for s in perf.segments(binary) for a in range(s.address, s.address + s.size, 2)]
        mmap, main = perf.mapping(binary, base=base), "".join(map(perf.sample, addresses))
        expected = self.read_by_bolt(binary, mmap, main, "-nl")
        self.assertTrue(any("@PLT" in key for key, _ in expected))
        self.assertEqual(fdata_records(self.run_import(binary, mmap + main).stdout), expected)

    def test_linkers_and_kinds_of_binary(self):
        perf.need_x86()
        other = str(self.dir / self.write("other.c", self.OTHER))
        for flags in (("-no-pie",), PIE, ("-shared", "-fPIC"), (*PIE, "-fcf-protection", "-Wl,-z,ibtplt"),
                      (*PIE, "-Wl,-z,noseparate-code"), (*PIE, "-fuse-ld=lld"), ("-no-pie", "-fuse-ld=lld"),
                      ("-shared", "-fPIC", "-fuse-ld=lld", "-Wl,-z,max-page-size=65536")):
            with self.subTest(flags):
                if "-fuse-ld=lld" in flags:
                    tool("ld.lld")
                self.assert_same_names(example_program.binary(flags=(other, *flags)), 0 if "-no-pie" in flags else BASE)

    def test_aarch64(self):
        tool("ld.lld")
        self.write("arm.c", "int ext(int), more(int);"
                            "__attribute__((noinline)) static int own(int i) { return ext(i) + 1; }"
                            "int api(int i) { return own(i) + more(i); }")
        self.command(shutil.which("clang") or tool("clang-14"), "--target=aarch64-linux-gnu", "-O1", "-shared", "-fPIC",
                     "-nostdlib", "-fuse-ld=lld", "arm.c", "-o", "libarm.so")
        self.assert_same_names(self.dir / "libarm.so", BASE)


class RealPerf(ImportCase):
    def record(self, *command, options=()):
        perf.need_perf()
        self.command("perf", "record", "-N", "-o", "perf.data", "-e", "cpu-clock", "-F", 5000, *options, *command)

    def ask_perf(self, *arguments):
        return self.command("perf", *arguments, "-i", "perf.data").stdout

    def script(self, *options):
        return self.ask_perf("script", "--show-mmap-events", *options)

    def test_pie_in_each_layout(self):
        binary = example_program.binary(flags=PIE)
        self.record(binary, "sort", 100)
        expected = self.perf2bolt(binary, "-nl", "-p", "perf.data")
        self.assertGreater(len(fdata_records(expected)), 20)
        whole = perf.perftext(BUILDIDS=self.ask_perf("buildid-list"), MMAP=self.script(),
                              MAIN=self.ask_perf("script", "-F", "pid,event,ip"),
                              TASK=self.ask_perf("script", "--show-task-events"), MEM="")
        for text in (whole, self.script(), self.script("-F", "pid,event,ip"),
                     self.script("--header", "--show-task-events", "--ns", "-F", "+pid,+misc")):
            ours = self.run_import(binary, text).stdout
            self.assertEqual(sorted(ours.splitlines()), sorted(expected.splitlines()))
        log = self.command(llvm_tool("llvm-bolt", 22), binary, "--data", self.write("ours", ours), "-o", "optimized")
        self.assertRegex(log.stdout, r"[1-9]\d* out of \d+ functions in the binary .* have non-empty execution profile")
        self.assertNotRegex(log.stdout + log.stderr, "invalid|stale")

    def test_build_ids_data_mappings_and_call_chains(self):
        binary = example_program.binary(flags=PIE)
        self.record(binary, "sort", 50, options=("-g", "-d", "--buildid-mmap"))
        self.assertIn("run perf script with -G", self.refusal(binary, self.script()))
        text = self.script("-G")
        in_binary = len(re.findall(rf"cpu-clock.*\({binary}\)", text))
        self.assertEqual(sum(fdata_records(self.run_import(binary, text).stdout).values()), in_binary)
        self.assertIn("has the build-id", self.refusal(example_program.binary(2, PIE), text))

    def test_threads_forks_and_execs_with_and_without_task_events(self):
        self.write("busy.c", """
            #include <pthread.h>
            #include <sys/wait.h>
            #include <unistd.h>
            #define BUSY(name) void *name(void *none) { for (volatile int i = 0; i < 20000000; i++); return none; }
            BUSY(in_thread) BUSY(in_child) BUSY(after_exec)
            int main(int argc, char **argv) {
              pthread_t thread;
              if (argc > 1) return after_exec(0) != 0;
              pthread_create(&thread, 0, in_thread, 0);
              pthread_join(thread, 0);
              if (fork() == 0) in_child(0), execl(argv[0], argv[0], "again", (char *)0);
              wait(0);
            }""")
        self.command(tool("gcc"), "-O1", "-pthread", *PIE, "busy.c", "-o", "busy")
        self.record("./busy")
        seen = self.script()
        for options in ((), ("--show-task-events",), ("--show-task-events", "-F", "pid,event,ip")):
            records = fdata_records(self.run_import("busy", self.script(*options)).stdout)
            for function in ("in_thread", "in_child", "after_exec"):
                count = sum(count for (key, _), count in records.items() if f" {function} " in key)
                self.assertEqual(count, seen.count(f" {function}+0x"), (options, function))
                self.assertGreater(count, 0)
