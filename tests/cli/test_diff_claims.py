"""boltprof-diff claims only what its inputs prove, and calls a bound a bound."""

import unittest

from diff_support import DiffCase, chain, fdata_function, weighing, yaml_profile
from harness import EXAMPLES


def branchy(name, shift=0, count=10):
    return fdata_function(name, [(16 * i + shift, 200, count) for i in range(10)])


class Flips(DiffCase):
    def test_a_jump_whose_target_moved_is_no_flip(self):
        old, new = (branchy("g") + fdata_function("f", [(1, target, 100)]) for target in (0x50, 0x58))
        self.assertEqual(self.report(old, new)["flipped_branches"], [])

    def test_a_branch_that_now_always_falls_through_flips(self):
        old, new = (branchy("g") + fdata_function("f", [(1, target, 100)]) for target in (0x50, 3))
        self.assertEqual([flip["new_target"] for flip in self.report(old, new)["flipped_branches"]], [3])

    def test_a_loop_to_the_first_byte_flips(self):
        old, new = (fdata_function("f", [(9, 0, taken), (9, 11, 100 - taken)]) for taken in (90, 10))
        self.assertEqual([flip["old_target"] for flip in self.report(old, new)["flipped_branches"]], [0])

    def test_a_recursive_call_can_lose_its_place(self):
        sides = [f"1 f 9 1 f 0 0 {own}\n1 f 9 1 g 0 0 {100 - own}\n" for own in (90, 10)]
        for order, targets in ((1, ("f", "g")), (-1, ("g", "f"))):
            call, = self.report(*sides[::order])["retargeted_calls"]
            self.assertEqual((call["old_target"], call["new_target"]), targets)

    def test_a_call_with_one_callee_is_indirect_only_in_one_binary(self):
        for header, calls in (({}, 0), ({"binary_build_id": "abc1"}, 1)):
            old, new = (yaml_profile([chain("f", "ab", calls=[callee]), weighing("g", 1), weighing("h", 1)], **header)
                        for callee in "gh")
            self.assertEqual(len(self.report(old, new)["retargeted_calls"]), calls)


class Trends(DiffCase):
    def test_a_steady_count_did_not_grow(self):
        for factor in (1, 3):
            old, new = ([weighing(f"f{i}", 100 * scale) for i in range(9)] + [weighing("g", rest * scale)]
                        for rest, scale in ((900, 1), (100, factor)))
            trends = {f["new"]: f["trend"] for f in self.report(old, new)["functions"]}
            self.assertEqual((trends["f0"], trends["g"]), ("steady", "shrank"))

    def test_a_share_is_not_a_count(self):
        old, new = [weighing("f", 500), weighing("g", 500)], [weighing("f", 80), weighing("g", 20)]
        self.assertRegex(self.diff(old, new).stdout, "f  its share grew")

    def test_a_function_that_is_still_there_has_not_vanished(self):
        old, new = [weighing("f", 999), weighing("g", 1)], [weighing("f", 999), chain("g", "xyz", 0)]
        self.assertIn("g  shrank, code changed", self.diff(old, new).stdout)


class Renames(DiffCase):
    def test_two_programs_share_no_function(self):
        def program(prefix):
            helper = f"1 main 4 1 {prefix} 0 0 9\n1 {prefix} 4 1 memcpy@PLT 0 0 9\n" + fdata_function(
                prefix, [(8, 10, 9), (20, 22, 9), (30, 32, 9), (40, 42, 9)])
            return helper + "".join(fdata_function(f"{prefix}{i}", [(i, 999, 5)]) for i in range(1, 20))
        report = self.report(program("lexer"), program("codec"))
        self.assertEqual({f["match"] for f in report["functions"]}, {"name", None})
        self.assertIn("two programs", report["verdict"])

    def test_the_two_forms_of_a_local_name(self):
        old, new = branchy("f/2"), "boltedcollection\n" + branchy("f/dir/a.c/1")
        self.assertNotIn("Renamed", self.diff(old, new, status=0).stdout)
        self.assertIn("or suffix", self.diff(branchy("f/a.c/1"), branchy("f/b.c/1")).stdout)

    def test_stray_samples_pair_nothing(self):
        for old, new in (("get_lower@PLT", "get_upper@PLT"), ("get_lower", "get_upper")):
            self.assertEqual(self.pairs(*(f"no_lbr\n1 {name} 0 1\n" for name in (old, new))), {})


class Bounds(DiffCase):
    def test_offsets_give_a_lower_bound(self):
        done = self.diff(branchy("f") + branchy("g"), branchy("f", 1) + branchy("g"))
        self.assertIn("at least 1 of 2 paired functions (at least 50.0% of the new weight)", done.stdout)
        self.assertIn("edges at least 50.0%", done.stdout)
        for ending, is_bound in (("fdata", True), ("yaml", False)):
            report = self.report(*(EXAMPLES / f"{build}.sort.{ending}" for build in ("v1", "v2")))
            self.assertEqual(report["changed_share_is_bound"], is_bound)


class Builds(DiffCase):
    def test_changed_code_is_what_stops_a_merge(self):
        steady = "".join(branchy(f"g{i}", count=1000) for i in range(20))
        for moved, shift, count, changed in [(1, 1, 1, False), (2, 1, 1000, True), (1, 168, 1000, False)]:
            with self.subTest(moved=moved, shift=shift):
                old, new = (steady + "".join(branchy(f"f{i}", by, count) for i in range(moved)) for by in (0, shift))
                self.assertEqual(self.report(old, new)["code_changed"], changed)
                self.boltprof("merge", "old", "new", status=2 if changed else 0)


class Options(DiffCase):
    def test_none_is_silently_ignored(self):
        for options, words in [(["--format=json", "--top=3"], "--top is ignored"),
                               (["--function=absent"], "no function matches"),
                               (["--pass=a", "--old-pass=b", "--new-pass=c"], "since --old-pass and --new-pass")]:
            self.assertIn(words, self.diff(branchy("f"), branchy("f"), *options, status=0).stderr)
        self.assertIn("--dump is ignored", self.boltprof("show", "--dump", "--format=pprof", "-o", "x", "old").stderr)

    def test_a_binary_that_cannot_be_read(self):
        self.assertIn("absent: No such", self.diff(branchy("f"), branchy("f"), "--binary=absent", status=2).stderr)
        self.assertIn("absent: No such", self.boltprof("show", "--binary=absent", "old", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
