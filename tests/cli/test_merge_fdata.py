"""What boltprof-merge makes of fdata."""

import itertools
import random

from harness import EXAMPLES
from merge_case import MergeCase

CLEAN = "1 pick 1b 1 pack 0 1 20\n1 pick 2c 1 pick 40 0 3\n"
TWICE = "1 pick 1b 1 pack 0 2 40\n1 pick 2c 1 pick 40 0 6\n"


def build(shift, functions=12, count=50):
    """Hot functions whose branches lie at offsets that depend on `shift`."""
    return "".join(f"1 f{f} {8 * i + shift:x} 1 f{f} {8 * i + 4:x} 0 {count}\n"
                   for f in range(functions) for i in range(10))


class Sums(MergeCase):
    def test_what_adds_up(self):
        top = 2 ** 63 - 1
        cases = {
            "counts and mispredictions": ([CLEAN, CLEAN], TWICE),
            "records of one input only": (["1 b 1 1 b 2 0 1\n", "0 [unknown] 0 1 a 0 0 2\n"],
                                          "0 [unknown] 0 1 a 0 0 2\n1 b 1 1 b 2 0 1\n"),
            "local kinds": (["2 a/1 1 2 a/1 2 0 1\n5 a/1 1 5 t 0 1\n", "1 a/1 1 1 a/1 2 0 2\n4 a/1 1 4 t 0 2\n"],
                            "1 a/1 1 1 a/1 2 0 3\n4 a/1 1 4 t 0 3\n"),
            "escapes": (["1 x\\ y 1 1 z\\\\ 0 0 1\n"] * 2, "1 x\\ y 1 1 z\\\\ 0 0 2\n"),
            "memory records last": (["4 a 1 3 [unknown] 7ffc00001000 2\n1 z 1 1 z 2 0 1\n"],
                                    "1 z 1 1 z 2 0 1\n4 a 1 3 [unknown] 7ffc00001000 2\n"),
            "a count of zero": (["1 a 1 1 a 2 0 0\n"], "1 a 1 1 a 2 0 0\n"),
            "the largest count": ([f"1 a 1 1 a 2 0 {top - 1}\n", "1 a 1 1 a 2 0 1\n"], f"1 a 1 1 a 2 0 {top}\n"),
            "a lone backslash": (["1 a\\b 1 1 a\\b 2 0 1\n", "1 a\\\\b 1 1 a\\\\b 2 0 1\n"],
                                 "1 a\\\\b 1 1 a\\\\b 2 0 2\n"),
            "both header orders": (["boltedcollection\nno_lbr\n1 a 1 2\n", "no_lbr\nboltedcollection\n1 a 1 3\n"],
                                   "no_lbr\nboltedcollection\n1 a 1 5\n"),
            "a dropped event": (["no_lbr cycles:u: \n1 a 1 2\n", "no_lbr\n1 a 1 3\n"], "no_lbr cycles:u:\n1 a 1 5\n"),
            "spellings of an event": (["no_lbr cycles:P:\n1 a 1 2\n", "no_lbr cpu_core/cycles/u:\n1 a 1 3\n"],
                                      "no_lbr cpu_core/cycles/u: cycles:P:\n1 a 1 5\n"),
            "no space before the event": (["no_lbrcycles:\n1 a 1 2\n"], "no_lbr cycles:\n1 a 1 2\n"),
            "concatenated files": (["no_lbr e\n1 a 1 2\n" * 2], "no_lbr e\n1 a 1 4\n"),
            "a record many times": ([CLEAN * 30000], "1 pick 1b 1 pack 0 30000 600000\n1 pick 2c 1 pick 40 0 90000\n"),
        }
        for name, (texts, expected) in cases.items():
            with self.subTest(name):
                self.assertMerges(texts, expected)

    def test_spelling_makes_no_difference(self):
        spellings = {
            "CRLF and a byte order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
            "CR": CLEAN.replace("\n", "\r"),
            "blank lines and comments": "# host 7\n\n" + CLEAN.replace("\n", " # hot\n \n") + "# end",
            "spacing": "  " + CLEAN.replace(" ", " \t "),
            "hex and zeros": "1 pick 1B 1 pack 00 01 020\n1 pick 0000000000000000002C 1 pick 40 0 3\n",
        }
        for name, text in spellings.items():
            with self.subTest(name):
                self.assertMerges([CLEAN, text], TWICE, options=["-j1"])

    def test_a_line_end_split_between_two_reads(self):
        for length in range(65536 - 2, 65536 + 1):
            self.assertMerges([("#" * length + "\n" + CLEAN).replace("\n", "\r\n")], CLEAN)

    def test_sums_saturate_with_a_warning(self):
        done = self.merge(*[f"1 a 1 1 a 2 0 {2 ** 63 - 1}\n"] * 3)
        self.assertEqual(done.stdout, f"1 a 1 1 a 2 0 {2 ** 63 - 1}\n")
        self.assertIn("warning: some counts stopped at 2^63-1", done.stderr)

    def test_empty_files_are_named(self):
        done = self.merge("", "\ufeff", "no_lbr\n", "# nothing\n", CLEAN)
        self.assertEqual(done.stdout, CLEAN)
        self.assertEqual(done.stderr, "".join(f"boltprof-merge: {name}: warning: the file has no records\n"
                                              for name in "abcd"))

    def test_events_are_told_apart_by_what_they_count(self):
        events = [["cycles:u:", "cycles/period=9/u:", "cpu/freq=5,cpu-cycles/:"], ["instructions/period=9/u:"],
                  ["cpu/event=0x3c,umask=1,period=7/u:", "cpu/period=8,umask=1,event=0x3c/:"], ["cpu/event=0x3c/:"]]
        spellings = [(group, f"no_lbr {name}\n1 a 1 2\n") for group, names in enumerate(events) for name in names]
        for (left, a), (right, b) in itertools.combinations(spellings, 2):
            self.merge(a, b, status=0 if left == right else 2)

    def test_an_earlier_file_never_changes_how_a_line_is_read(self):
        # The largest file is read first. Here it is damaged, and has records of another kind.
        branches = "".join(f"1 pick {i:x} 1 g 0 0 1\n" for i in range(100)) + "#" * 4000 + "\nbad\n"
        samples = "no_lbr\n" + "".join(f"1 pick {i:x} 1\n" for i in range(100))
        self.assertEqual(self.merge(branches, *[samples] * 4, options=["-j1", "--skip-bad"]).stdout,
                         self.merge(*[samples] * 4).stdout)
        lines = "".join(f"1 pick {i:x} 1 g 0 0 1\n" for i in range(100))
        self.assertRefused([lines + "4 pick 1 4 t 0 5\n" + "#" * 99 + "\n", lines + "4 pick 1 4 t 0 0 5\n"],
                           "b:101: expected the end", options=["-j1"])

    def test_nothing_but_empty_files(self):
        done = self.merge("", "boltedcollection\n")
        self.assertEqual(done.stdout, "")
        self.assertIn("warning: no input has any record", done.stderr)


