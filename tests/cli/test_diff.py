"""boltprof-diff's figures, verdicts and exit statuses."""

import collections
import random
import re
import unittest

import yaml

from diff_support import DiffCase, block, chain, function, load_yaml, weighing, yaml_profile
from harness import EXAMPLES, SHARED, llvm_tool, needs_shared, tool


def yaml_edges(path):
    functions = load_yaml(path.read_text())["functions"]
    names = {f["fid"]: f["name"] for f in functions}
    edges = collections.Counter()
    for f in functions:
        for b in f.get("blocks", []):
            for successor in b.get("succ", []):
                edges[f["name"], b["bid"], successor["bid"]] += successor["cnt"]
            for call in b.get("calls", []):
                edges[f["name"], b["bid"], call["off"], names.get(call["fid"]), call.get("disc")] += call["cnt"]
    return edges


def fdata_edges(path):
    edges = collections.Counter()
    for fields in map(str.split, path.read_text().splitlines()):
        if fields[0] == "1":
            edges[tuple(fields[1:6])] += int(fields[7])
    return edges


def by_function(edges):
    weights = collections.Counter()
    for key, count in edges.items():
        weights[key[0]] += count
    return weights


def overlap(old, new):
    old_total, new_total = sum(old.values()), sum(new.values())
    return sum(min(count / old_total, new[key] / new_total) for key, count in old.items())


def scaled(text, factor):
    pattern = r"(\b(?:cnt|mis|exec|extern): +)(\d+)" if text.startswith("---") else r"( )(\d+)(?=(?: \d+)?$)"
    return re.sub(pattern, lambda found: f"{found[1]}{int(found[2]) * factor}", text, flags=re.M)


class Sameness(DiffCase):
    def assert_same(self, old, new):
        self.assertEqual(self.report(old, new, status=0)["overlap"], {"functions": 1, "edges": 1})
        lines = self.diff(old, new, "-u", status=0).stdout.splitlines()
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[1], "no change.*functions 100%, edges 100%")

    def test_itself_and_tripled(self):
        for name in ("v1.sort.yaml", "v1.sort.fdata"):
            for factor in (1, 3):
                with self.subTest(name=name, factor=factor):
                    self.assert_same(EXAMPLES / name, scaled((EXAMPLES / name).read_text(), factor))

    def test_reordered_fdata(self):
        lines = (EXAMPLES / "v1.sort.fdata").read_text().splitlines(keepends=True)
        random.Random(1).shuffle(lines)
        self.assert_same(EXAMPLES / "v1.sort.fdata", "".join(lines))

    def test_reordered_and_renumbered_yaml(self):
        text = re.sub(r"(fid: +)([1-9]\d*)", lambda found: f"{found[1]}{9000 - int(found[2])}",
                      (EXAMPLES / "v1.sort.yaml").read_text())
        document = load_yaml(text)
        document["functions"].reverse()
        self.assert_same(EXAMPLES / "v1.sort.yaml", yaml.safe_dump(document, explicit_start=True, explicit_end=True))

    def test_every_yaml_count_and_hash_matters(self):
        text = yaml_profile([function("f", [
            block(0, "a", [(1, 10**15), (2, 7)], [(1, "g", 5)], exec=4), block(1, "b"), block(2, "c")]),
            weighing("g", 9)]).replace("cnt: 7", "cnt: 7\n      mis: 2").replace("exec: 1\n", "exec: 3\n  extern: 1\n")
        numbers = list(re.finditer(r"(?:cnt|mis|exec|extern|hash|insns|nblocks|'off'): (\d+)", text))
        self.assertGreater(len(numbers), 20)
        for found in numbers:
            with self.subTest(found[0]):
                self.diff(text, text[:found.start(1)] + str(int(found[1]) + 1) + text[found.end(1):], status=1)

    def test_every_fdata_record_matters(self):
        lines = ["1 f 1 1 f 5 2 100\n", "1 f 7 1 g 0 0 30\n", "0 [unknown] 0 1 f 9 0 4\n", "4 f 2 4 table 8 6\n"]
        for i, line in enumerate(lines):
            for edited in ("", line.replace("\n", "1\n")):
                with self.subTest(line=line, edited=edited):
                    self.diff("".join(lines), "".join(lines[:i] + [edited] + lines[i + 1:]), status=1)

    def test_a_difference_outside_functions_is_told(self):
        old, new = (f"1 f 1 1 f 5 0 9\n4 f 2 4 table 8 {count}\n" for count in (6, 7))
        self.assertIn("Only memory accesses", self.diff(old, new).stdout)

    def test_largest_counts(self):
        text = "".join(f"1 f{i} 1 1 f{i} 5 0 {2**63 - 1}\n" for i in range(4))
        self.assertEqual([f["old_share"] for f in self.report(text, text, status=0)["functions"]], [0.25] * 4)


