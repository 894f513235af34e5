"""boltprof-merge's command line, inputs and outputs."""

import gzip
import os
import pty
import subprocess
import unittest

from harness import BIN, SANITIZED, tool
from merge_case import MergeCase
from profiles import block, document, function, succ


def record(count):
    return f"1 pick 1b 1 pack 0 0 {count}\n"


class Command(MergeCase):
    def setUp(self):
        super().setUp()
        self.write("a", record(1))
        self.write("b", record(10))

    def test_ways_to_name_inputs(self):
        self.write("hosts/.hidden", record(1))
        self.write("hosts/deep/er/run.4711", record(10))
        self.write("two words", record(10))
        self.write("x,y", record(11))
        self.write("-q", record(10))
        self.write("words", "a\r\n @inner")
        self.write("inner", "-j 1 'two words'\n")
        self.write("list", "\ufeff# hosts\r\n\r\n  a\r\n1, b")
        scripts = ["a b", "a,b", "a,,b,", "x,y", "hosts", "@words", "-f list", "-f - <list", "a - <b", "<(cat a) b",
                   "a -- -q", "-q a b", "--q=true --print=exec -j2 --print-options a b", "-j=3 a b"]
        for script in scripts:
            with self.subTest(script):
                done = self.shell(f"boltprof-merge {script}")
                self.assertEqual((done.stdout, done.stderr), (record(11), ""))
        self.assertEqual(self.boltprof("merge", "a", "a").stdout, record(2))

    def test_ways_to_name_the_output(self):
        for script in ["-o out a b", "a b -o=out", "--o out a b", "-o other -o out a b", "-o - a b >out",
                       "a >out; boltprof-merge -o out out b", "-o /dev/stdout a b >out", "-o >(cat >out) a b; wait $!"]:
            with self.subTest(script):
                self.shell(f"rm -f out; boltprof-merge {script}")
                self.assertEqual(self.read("out"), record(11))
        self.assertEqual(sorted(os.listdir(self.dir)), ["a", "b", "out"])

    def test_a_second_output_replaces_the_first_with_a_warning(self):
        self.assertIn("given 'x' and 'y'; the last is used", self.boltprof("merge", "-o", "x", "-o", "y", "a").stderr)
        self.assertEqual(self.boltprof("merge", "-j2", "-j2", "a").stderr, "")

    def test_a_link_in_a_directory_counts_once(self):
        self.shell("mkdir -p days/1 links twins; cp a days/1; ln -s 1 days/latest; ln -s 1/a days/file;"
                   "ln -s ../b links/x; ln -s ../b links/y; ln b twins/p; ln b twins/q; mkdir to; ln -s ../twins to")
        for inputs, count in {"days": 1, "days days": 2, "days days/file": 2, "links": 10, "links b": 10,
                              "links links": 20, "twins": 20, "to": 20, "to twins": 20}.items():
            with self.subTest(inputs):
                self.assertEqual(self.boltprof("merge", *inputs.split()).stdout, record(count))

    def test_an_output_in_an_input_directory_counts_only_if_it_is_named(self):
        self.shell("mkdir d; cp a d; ln -s d/out link; boltprof-merge -o d/out d")
        for output in ("d/out", "./d/../d/out", "link"):
            self.assertIn("d/out: the output lies in an input directory",
                          self.boltprof("merge", "--skip-bad", "-o", output, "d", status=2).stderr)
        self.boltprof("merge", "-o", "d/out", "--weighted-input=5,link", "d")
        self.assertEqual(self.read("d/out"), record(6))

    def test_an_update_by_another_merge_is_not_lost(self):
        os.mkfifo(self.dir / "slow")
        # Opening the pipe waits until the first merge has looked at its output.
        done = self.shell("boltprof-merge -o a a slow & exec 3>slow; boltprof-merge -o a a b; cat b >&3; exec 3>&-;"
                          "wait $!", status=2)
        self.assertIn("a: another process changed this file", done.stderr)
        self.assertEqual((self.read("a"), sorted(os.listdir(self.dir))), (record(11), ["a", "b", "slow"]))

    def test_the_output_is_synced_before_it_is_renamed(self):
        self.command(tool("strace"), "-o", "calls", "-e", "trace=/fsync|rename", BIN / "boltprof-merge", "-o", "a", "a",
                     env={"ASAN_OPTIONS": "detect_leaks=0"})
        self.assertRegex(self.read("calls"), r"^fsync.*\nrename")

    @unittest.skipUnless(os.geteuid() == 0, "only root can act as other users")
    def test_the_group_survives_or_grants_nothing(self):
        self.shell(f"chmod 777 .; cp {BIN}/boltprof-merge .")
        for owner, groups, expected in (("71:80", "80", "80 660"), ("72:80", "81", "72 600")):
            done = self.shell(f"cp b out; chown {owner} out; chmod 660 out; setpriv --reuid 72 --regid 72 "
                              f"--groups {groups} ./boltprof-merge -o out a; stat -c '%g %a' out")
            self.assertEqual(done.stdout.strip(), expected)

    def test_pipes_that_do_not_block(self):
        text = "".join(f"1 f{i:05} 1 1 g 0 0 1\n" for i in range(20000))
        unblock = "import os, sys; os.set_blocking(0, False); os.set_blocking(1, False); os.execvp('boltprof-merge', "
        done = self.shell(f"(sleep .1; cat) | python3 -c \"{unblock}['m', '-'])\" | (sleep .4; cat)", stdin=text)
        self.assertEqual(done.stdout, text)

    @unittest.skipIf(SANITIZED, "sanitizers need descriptors of their own")
    def test_running_out_of_descriptors_is_no_damage(self):
        os.mkfifo(self.dir / "slow")
        # One thread holds the last descriptor while it waits for the pipe. So the other fails, or has ended before.
        self.shell("mkdir d; for i in $(seq 200); do cp a d/$i; done")
        done = self.shell("(ulimit -n 4; exec boltprof-merge -j2 --skip-bad slow d/*) & (sleep .2; cat b) 1<>slow;"
                          "wait $!", status=None)
        self.assertNotIn("skipped", done.stderr)
        self.assertIn((done.returncode, done.stdout), [(2, ""), (0, record(210))])

    def test_a_link_and_a_mode_survive(self):
        self.shell("mkdir real; echo old >real/file; chmod 640 real/file; ln -s real/file link; ln -s real/new dangling"
                   "; boltprof-merge -o link a; boltprof-merge -o dangling b; test -L link -a -L dangling")
        self.assertEqual((self.read("real/file"), self.read("real/new")), (record(1), record(10)))
        self.assertEqual((self.dir / "real/file").stat().st_mode & 0o777, 0o640)

    def test_wrong_command_lines(self):
        self.write("loop", "@loop")
        (self.dir / "empty").mkdir()
        cases = {"": "no input files", "empty": "no input files", "-oout a": "unknown option '-oout'",
                 "a -o": "-o needs a value", "-j x a": "-j: expected a whole number", "@gone": "@gone: No such file",
                 "--print=all a": "expected none|exec|branches", "- - </dev/null": "named twice", "@loop": "nest",
                 "-o no/folder a": "no/folder: No such file", "-o empty a": "empty: Is a directory",
                 "--keep 50 --keep=60 a": "--keep takes one value, but is given '50' and '60'"}
        for script, message in cases.items():
            with self.subTest(script):
                self.assertIn(message, self.shell(f"boltprof-merge {script}", status=2).stderr)

    def test_quiet_and_print_apply_to_yaml(self):
        self.write("y", document(function("b", 1, 5, block(0, succ(1, 2))), function("c", 2, 5), function("a", 3, 9)))
        done = self.boltprof("merge", "-q", "--print", "exec", "-o", "out", "y")
        self.assertEqual(done.stderr, "Functions sorted by execution count:\na : 9\nc : 5\nb : 5\n")
        self.assertFalse((self.dir / "out").exists())
        self.assertIn("total branch count:\nb : 2\nc : 0\n", self.boltprof("merge", "-print=branches", "y").stderr)

    def test_compression_both_ways_and_every_member(self):
        tool("zstd")
        done = self.shell("boltprof-merge -o a.gz a; boltprof-merge -o b.zst b; gzip -dc a.gz; zstd -dc b.zst;"
                          "cat a.gz a.gz >c; cat b.zst b.zst | boltprof-merge c -")
        self.assertEqual(done.stdout, record(1) + record(10) + record(22))

    def test_damaged_compressed_files(self):
        text = "".join(f"1 f{i} 1 1 g 0 0 {i * i}\n" for i in range(20000)).encode()
        packed = {"gzip": gzip.compress(text),
                  "zstd": subprocess.run([tool("zstd")], input=text, capture_output=True).stdout}
        for name, data in packed.items():
            for damage, bad in {"is cut off": data[:len(data) // 2], "is cut off$": data[:-2],
                                "is damaged": data[:-1] + bytes([data[-1] ^ 1]), "is damaged:": data + b"junk"}.items():
                with self.subTest(name=name, damage=damage):
                    self.assertRefused([bad], rf"a:\d+: the {name} data {damage}")

    def test_more_files_than_descriptors(self):
        for host in range(300):
            self.write(f"hosts/{host}", record(1))
        self.assertEqual(self.shell("ulimit -n 32; boltprof-merge -j4 hosts").stdout, record(300))

    def test_progress_on_a_terminal(self):
        ours, theirs = pty.openpty()
        subprocess.run([BIN / "boltprof-merge", "-o", "out", "a", "b"], cwd=self.dir, stderr=theirs, check=True,
                       env={**os.environ, "TERM": "xterm"})
        os.close(theirs)
        self.assertRegex(os.read(ours, 4096).decode(), r"^\rmerging: 1 of 2 files")
        os.close(ours)