class Refusals(MergeCase):
    def test_bad_lines(self):
        cases = {
            "1 pick 1b 1 pack 0 1 2": "no newline",
            "1 pick 1b 1 pack 0 1\n": "expected a count, found the end of the line",
            "1 pick 1b 1 pack 0 1 2 3\n": "expected the end of the record, found '3'",
            "1 pick 1b 1 pack 0 1 -2\n": "expected a count, found '-2'",
            f"1 pick 1b 1 pack 0 1 {2 ** 63}\n": "below 2\\^63",
            "1 pi1 pick 1b 1 pack 0 1 2\n": "expected a hex offset without 0x, found 'pick'",
            "1 pick 0x1b 1 pack 0 1 2\n": "found '0x1b'",
            "1 pi\0k 1b 1 pack 0 1 2\n": "NUL",
            "1 pick\\\n": "ends inside a name",
            "7 pick 1b 1 pack 0 1 2\n": "kind",
            "1 pick 1b 4 table 0 2\n": "of code .* of memory",
            "no_lbr\n": "comes after records",
            "hello\n": "expected a record",
        }
        for line, reason in cases.items():
            with self.subTest(line):
                self.assertRefused([CLEAN * 3, CLEAN + line], f"b:3: .*{reason}", options=["-j1"])

    def test_files_given_by_mistake(self):
        cases = {"PERFILE2\0\0": "perf.data", "\x7fELF\2\1": "executable", "symbols\nmain\n": "list of symbols",
                 CLEAN.encode("utf-16"): "UTF-16"}
        for text, reason in cases.items():
            with self.subTest(reason):
                self.assertRefused([text], f"a:1: .*{reason}")

    def test_conflicts_name_both_files_and_are_never_skipped(self):
        cases = {
            "plain samples": ["no_lbr\n1 a 1 2\n", CLEAN],
            "boltedcollection": ["boltedcollection\n" + CLEAN, CLEAN],
            "different events": ["no_lbr cycles:u:\n1 a 1 2\n", "no_lbr instructions:u:\n1 a 1 2\n"],
            "events do not": ["no_lbr cpu/event=1,umask=1/:\n1 a 1 2\n", "no_lbr cpu/event=1,umask=2/:\n1 a 1 2\n"],
            "YAML": [CLEAN, (EXAMPLES / "v1.sort.yaml").read_text()],
            "different builds": [build(0), build(1)],
        }
        for reason, texts in cases.items():
            with self.subTest(reason):
                self.assertRefused(texts, rf"(?=.*\ba (has|is|and|of|appear))(?=.*\bb )(?=.*{reason})", ["--skip-bad"])

    def test_a_skipped_file_leaves_no_trace(self):
        bad = "no_lbr other\n" + "1 pick 1b 5\n1 stranger 0 1\n" * 9 + "1 cut"
        done = self.merge(bad, CLEAN, CLEAN, options=["--skip-bad", "-j1", "missing"])
        self.assertEqual(done.stdout, TWICE)
        self.assertRegex(done.stderr, r"skipped a:20: .*\n.*skipped missing: No such file.*\n.*left out 2 of 4")
        self.assertRefused([bad, ""], "no input with any content is left", ["--skip-bad"])