class Figures(DiffCase):
    def test_overlap_agrees_with_an_independent_sum(self):
        for ending, read in (("yaml", yaml_edges), ("fdata", fdata_edges)):
            paths = [EXAMPLES / f"v1.{workload}.{ending}" for workload in ("sort", "search")]
            old, new = map(read, paths)
            figures = self.report(*paths)["overlap"]
            self.assertAlmostEqual(figures["functions"], overlap(by_function(old), by_function(new)), 7)
            self.assertAlmostEqual(figures["edges"], overlap(old, new), 7)

    def test_samples(self):
        report = self.report("no_lbr cycles:\n1 f 1 30\n1 f 2 30\n1 g 0 40\n", "no_lbr cpu-clock:\n1 f 1 8\n1 g 0 2\n")
        self.assertEqual(report["overlap"], {"functions": 0.8, "edges": 0.5})
        self.assertEqual(report["notes"], ["The samples are of different events."])

    def test_fdata_against_yaml(self):
        report = self.report(EXAMPLES / "v1.sort.fdata", EXAMPLES / "v1.sort.yaml")
        self.assertGreater(report["overlap"]["functions"], 0.99)
        self.assertIsNone(report["overlap"]["edges"])

    def test_fdata_against_yaml_has_no_diff_of_pairs(self):
        text = self.diff(EXAMPLES / "v1.sort.fdata", yaml_profile([weighing("partition/1", 5)]), "-u").stdout
        self.assertEqual(set(re.findall(r"^\+\+\+ (.*)", text, re.M)), {"/dev/null"})

    def test_formats_are_spelled_as_boltprof_show_does(self):
        for ending in ("yaml", "fdata", "dump"):
            self.assertEqual(self.report(*[EXAMPLES / f"v1.sort.{ending}"] * 2)["old"]["format"], ending)

    def test_preaggregated_text_with_a_binary_for_each_side(self):
        texts = []
        for binary, source, counts in [("one", "", (70, 30)), ("two", "int pad(int x) { return x * 77; }", (6, 4))]:
            self.write("app.c", source + "int f(int x) { return x + 1; } int main(int n, char **v) { return f(n); }")
            self.command(tool("cc"), "-o", binary, "app.c")
            lines = self.command(tool("nm"), binary).stdout.splitlines()
            symbols = {line.split()[-1]: line.split()[0] for line in lines}
            texts.append("".join(f"S {symbols[name]} {count}\n" for name, count in zip(("f", "main"), counts)))
        report = self.report(*texts, "--binary=one", "--new-binary=two", status=1)
        self.assertEqual(report["overlap"]["functions"], 0.9)

    def test_instruction_weight(self):
        loop = function("loop", [block(0, "a", [(1, 2)], insns=5, exec=2), block(1, "b", [(1, 98), (2, 2)], insns=7),
                                 block(2, "c", insns=1)])
        report = self.report([loop], [loop], "--weight=instructions")
        self.assertEqual(report["functions"][0]["old_weight"], 2 * 5 + 100 * 7 + 2 * 1)
        self.assertIn("needs the sizes of blocks", self.diff(
            EXAMPLES / "v1.sort.fdata", [loop], "--weight=instructions", status=2).stderr)

    def test_instruction_weight_agrees_with_llvm_boltdiff(self):
        boltdiff, bolt = llvm_tool("llvm-boltdiff", 22), llvm_tool("llvm-bolt", 22)
        self.command(tool("cc"), "-O2", "-fno-inline", "-Wl,-q", "-o", "app", EXAMPLES.parent / "program/shelf.c")
        for job in ("sort", "search"):
            if self.command(bolt, "app", "-instrument", f"--instrumentation-file={job}.fdata", "-o", "traced",
                            status=None).returncode:
                self.skipTest("llvm-bolt cannot instrument here")
            self.command("./traced", job)
            self.command(bolt, "app", "-data", f"{job}.fdata", "-w", f"{job}.yaml", "-o", "/dev/null")
        text = self.command(boltdiff, "app", "app", "-data", "sort.yaml", "-data2", "search.yaml").stdout
        hottest = text.split("hottest functions in binary 2")[1].split("hottest functions in binary 1")[0]
        theirs = re.findall(r"Function (\S+?)(?:\(\*\d\))?\n(?:\tScore bin1.*\n)?\tScore bin2 = ([\d.]+)%", hottest)
        report = self.report(self.dir / "sort.yaml", self.dir / "search.yaml", "--weight=instructions")
        ours = {f["new"].split("/")[0]: 100 * f["new_share"] for f in report["functions"] if f["new"]}
        self.assertGreater(len(theirs), 3)
        for name, share in theirs:
            self.assertAlmostEqual(ours[name.split("/")[0]], float(share), delta=0.006, msg=name)


