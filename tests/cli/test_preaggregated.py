"""Pre-aggregated text as a format: merging it, and naming its addresses with --binary."""

import json
import random
import re
from collections import Counter

import example_program
import perf_text as perf
from harness import SHARED, needs_shared, tool
from perf_text import ImportCase

EVERY_KIND = """\
E cycles
B 10 20 5 1
B X:10 abcd:20 2 0
F 20 30 4
f 20 30 3
r 20 30 2
T 10 20 30 6
T ffffffffffffffff 20 30 1
R 0 20 30 7
S 10 8
"""


def records(text):
    totals = Counter()
    for kind, *fields in map(str.split, text.splitlines()):
        addresses = {"E": 1, "S": 1, "T": 3, "R": 3}.get(kind, 2)
        for position, count in enumerate(fields[addresses:]):
            totals[kind, *fields[:addresses], position] += int(count)
    return +totals


class Merging(ImportCase):
    def merged(self, *texts, options=()):
        return self.boltprof("merge", *options, *(self.write(f"{i}.in", text) for i, text in enumerate(texts))).stdout

    def test_every_kind_keeps_its_spelling(self):
        self.assertEqual(self.merged(EVERY_KIND), EVERY_KIND)
        self.assertEqual(records(self.merged(EVERY_KIND, EVERY_KIND)), records(EVERY_KIND * 2))

    def test_trunk_spellings(self):
        self.assertEqual(self.merged("T -1 20 30 1\nT ffffffffffffffff 20 30 2 0\nT 10 20 -1 3\nT -3 1 2 4 1\n"),
                         "T 10 20 ffffffffffffffff 3\nT fffffffffffffffd 1 2 4 1\nT ffffffffffffffff 20 30 3\n")

    def test_files_as_people_save_them(self):
        for text in ("\ufeff" + EVERY_KIND.replace("\n", "  \r\n"), "# note\n\n" + EVERY_KIND.replace(" ", " \t"),
                     EVERY_KIND.replace("abcd", "ABCD").replace(" 20 ", " 0x020 ").replace(" ffff", " FFFF")):
            self.assertEqual(self.merged(text), EVERY_KIND)

    def test_order_threads_and_weights(self):
        rng = random.Random(6)
        texts = ["".join(f"B {rng.choice(['', 'X:', 'aa:'])}{rng.randrange(9):x} {rng.randrange(9):x} "
                         f"{rng.randrange(1, 99)} {rng.randrange(2)}\n" for _ in range(50)) for _ in range(8)]
        merged = self.merged(*texts, options=["-j1"])
        self.assertEqual(records(merged), records("".join(texts)))
        self.assertEqual(self.merged(*texts[::-1], options=["-j4"]), merged)
        weights = [f"--weighted-input={weight},{i}.in" for weight in (0.3, 0.7, 2) for i in range(8)]
        self.assertEqual(records(self.boltprof("merge", "-j4", *weights).stdout), records(merged * 3))

    def test_sums_saturate(self):
        self.assertEqual(self.merged(*[f"F 1 2 {2**63 - 1}\n"] * 3), f"F 1 2 {2**63 - 1}\n")

    def test_a_branch_may_lack_its_mispredictions(self):
        self.assertEqual(self.merged("B 1 2 3\nB 4 5 6\n", "B 1 2 3 1\n"), "B 1 2 6 1\nB 4 5 6 0\n")

    def test_faults(self):
        for line, reason in (("B 1 2 3 x", "a count of mispredictions"), ("F 1 2 3 4", "found '4'"),
                             ("F 1 2 -3", "negative"), (f"F 1 2 {2**63}", r"above 2\^63-1"), ("F 1 zz 3", "found 'zz'"),
                             ("F :1 2 3", "expected an address"), ("T -4 1 2 3", "found '-4'"),
                             ("E", "name of an event"), ("1 main 0 1 f 0 0 1", "expected a pre-aggregated record"),
                             ("F 1 2\0 3", "NUL")):
            with self.subTest(line):
                self.write("bad", f"B 7 8 9 0\n{line}\n")
                self.assertRegex(self.boltprof("merge", "bad", status=2).stderr, f"bad:2: .*{reason}")
                self.assertEqual(self.merged("F 1 2 3\n", options=["--skip-bad", "bad"]), "F 1 2 3\n")

    def test_what_does_not_add_up(self):
        self.write("cycles", "E cycles\nS 10 1\n")
        for other in ("E instructions\nS 10 1\n", "B 1 2 3 0\n", "no_lbr cycles\n1 main 0 1\n"):
            self.assertRegex(self.boltprof("merge", "cycles", self.write("other", other), status=2).stderr, "other")

    def test_release_22_reads_a_merge_of_every_kind(self):
        binary = example_program.binary()
        at = perf.symbols(binary)
        text = re.sub(r"(?<=[ :])([123]0)(?= )", lambda match: f"{at['price'] + int(match[1], 16):x}", EVERY_KIND)
        expected = self.converted(binary, self.write("twice", text * 2))
        self.assertTrue(expected)
        self.assertEqual(self.converted(binary, self.write("merged", self.merged(text, text))), expected)

    @needs_shared
    def test_public_profile_doubles(self):
        text = self.command(tool("zstd"), "-dc", SHARED / "public/bolt-tests/openssl.preagg.zst").stdout
        self.assertEqual(records(self.merged(text, text)), records(text * 2))