class Builds(MergeCase):
    def test_the_way_on(self):
        self.assertEqual(len(self.merge(build(0), build(1), options=["--allow-mixed-builds"]).stdout.split("\n")), 241)

    def test_one_stranger_among_many_in_any_place(self):
        for place in (0, 3, 6):
            texts = [build(0)] * 6
            texts.insert(place, build(1))
            self.assertRefused(texts, "different builds: 12 of 12")

    def test_a_damaged_or_poor_file_hides_nothing(self):
        self.merge(build(1, functions=30) + "1 cut", build(0), build(0), options=["--skip-bad"])
        self.write("a", build(0)), self.write("b", build(1)), self.write("c", CLEAN)
        self.assertIn("different builds", self.shell("boltprof-merge <(cat c) a b", status=2).stderr)
        for poor in (CLEAN * 999, build(0, functions=30).replace(" f", " other")):
            self.assertRefused([poor, build(0), build(1)], "b and c appear to be from different builds")

    def test_sparse_samples_that_were_scaled_up_merge(self):
        def sample(seed):
            rng = random.Random(seed)
            return "".join(f"1 f{f} {offset:x} 1 f{f} 1 0 1000\n"
                           for f in range(20) for offset in rng.sample(range(40), 12))

        self.merge(sample(1), sample(2))

    def test_one_build_under_two_workloads_and_sparse_samples(self):
        texts = [(EXAMPLES / f"v1.{workload}.fdata").read_text() for workload in ("sort", "search")]
        self.merge(*texts, *("".join(random.Random(1).sample(text.splitlines(True), 70)) for text in texts))
