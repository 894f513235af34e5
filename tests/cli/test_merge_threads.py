"""Files that are large enough for threads to share give what one thread gives, faults included."""

import random

from harness import Case
from profiles import block, call, counts_of, document, function, succ

PADDING = "x" * 900  # Makes a file large without making it slow.


def branches(count=2600):
    return [f"1 f{i // 9}{PADDING} {i % 9:x} 1 f{i % 200}{PADDING} 0 0 {i}\n" for i in range(count)]


def functions(count=5000):
    return [function(f"f{i}{PADDING}", i + 1, i, block(0, call(count - i, 3), succ(1, i))) for i in range(count)]


class Threads(Case):
    def assertAlike(self, cases, status=0):
        for name, text in cases.items():
            with self.subTest(name):
                self.assertGreater(len(text), 4 << 20)
                one, many = (self.boltprof("merge", jobs, self.write("in", text), status=status)
                             for jobs in ("-j1", "-j3"))
                self.assertEqual(many.stderr, one.stderr)
                self.assertTrue(many.stdout == one.stdout)

    def test_fdata(self):
        lines = branches()
        text, samples = "".join(lines), "".join(f"1 f{i}{PADDING} 4 {i}\n" for i in range(5000))
        self.assertAlike({"plain": text, "repeated": text * 2, "Windows": "\ufeff" + text.replace("\n", "\r\n"),
                          "samples": "# host\nno_lbr cycles:\n" + samples + "no_lbr cycles:u:\n1 g 0 1\n"})
        self.assertAlike({"a bad line": text + "1 f\n" + lines[0], "cut off": text[:-1],
                          "a late header": "".join(lines[:1300]) + "boltedcollection\n" + "".join(lines[1300:]),
                          "another event": "no_lbr a\n" + samples + "no_lbr b\n"}, status=2)

    def test_shuffled_lines(self):
        lines, rng = [line.replace(PADDING, "") for line in branches()], random.Random(1)
        hosts = [self.write(f"h{i}", "".join(rng.sample(lines, len(lines)))) for i in range(7)]
        done = self.boltprof("merge", "-j1", *hosts, *hosts)
        self.assertEqual(counts_of(done.stdout), {key: 14 * n for key, n in counts_of("".join(lines)).items()})

    def test_yaml(self):
        parts = functions()
        text, half = document(*parts), len(parts) // 3
        self.assertAlike({
            "plain": text,
            "two documents": document(*parts[:half]) + document(*parts[half:]),
            "an unknown key": document(*parts, function("g", 9999, 1, novel="7")),
            "a list after the functions": document(*parts[:half], tail="novel:\n" + "".join(parts[half:])),
            "a repeated name": document(*parts, parts[0].replace("fid:             1\n", "fid:             9999\n")),
        })
        self.assertAlike({
            "cut off": text[:-4],
            "an early end": document(*parts[:half]) + "".join(parts[half:]) + "...\n",
            "an ambiguous fid": document(*parts, function("g", 1, 1)),
            "two builds": document(*parts, function(f"f1{PADDING}", 9999, 1, hash="0x77")),
        }, status=2)

    def test_a_directory_of_many_files(self):
        for host in range(300):
            self.write(f"d/{host}", "1 f 1 1 f 2 0 1\n")
        self.shell("ln -s 7 d/latest; mkfifo d/pipe; boltprof-merge -o d/out d/")
        self.assertEqual(self.read("d/out"), "1 f 1 1 f 2 0 300\n")
        self.assertIn("d/out: the output lies", self.boltprof("merge", "-o", "d/out", "d/", status=2).stderr)
        self.assertEqual(self.shell("boltprof-merge -o d/out d/out d; cat d/out").stdout, "1 f 1 1 f 2 0 600\n")
