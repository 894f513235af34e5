"""When the machine fails a program, it says so and leaves nothing half done."""

import os
import signal
import subprocess
import time
import unittest

from every_program import PROGRAMS, EveryProgram
from example_program import binary
from harness import BIN, EXAMPLES, SANITIZED
from perf_text import mapping, sample, symbols


def large_fdata(records=400_000):
    return "".join(f"1 function{i // 50} {i % 50:x} 1 function{i // 50} 99 0 {i * 7919 % 10007}\n"
                   for i in range(records))


class Faults(EveryProgram):
    def writers(self):
        """Each program, with a command that has a result to write."""
        text = mapping(binary()) + sample(symbols(binary())["main"])
        for program in PROGRAMS:
            path = self.write("perf.txt", text) if program == "import" else EXAMPLES / "v2.sort.fdata"
            yield program, self.line(program, path)

    def assertOnly(self, *names):
        self.assertEqual(sorted(os.listdir(self.dir)), sorted(names))

    def wait_for_descriptor(self, process, wanted):
        """Stops the process at a moment when it has a file open whose name satisfies `wanted`."""
        folder = f"/proc/{process.pid}/fd"
        while True:
            process.send_signal(signal.SIGSTOP)
            self.assertEqual(os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code,
                             os.CLD_STOPPED, "the program ended too soon")
            if any(wanted(os.readlink(f"{folder}/{fd}")) for fd in os.listdir(folder)):
                return
            process.send_signal(signal.SIGCONT)
            time.sleep(0.001)

    def start(self, *arguments):
        process = subprocess.Popen([BIN / "boltprof-merge", *arguments], cwd=self.dir, text=True,
                                   stderr=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_a_full_device(self):
        for program, line in self.writers():
            with self.subTest(program):
                self.assertIn("No space left", self.shell(f"{line} >/dev/full", status=2).stderr)

    def test_a_disk_that_fills_leaves_the_old_file(self):
        self.write("out", "old\n")
        for program, line in self.writers():
            with self.subTest(program):
                # Given a TMPDIR, TSan itself would write a file before main() runs.
                done = self.shell(f"ulimit -f 0; {line} -o out", status=2, env={"TMPDIR": "/dev/null"})
                self.assertIn("out: cannot write", done.stderr)
                self.assertEqual(self.read("out"), "old\n")
        self.assertOnly("out", "perf.txt")

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        for program, line in self.writers():
            with self.subTest(program):
                done = self.shell(f"trap '' PIPE; {line} >&{writer} || exit $?", status=128 + signal.SIGPIPE,
                                  pass_fds=[writer])
                self.assertNotIn("pipe", done.stderr)
        os.close(writer)

    def test_a_kill_in_the_middle_of_the_write(self):
        self.write("in", large_fdata())
        self.write("out.gz", "old\n")
        for ending in (signal.SIGKILL, signal.SIGTERM):
            process = self.start("-o", "out.gz", "in")
            self.wait_for_descriptor(process, lambda name: name.startswith(str(self.dir)) and not name.endswith("/in"))
            process.send_signal(ending)
            process.send_signal(signal.SIGCONT)
            self.assertEqual(process.wait(), -ending)
            self.assertEqual(self.read("out.gz"), "old\n")
            self.assertOnly("in", "out.gz")

    def test_a_file_that_shrinks_while_it_is_read(self):
        self.write("in", large_fdata() * 10)
        process = self.start("-o", "out", "in")
        # The size is taken right after the file is opened; wait until reading has begun.
        self.wait_for_descriptor(process, lambda name: name.endswith("/in") and self.bytes_read(process) > 2 ** 23)
        os.truncate(self.dir / "in", 0)
        process.send_signal(signal.SIGCONT)
        self.assertRegex(process.stderr.read(), r"in:\d+: the file shrank")
        self.assertEqual(process.wait(), 2)
        self.assertOnly("in")

    @staticmethod
    def bytes_read(process):
        with open(f"/proc/{process.pid}/io") as counters:
            return int(counters.readline().split()[1])

    def test_files_that_cannot_be_read(self):
        self.shell("ln -s circle circle; touch secret; chmod 0 secret")
        # Root reads any file, unless it gives up that right.
        modest = "setpriv --bounding-set=-dac_override,-dac_read_search " * (os.geteuid() == 0)
        for program in PROGRAMS:
            for path, reason in {"gone": "No such file", "circle": "Too many levels", "secret": "Permission"}.items():
                with self.subTest(program=program, path=path):
                    self.assertFails(program, modest + self.line(program, path), f"{path}: .*{reason}")

    def test_a_directory_loop(self):
        self.write("hosts/day/a", "1 f 1 1 f 2 0 1\n")
        (self.dir / "hosts/day/back").symlink_to("..")
        for program in ("merge", "check"):
            self.assertFails(program, self.line(program, "hosts"), "hosts/day/back: this link makes a loop")

    @unittest.skipIf(SANITIZED, "sanitizers need more address space than the cap")
    def test_memory_running_out(self):
        self.write("in", large_fdata(1_000_000))
        for program in PROGRAMS[:-1]:
            with self.subTest(program):
                self.assertFails(program, f"ulimit -v 40000; {self.line(program, 'in')} -o out", "out of memory")
                self.assertOnly("in")