class WithBinary(ImportCase):
    def setUp(self):
        super().setUp()
        self.binary = example_program.binary()
        self.at = perf.symbols(self.binary)

    def weights(self, *arguments):
        report = json.loads(self.boltprof("show", "--format=json", *arguments).stdout)
        return {function["name"]: function["weight"] for function in report["functions"] if function["weight"]}

    def edges(self, *arguments):
        functions = self.boltprof("show", "--dump", *arguments).stdout.split("\nfunction ")
        return {(lines[0], line) for lines in map(str.splitlines, functions) for line in lines if "+0x" in line}

    def test_every_kind_and_prefix(self):
        price, callee = self.at["price"], self.at["partition"]
        self.write("branches", f"B {price:x} {callee:x} 1 0\nT {price:x} {callee:x} {callee + 2:x} 2\n"
                               f"B {perf.build_id(self.binary)}:{price:x} X:{callee:x} 4 0\n"
                               f"B abcd:{price:x} {callee:x} 8 0\n"
                               f"R {price:x} {callee:x} -1 16\nT -1 {price:x} {price:x} 32\nS {price:x} 64\n")
        self.assertEqual(self.weights("--binary", self.binary, "branches"), {"price": 7})
        self.write("samples", f"E cycles\nS {price:x} 1\nS {price + 1:x} 2\nS {callee:x} 4\nS 0 1\n")
        self.assertEqual(self.weights("--binary", self.binary, "samples"), {"price": 3, "partition/1": 4})

    def test_needs_the_right_binary(self):
        self.write("far", "B 10 20 1 0\n")
        self.assertIn("--binary", self.boltprof("show", "far", status=2).stderr)
        done = self.boltprof("show", "--binary", self.binary, "far", status=2)
        self.assertIn("no address lies in a function", done.stderr)

    def test_real_stacks_give_records_of_perf2bolt(self):
        stacks = perf.stacks_of(perf.taken_branches(self.binary, "sort"))
        self.run_import(self.binary, perf.mapping(self.binary) + stacks, "-o", "split")
        self.run_import(self.binary, perf.mapping(self.binary) + stacks, "-o", "whole", "--for-bolt=22")
        self.boltprof("diff", "--binary", self.binary, "split", "whole", status=0)
        self.converted(self.binary, "split")
        ours = self.edges("--binary", self.binary, "split")
        self.assertLessEqual(ours, self.edges("bolt.fdata"))
        self.assertGreater(len(ours), 0.8 * len(self.edges("bolt.fdata")))