class Reading(DiffCase):
    def trends(self, old, new):
        report = self.report(*([weighing(name, weight) for name, weight in side.items()] for side in (old, new)))
        return {f["new"] or f["old"]: f["trend"] for f in report["functions"]}

    def test_trends(self):
        old = {"steady": 1, "cold": 400, "diluted": 300, "shrank": 300, "small": 1}
        new = {"steady": 1, "hot": 4000, "diluted": 270, "shrank": 200, "small": 1}
        expected = {"steady": "steady", "cold": "went-cold", "hot": "became-hot", "diluted": "diluted",
                    "shrank": "shrank"}
        old.update({f"idle{i}": 1 for i in range(3)})
        new.update({f"idle{i}": 1 for i in range(3)})
        for factor in (1, 100):
            trends = self.trends({name: 10 * weight if weight > 1 else 1 for name, weight in old.items()},
                                 {name: factor * (10 * weight if weight > 1 else 1) for name, weight in new.items()})
            self.assertEqual({name: trends[name] for name in expected}, expected)

    def test_text(self):
        def side(left, right, first, second, other):
            return [function("f", [block(0, "a", [(1, left), (2, right)], [(3, "g", first), (3, "h", second)]),
                                   block(1, "b"), block(2, "c")]), weighing("g", 0), weighing("h", 0), other]
        done = self.diff(side(80, 20, 90, 10, weighing("k", 200)), side(30, 70, 0, 100, weighing("m", 600)))
        self.assertEqual(done.stdout, """\
old -> new
Same code, different workload. Refresh the old profile: it serves 25.0% of the new weight.
Coverage: 25.0% of the new weight. Overlap: functions 25.0%, edges 11.2%.
Only in old: 1 function (50.0% of the old weight). Only in new: 1 function (75.0% of the new weight).

   old    new  Moved most
     -  75.0%  m  became hot
 50.0%      -  k  went cold

   old    new  Hottest that the old run missed
     -  75.0%  m  not in the old profile

   old    new  Hot branches that flipped
 20.0%  70.0%  f  block 0 now goes to block 2, not block 1

   old    new  Indirect calls with a new main target
 10.0%   100%  f  block 0 now calls h, not g
""")

    def test_a_near_tie_is_no_flip(self):
        old, new = (f"1 f 1 1 f 5 0 {taken}\n1 f 1 1 f 3 0 {100 - taken}\n" for taken in (51, 49))
        self.assertEqual(self.report(old, new)["flipped_branches"], [])
        flip, = self.report(old, new.replace(" 49", " 9"))["flipped_branches"]
        self.assertEqual((flip["offset"], flip["old_target"], flip["new_target"]), (1, 5, 3))

    def test_a_return_is_no_indirect_call(self):
        old, new = (f"1 f 1 1 g 8 0 {count}\n1 f 1 1 h 9 0 {100 - count}\n" for count in (90, 10))
        report = self.report(old, new)
        self.assertEqual((report["retargeted_calls"], report["workload_changed"]), ([], None))

    def test_verdicts(self):
        cases = [("v1.sort", "v2.sort", "Changed code, same workload."),
                 ("v1.sort", "v1.search", "Same code, different workload."),
                 ("v1.sort", "v2.search", "Changed code, different workload.")]
        # The offsets of so small an edit prove nothing, and these fdata files merge.
        unproven = {"v2.sort": "Same hot functions, other paths; the code may or may not have changed.",
                    "v2.search": "Different workload; the code may or may not have changed."}
        for ending in ("yaml", "fdata", "dump"):
            for old, new, verdict in cases:
                verdict = unproven.get(new, verdict) if ending == "fdata" else verdict
                with self.subTest(ending=ending, old=old, new=new):
                    report = self.report(EXAMPLES / f"{old}.{ending}", EXAMPLES / f"{new}.{ending}", status=1)
                    self.assertEqual(report["verdict"], verdict)

    @needs_shared
    def test_verdicts_on_real_profiles(self):
        self.command("tar", "-xf", SHARED / "corpus/packer.tar.zst")
        for ending in ("yaml", "fdata", "dump"):
            for old, verdict in (("1.5.2.level3", "Changed code, same workload."),
                                 ("1.5.7.level9", "Same code, different workload.")):
                with self.subTest(ending=ending, old=old):
                    text = self.diff(*(self.dir / f"packer-{name}.{ending}" for name in (old, "1.5.7.level3"))).stdout
                    self.assertIn(verdict, text)
                    self.assertLessEqual(len(text.splitlines()), 40)

    def test_no_counts(self):
        idle, busy = [weighing("f", 0)], [weighing("f", 5)]
        for old, new, status, words in [("", "", 0, "Neither profile has counts"), (idle, idle, 0, "Neither profile"),
                                        ("", busy, 1, "old profile has no counts"),
                                        (busy, idle, 1, "new profile has no counts")]:
            for kind in ("text", "markdown", "html"):
                with self.subTest(words=words, kind=kind):
                    text = self.diff(old, new, f"--format={kind}", "-u", status=status).stdout
                    self.assertIn(words, text)
                    self.assertNotRegex(text, r"(?i)\b(nan|inf)\b")
            self.assertEqual(self.report(old, new)["overlap"], {"functions": None, "edges": None})

    def test_what_came_and_went(self):
        text = self.diff([weighing("f", 999), weighing("gone", 1)],
                         [weighing("f", 999), chain("fresh", "x" * 2, 1), weighing("idle", 0)]).stdout
        self.assertRegex(text, "(?s)Only in new: 2 functions.*fresh  appeared.*gone   vanished")

    def test_a_difference_too_small_to_list_points_to_the_diff(self):
        old, new = ([weighing("f", count), weighing("g", 100000)] for count in (1000, 1001))
        self.assertIn("-u shows", self.diff(old, new).stdout)
        self.assertNotIn("-u shows", self.diff(old, new, "-u").stdout)

    def test_top_and_function(self):
        old, new = ([weighing(f"f{i}", i if rising else 30 - i) for i in range(1, 30)] for rising in (True, False))
        for options, rows in [((), 10), (("--top=2",), 2), (("--top=0",), 28), (("--function=^f2.$",), 10),
                              (("--function=f15",), 1)]:
            self.assertEqual(len(re.findall(r"%  f\d", self.diff(old, new, *options).stdout)), rows, options)


