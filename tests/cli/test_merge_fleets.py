"""Weights, --normalize, --keep and --onto."""

import itertools

from harness import EXAMPLES
from merge_case import MergeCase
from profiles import block, call, counts_of, document, fdata_counts, function, succ, yaml_counts

FORMATS = {
    "fdata": lambda a, b=0: f"1 f 1 1 f 2 0 {a}\n1 f 3 1 f 4 0 {b}\n",
    "YAML": lambda a, b=0: document(function("f", 1, 0, block(0, succ(2, a), succ(1, b)))),
}


class Weights(MergeCase):
    def test_rounding_happens_once(self):
        cases = [([("0.1", 1)] * 10, 1), ([("0.4", 1)] * 4, 2), ([("2.5e-1", 10), ("1", 1)], 4),
                 ([("0.5", 3)], 2), ([("0.1", 2 ** 62 + 5)], (2 ** 62 + 5) // 10 + 1), ([("1e18", 99)], 2 ** 63 - 1)]
        for (name, make), (inputs, expected) in itertools.product(FORMATS.items(), cases):
            with self.subTest(format=name, inputs=inputs):
                self.write("list", "".join(f"{weight},{self.write(f'h{i}', make(count))}\n"
                                           for i, (weight, count) in enumerate(inputs)))
                self.assertEqual(self.boltprof("merge", "-f", "list").stdout, make(expected))

    def test_what_ages_to_nothing_is_left_out(self):
        cases = {
            "1 f 1 1 f 2 0 1\n1 f 3 1 f 4 0 0\n1 g 1 1 g 2 0 4\n": "1 f 3 1 f 4 0 0\n1 g 1 1 g 2 0 2\n",
            document(function("f", 1, 1), function("g", 2, 4, block(0, call(1, 1))), function("h", 3, 0)):
                document(function("g", 2, 2, block(0, call(0, 0))), function("h", 3, 0)),
        }
        for text, expected in cases.items():
            self.assertMerges([], expected, ["--weighted-input", ".5," + self.write("old", text)])

    def test_ageing_forgets_at_every_weight(self):
        for (name, make), weight in itertools.product(FORMATS.items(), ("0.6", "0.75", "0.9", "0.999")):
            with self.subTest(format=name, weight=weight):
                self.write("past", make(4, 3))
                for _ in range(4):
                    self.boltprof("merge", f"--weighted-input={weight},past", "-o", "past")
                    if not counts_of(self.read("past") or "no_lbr"):
                        break
                self.assertNotIn(" f", self.read("past").replace("false", ""))

    def test_ageing_rounds_live_counts_to_the_nearest(self):
        for make in FORMATS.values():
            past, today = self.write("past", make(4, 1001)), self.write("today", make(1))
            for fresh, expected in (("1", 5), ("0.1", 4)):
                self.assertMerges([], make(expected, 901),
                                  [f"--weighted-input=0.9,{past}", f"--weighted-input={fresh},{today}"])

    def test_normalize_keeps_what_ran_and_still_ages(self):
        for make in FORMATS.values():
            self.assertMerges([make(10 ** 12, 1)], make(10 ** 9, 1), ["--normalize"])
            self.write("past", make(10 ** 9 - 1, 1))
            self.assertEqual(counts_of(self.boltprof("merge", "--normalize", "--weighted-input=0.9,past").stdout),
                             counts_of(make(899_999_999)))

    def test_normalize_leaves_a_nearly_empty_file_small(self):
        for make in FORMATS.values():
            self.write("host", make(10 ** 6))
            self.write("cut", make(0, 7))
            for inputs in ("host cut", "host - <cut", "<(cat cut) <(cat host)"):
                done = self.shell(f"boltprof-merge --normalize host {inputs}")
                self.assertEqual(done.stdout, make(2 * 10 ** 9, 7000))
                self.assertIn("warning: the file is nearly empty", done.stderr)

    def test_wrong_weights(self):
        for weight in ["0", "0.0", "-1", "x", "", "1e", "nan", "inf", "0x2", "1e-30", "1e30"]:
            with self.subTest(weight):
                self.assertRefused([], "--weighted-input: .*weight", [f"--weighted-input={weight},a"])
                self.assertRefused([], "list:2: .*weight", ["-f", self.write("list", f"a\n{weight},a\n")])
        self.assertRefused([], "expected WEIGHT,PATH", ["--weighted-input=a"])

    def test_normalize_makes_a_busy_host_one_host(self):
        for name, make in FORMATS.items():
            with self.subTest(name):
                self.assertMerges([make(3000, 1000), make(0, 4), make(0)], make(750_000_000, 1_250_000_000),
                                  ["--normalize"])
                self.assertEqual(self.boltprof("merge", "--normalize", "--weighted-input=0.5,a").stdout, make(0))
                self.assertEqual(self.boltprof("merge", "--normalize", "--weighted-input=0.5,b").stdout,
                                 make(0, 500_000_000))


class Keep(MergeCase):
    def test_fdata_keeps_the_records_that_enter_a_kept_function(self):
        kept = ("0 [unknown] 0 1 hot 0 0 2\n1 cold 4 1 hot 0 0 3\n1 hot 1 1 hot 9 0 89\n1 hot 9 1 cold 0 0 1\n"
                "4 hot 1 4 t 0 5\n")
        done = self.merge(kept + "1 cold 1 1 cold 4 0 7\n4 cold 1 4 t 0 5\n", options=["--keep", "90"])
        self.assertEqual(done.stdout, kept)
        self.assertIn("kept 1 of 2 functions, with 90.00% of the weight", done.stderr)
        self.assertEqual(len(fdata_counts(self.boltprof("merge", "--keep=90.1%", "a").stdout)), 7)

    def test_yaml_calls_to_dropped_functions_become_unknown(self):
        cold = function("b", 1, 5, block(0, succ(1, 1))), function("c", 2, 4)
        done = self.merge(document(*cold, function("hot", 3, 7, block(0, call(1, 5), call(2, 4), call(3, 90)))),
                          options=["--keep=99"])
        self.assertEqual(done.stdout, document(function("hot", 3, 7, block(0, call(3, 90), call(0, 9)))))

    def test_the_ends_of_the_range(self):
        text = self.merge((EXAMPLES / "v1.sort.yaml").read_text()).stdout
        self.assertMerges([text], text, ["--keep=100"])
        for percent in ("0", "101", "x"):
            self.assertRefused([text], "--keep: ", [f"--keep={percent}"])


def same(fid, n, callee, name="same"):
    return function(name, fid, n, block(0, call(callee, n), succ(1, 2 * n)), hash="0x11")


def changed(fid, n):
    return function("changed", fid, n, block(0, succ(2, 3 * n), succ(1, n)), hash="0x22")


TARGET = document(same(1, 1, 2), changed(2, 1), function("unused", 3, 1, hash="0x55"), binary_build_id="ff")


def old(n, name="same", stranger="0x44", build="aa"):
    return document(same(7, n, 8, name), function("changed", 8, n, block(0, succ(3, 8 * n)), hash="0x33", nblocks=9),
                    function("stranger", 9, n, block(5, succ(6, 9 * n)), hash=stranger, nblocks=7),
                    binary_build_id=build)


def carried(n, own=0):
    return yaml_counts(document(same(1, n + own, 2), changed(2, 2 * n + own), function("unused", 3, own),
                                function("stranger", 4, n, block(5, succ(6, 9 * n)))))


class Onto(MergeCase):
    def onto(self, *texts, options=(), target=TARGET):
        return self.merge(*texts, options=["--onto", self.write("target", target), *options])

    def test_the_three_fates(self):
        done = self.onto(old(10))
        self.assertEqual(yaml_counts(done.stdout), carried(10))
        self.assertRegex(done.stdout, r"(?s)build-id: ff\n.*changed\n[^-]*0x22.*stranger\n[^-]*0x44")
        self.assertIn("of a weight of 200, 15.0% added exactly, 40.0% rescaled, 45.0% left for BOLT", done.stderr)

    def test_ageing_forgets(self):
        self.write("past", document(same(1, 1, 1), binary_build_id="ff").replace("cnt: 2", "cnt: 1"))
        self.assertNotIn("same", self.onto(options=["--weighted-input=0.9,past"]).stdout)

    def test_the_target_counts_only_as_an_input(self):
        self.assertEqual(yaml_counts(self.onto(old(10), TARGET).stdout), carried(10, own=1))

    def test_a_renamed_function_takes_the_targets_name(self):
        done = self.onto(old(10, name="same.llvm.1"), target=TARGET.replace("same", "same.llvm.2"))
        self.assertEqual(yaml_counts(done.stdout)["same.llvm.2", 0, 4, "changed", 0], 10)
        self.assertNotIn("llvm.1", done.stdout)

    def test_builds_without_ids_are_told_apart_by_their_hashes(self):
        target = TARGET.replace("id: ff", "id: ''")
        done = self.onto(old(4, build="''"), target, old(6, build="''"), target=target)
        self.assertEqual(yaml_counts(done.stdout), carried(10, own=1))

    def test_several_builds_in_any_order(self):
        texts = old(4, stranger="0x45", build="bb"), old(6), TARGET
        results = {self.onto(*order).stdout for order in itertools.permutations(texts)}
        self.assertEqual([yaml_counts(result) for result in results], [carried(10, own=1)])
        self.assertIn("0x44", results.pop())

    def test_fractions_cross_builds_unrounded(self):
        inputs = [f"--weighted-input=0.25,{self.write(build, old(1, build=build))}" for build in "wxyz"]
        self.assertEqual(yaml_counts(self.onto(options=inputs).stdout), carried(1))

    def test_a_stale_function_in_a_rolling_profile_yields_to_the_real_one(self):
        rolling = self.onto(old(10)).stdout
        fresh = document(function("stranger", 1, 1, block(0, succ(1, 9)), hash="0x99"), binary_build_id="ff")
        for target in (TARGET, rolling):
            merged = self.onto(rolling, fresh, target=target).stdout
            self.assertEqual(yaml_counts(merged)["stranger", 0, 1], 99)
            self.assertNotIn("0x44", merged)

    def test_new_code_takes_over_a_rolling_profile_despite_an_old_host(self):
        fresh = document(function("stranger", 1, 1, block(0, succ(1, 9)), hash="0x99"), binary_build_id="ff")
        straggler = document(function("gone", 1, 1, block(0, succ(1, 1)), hash="0x66"), binary_build_id="aa")
        rolling, today = self.onto(old(1000)).stdout, self.onto(fresh, straggler).stdout
        self.assertRegex(self.onto(rolling, today).stdout, r"stranger\n[^-]*0x99")

    def test_the_heaviest_code_stands_whatever_the_files_are_called(self):
        one, many = old(8, stranger="0x45", build="''"), [old(1, build="''")] * 9
        target = TARGET.replace("id: ff", "id: ''")
        results = {self.onto(*texts, target=target).stdout for texts in ([one, *many], [*many, one])}
        self.assertEqual(len(results), 1)
        self.assertRegex(results.pop(), r"stranger\n[^-]*0x44")

    def test_a_thin_target_does_not_replace_an_inputs_counts(self):
        wide = function("changed", 1, 1, block(0, *(succ(b, 50) for b in range(1, 6))), hash="0x33", nblocks=9)
        deep = function("changed", 1, 1, block(0, succ(3, 10 ** 6)), hash="0x33", nblocks=9)
        for each, own in ((wide, []), (deep, []), (deep, [TARGET])):
            done = self.onto(document(each, binary_build_id="aa"), *own)
            self.assertRegex(done.stdout, r"changed\n[^-]*0x33")
            self.assertIn("100.0% left for BOLT", done.stderr)

    def test_builds_that_differ_only_in_a_blocks_length(self):
        def build(bid, length):
            return document(function("f", 1, 1, block(bid, succ(3, 5), insns=length)), binary_build_id="''")

        self.assertRefused([build(0, 1), build(1, 3), build(1, 4)], r"c:\d+: .*instructions in b:", ["-j1"])
        done = self.onto(build(1, 3), build(1, 4), target=build(1, 3))
        self.assertEqual(yaml_counts(done.stdout)["f", 1, 3], 10)

    def test_ageing_wears_carried_counts_down(self):
        self.write("rolling", old(4))
        for _ in range(40):
            self.onto(TARGET, options=["--weighted-input=0.9,rolling", "-o", "rolling"])
        self.assertNotIn("stranger", self.read("rolling"))

    def test_other_hashes_are_rescaled_and_never_added_by_block(self):
        done = self.onto(old(10).replace("false", "true").replace("bid: 1,", "bid: 3,"))
        self.assertEqual(yaml_counts(done.stdout), carried(10))
        self.assertIn("pair without hashes", done.stderr)

    def test_probes_come_from_the_target(self):
        def probed(n, guid, build):
            return document(function("f", 1, n, block(0, probes="[ {  } ]"), inline_tree="[ {  } ]"),
                            tail=f"pseudo_probe_desc: {{ gs: [ {guid} ], gh: [ 0 ], hs: [ 0x7 ] }}\n",
                            binary_build_id=build)

        merged = self.onto(probed(5, "0xA", "aa"), target=probed(1, "0xB", "ff")).stdout
        self.assertRegex(merged, r"(?s)exec: +5\n.*probes:.*inline_tree: +\[ \{ g: 1 \} \].*gs: \[ 0xA, 0xB \]")

    def test_summed_keys_count_once_for_each_input(self):
        target, other = (text.replace("functions:", "  hosts: 1\nfunctions:") for text in (TARGET, old(1)))
        for inputs in ([other], [other, target]):
            done = self.onto(*inputs, options=["--sum-key=hosts", "--sum-key=typo"], target=target)
            self.assertRegex(done.stdout, rf"hosts: +{len(inputs)}\n")
            self.assertRegex(done.stderr, "'hosts'; it is added up\n.*--sum-key typo")

    def test_a_stream_cannot_be_both_target_and_input(self):
        for name in ("-", "/dev/stdin"):
            self.assertIn("named twice", self.boltprof("merge", "--onto", name, "-", stdin=TARGET, status=2).stderr)

    def test_refusals(self):
        fdata = "1 f 1 1 f 2 0 1\n"
        self.assertRefused([fdata], "a: --onto needs YAML.*llvm-bolt", ["--onto", self.write("target", TARGET)])
        self.assertRefused([TARGET], "f: --onto needs YAML", ["--onto", self.write("f", fdata)])
        self.assertRefused([TARGET], "gone: No such file", ["--onto=gone", "--skip-bad"])
        self.assertRefused([old(1).replace("lbr", "sample")], "a has plain samples but target", ["--onto=target"])
