"""boltprof-import on recordings of the real perf."""

import re

import example_program
import perf_text as perf
from harness import llvm_tool, tool
from perf_text import PIE, ImportCase, fdata_records


class RealPerf(ImportCase):
    def record(self, *command, options=()):
        perf.need_perf()
        self.command("perf", "record", "-N", "--no-bpf-event", "-o", "perf.data", "-e", "cpu-clock", "-F", 5000,
                     *options, *command)

    def ask_perf(self, *arguments):
        return self.command("perf", *arguments, "-i", "perf.data").stdout

    def script(self, *options):
        return self.ask_perf("script", "--show-mmap-events", *options)

    def test_perf_data_gives_what_its_text_gives(self):
        binary = example_program.binary(flags=PIE)
        for options in ((), ("-z",), ("--buildid-mmap",), ("--per-thread",), ("-g", "-d", "--sample-cpu"), ("-m", 1),
                        ("--call-graph=dwarf,1024", "-z"), ("-e", "task-clock", "-e", "page-faults/period=1/")):
            with self.subTest(options):
                self.record(binary, "sort", 20, options=("-B", *options))
                text = self.script("--show-task-events", "-G", "-F", "pid,event,ip")
                ours = self.boltprof("import", "--binary", binary, "--event=cpu-clock", "perf.data")
                theirs = self.run_import(binary, text, "--event=cpu-clock")
                self.assertEqual(ours.stdout, theirs.stdout)
                self.assertEqual(*(re.findall(r"samples: .*|dropped .*", done.stderr) for done in (ours, theirs)))

    def test_a_recording_that_was_killed(self):
        perf.need_perf()
        binary = example_program.binary(flags=PIE)
        self.command("perf", "record", "-N", "--no-bpf-event", "-o", "perf.data", "-e", "cpu-clock", "sh", "-c",
                     "sleep 0.1; kill -9 $PPID", status=-9)
        self.assertIn("was killed", self.boltprof("import", "--binary", binary, "perf.data", status=2).stderr)

    def test_a_pipe_and_another_build(self):
        perf.need_perf()
        binary = example_program.binary(flags=PIE)
        for options in ("-z", ""):
            self.shell(f"perf record -N --no-bpf-event {options} -e cpu-clock -F 5000 -o - "
                       f"sh -c '{binary} sort 20 >/dev/null' | tee perf.data | "
                       f"boltprof-import --binary {binary} -o piped")
            text = self.script("--show-task-events", "-F", "pid,event,ip")
            self.assertEqual(self.read("piped"), self.run_import(binary, text).stdout)
        self.shell(f"perf inject -b < perf.data | boltprof-import --binary {binary} -o injected")
        self.assertEqual(self.read("injected"), self.read("piped"))
        self.record(binary, "sort", 20)
        done = self.boltprof("import", "--binary", example_program.binary(2, PIE), "perf.data", status=2)
        self.assertIn("has the build-id", done.stderr)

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
        text = self.script("-G")
        in_binary = len(re.findall(rf"cpu-clock.*\({binary}\)", text))
        self.assertEqual(sum(fdata_records(self.run_import(binary, text).stdout).values()), in_binary)
        self.assertIn("has the build-id", self.refusal(example_program.binary(2, PIE), text))

    def test_call_chains_give_what_hiding_them_gives(self):
        tool("ld.lld")
        for flags in (("-no-pie",), (*PIE, "-fuse-ld=lld")):
            binary = example_program.binary(flags=flags)
            self.record(binary, "sort", 50, options=("-g",))
            self.assertEqual(*(self.run_import(binary, self.script(*options)).stdout for options in ((), ("-G",))))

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
        for options in (None, (), ("--show-task-events",), ("--show-task-events", "-F", "pid,event,ip")):
            recording = (self.dir / "perf.data").read_bytes() if options is None else self.script(*options)
            records = fdata_records(self.run_import("busy", recording).stdout)
            for function in ("in_thread", "in_child", "after_exec"):
                count = sum(count for (key, _), count in records.items() if f" {function} " in key)
                self.assertEqual(count, seen.count(f" {function}+0x"), (options, function))
                self.assertGreater(count, 0)