class Statuses(DiffCase):
    def test_min_overlap(self):
        old, new = [weighing("f", 7), weighing("g", 3)], [weighing("f", 6), weighing("g", 4)]
        self.diff(old, new, "--min-overlap=90", status=0)
        self.assertIn("90%, is below --min-overlap 90.1%", self.diff(old, new, "--min-overlap=90.1", status=1).stderr)
        self.diff(old, "", "--min-overlap=1", status=1)
        self.diff(old, old, "--min-overlap=100", status=0)

    def test_trouble(self):
        good, dump = "1 f 1 1 f 5 0 3\n", (EXAMPLES / "v1.sort.dump").read_text()
        cases = [(good, self.dir / "absent", "absent: No such file"), (good, good + "1 f\n", "new:2: "),
                 (dump, good, "function dump old with the profile new"),
                 (dump, dump[:dump.rindex("End of Function")], "new:"),
                 ("B 1000 2000 5 0\n", "B 1000 2000 6 0\n", "--binary")]
        for old, new, message in cases:
            with self.subTest(message):
                done = self.diff(old, new, "-o", "report", status=2)
                self.assertIn(message, done.stderr)
                self.assertFalse((self.dir / "report").exists())
        self.assertIn("expected two files", self.boltprof("diff", "old", status=2).stderr)
        self.assertIn("only one", self.boltprof("diff", "-", "-", status=2).stderr)

    def test_standard_input(self):
        self.boltprof("diff", "-", EXAMPLES / "v1.sort.yaml", stdin=(EXAMPLES / "v1.sort.yaml").read_text())


class Unified(DiffCase):
    DUMP = EXAMPLES / "v1.sort.dump"

    def changed_lines(self, old, new, *options):
        return re.findall(r"^[-+](?![-+]{2} ).*", self.diff(old, new, "-u", *options).stdout, re.M)

    def test_label_numbers_are_noise(self):
        text = re.sub(r"(\.L(?:tmp|FT))(\d+)", lambda found: f"{found[1]}{int(found[2]) + 700}", self.DUMP.read_text())
        self.assertEqual(len(self.diff(self.DUMP, text, "-u", status=0).stdout.splitlines()), 2)

    def test_one_edit_gives_one_hunk(self):
        for pattern, edit in [(r"(?<=count: )[1-9]\d*", "987654321"), (r"\bxorl\b", "subl"),
                              (r"(?<=Exec Count  : )\d+", "987654321")]:
            with self.subTest(pattern):
                lines = self.changed_lines(self.DUMP, re.sub(pattern, edit, self.DUMP.read_text(), count=1))
                self.assertEqual([line[0] for line in lines], ["-", "+"])
                self.assertIn(edit, lines[1])

    def test_a_block_that_moved_keeps_its_label(self):
        def log(*order):
            blocks = [f".L{name} (1 instructions, align : 1)\n    00000000: \t{name}\n" for name in ("entry", *order)]
            return f'Binary Function "f" after building cfg {{\n}}\n{"".join(blocks)}End of Function "f"\n'
        lines = self.changed_lines(log("ret", "int3", "hlt"), log("int3", "hlt", "ret"))
        self.assertEqual(lines, ["-.L1:", "-    ret", "+.L1:", "+    ret"])

    def test_source_lines_are_shown_and_are_no_difference(self):
        def log(line, mnemonic):
            return self.DUMP.read_text().replace("\txorl\t%eax, %eax\n",
                                                 f"\t{mnemonic}\t%eax, %eax # debug line a.c:{line}:3\n", 1)
        self.diff(log(7, "xorl"), log(9, "xorl"), status=0)
        self.assertEqual(self.changed_lines(log(7, "xorl"), log(9, "subl")),
                         ["-    xorl\t%eax, %eax  # a.c:7", "+    subl\t%eax, %eax  # a.c:9"])

    def test_hottest_first_and_narrowed(self):
        old = [weighing("a", 10), weighing("b", 500), weighing("c", 90), weighing("same", 900)]
        new = [weighing("a", 11), weighing("b", 501), chain("d", "xyz", 20), weighing("same", 900)]
        for options, order in [((), ["b", "c", "d", "a"]), (("--function=^[ab]$",), ["b", "a"])]:
            report = self.report(old, new, "-u", *options)
            patches = {f["new"] or f["old"]: f["diff"] for f in report["functions"] if f["diff"]}
            self.assertEqual(list(patches), order)
            self.assertTrue(self.diff(old, new, "-u", *options).stdout.endswith("".join(patches.values())))

    def test_a_pass_for_each_side(self):
        text = self.DUMP.read_text()
        later = re.sub(r"\bxorl\b", "subl", text, count=1).replace("after attaching profile", "after peepholes")
        log = self.dir / self.write("log", text + later)
        self.assertEqual(len(self.changed_lines(log, log, "--old-pass=attaching profile", "--new-pass=peepholes")), 2)
        self.diff(log, log, "--pass=peepholes", status=0)
        self.assertIn("absent", self.diff(log, log, "--pass=absent", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
