"""Which functions and blocks boltprof-diff pairs."""

import random
import unittest

from diff_support import DiffCase, block, chain, fdata_function, function, weighing, without_block_hashes, yaml_profile
from harness import EXAMPLES


def body(label, size=8):
    return [(label, i) for i in range(size)]


class Names(DiffCase):
    def test_suffixes(self):
        cases = [("f", "f", "name"), ("f/1", "f/3", "name"), ("f/1(*2)", "f/1", "name"),
                 ("f/1", "f/dir/a.c/1", "common-name"), ("f/1", "f", "common-name"),
                 ("f.llvm.123", "f.llvm.456", "common-name"), ("f.llvm.123", "f", "common-name"),
                 ("f.constprop.0/1", "f.isra.0/1", "common-name"), ("f.part.0/1", "f.lto_priv.2", "common-name"),
                 ("f.__uniq.77/1", "f.__uniq.78/1", "common-name"),
                 ("f.cold/1", "f.isra.0.cold/1", "common-name"),
                 ("_ZN3app3run17h0123456789abcdefE", "_ZN3app3run17hfedcba9876543210E", "common-name"),
                 ("f.cold/1", "f", None), ("main.run", "main.stop", None), ("net/a.F", "net/b.G", None)]
        for old, new, match in cases:
            with self.subTest(old=old, new=new):
                pairs = self.pairs([chain(old, body("before"))], [chain(new, body("after", 5))])
                self.assertEqual(list(pairs.values()), [(new, match)] if match else [])

    def test_code_decides_among_renumbered_locals(self):
        old = [chain("helper/1", body("a")), chain("helper/2", body("b"))]
        new = [chain("helper/1", body("c")), chain("helper/2", body("a")), chain("helper/3", body("b"))]
        self.assertEqual(self.pairs(old, new), {"helper/1": ("helper/2", "name"), "helper/2": ("helper/3", "name")})

    def test_offsets_decide_among_renumbered_locals(self):
        text = ("1 h/{0} 4 1 h/{0} 9 0 50\n1 h/{1} 20 1 h/{1} 30 0 5\n"
                "1 main 1 1 h/{0} 0 0 1\n0 [unknown] 0 1 h/{1} 0 0 2\n")
        self.diff(text.format(1, 2), text.format(2, 1), status=0)

    def test_locals_that_all_changed_keep_their_numbers(self):
        old, new = ([chain(f"helper/{n}", body((side, n))) for n in (1, 2)] for side in "ab")
        self.assertEqual(self.pairs(old, new), {name: (name, "name") for name in ("helper/1", "helper/2")})


class Code(DiffCase):
    def test_unique_hash(self):
        self.assertEqual(self.pairs([chain("f", body("a"))], [chain("g", body("a"))]), {"f": ("g", "hash")})

    def test_twins_stay_unpaired(self):
        self.assertEqual(self.pairs([chain(name, body("a")) for name in "ab"],
                                    [chain(name, body("a")) for name in "xy"]), {})

    def test_callers_tell_twins_apart(self):
        def side(first, second):
            return [chain("p", body("p"), calls=[first]), chain("q", body("q"), calls=[second]),
                    chain(first, body("twin", 2)), chain(second, body("twin", 2))]
        pairs = self.pairs(side("a", "b"), side("y", "x"))
        self.assertEqual((pairs["a"], pairs["b"]), (("y", "similar"), ("x", "similar")))

    def test_renamed_and_edited(self):
        old = [chain("main", body("main"), calls=["parse", "gone"]), chain("parse", body("parse")),
               chain("gone", body("gone"))]
        new = [chain("main", body("main"), calls=["read", "fresh"]), chain("read", body("parse", 7) + ["edit"]),
               chain("fresh", body("fresh", 5))]
        self.assertEqual(self.pairs(old, new), {"main": ("main", "name"), "parse": ("read", "similar")})

    def test_one_build_has_no_renames(self):
        """Two runs meet different instances of one template, from different callers."""
        def run(caller, instance):
            shared = [chain(f"f{i}", body(i), calls=[instance] * (i == caller)) for i in range(20)]
            return yaml_profile(shared + [chain(instance, body("template"))], binary_build_id="abc1")
        for old, new in [("grow_int", "grow_long"), ("grow/1", "grow/2"), ("grow.isra.0", "grow.isra.1")]:
            with self.subTest(old):
                self.assertNotIn(old, self.pairs(run(1, old), run(2, new)))

    def test_a_small_rebuild_changes_an_lto_suffix_with_the_code(self):
        def build(name):
            return [chain(f"f{i}", body(i), calls=[name] * (i == 0)) for i in range(20)] + [chain(name, body(name))]
        self.assertEqual(self.pairs(build("g.llvm.1"), build("g.llvm.2"))["g.llvm.1"], ("g.llvm.2", "common-name"))

    def test_small_functions_are_not_alike_by_their_shape(self):
        def blocks(name):
            return without_block_hashes([chain("main", "ab", calls=[name]), weighing(name, 9)])
        for side in ("1 main 4 1 {0} 0 0 9\n1 {0} 4 1 {0} 8 0 9\n".format, "no_lbr\n1 main 0 5\n1 {} 0 5\n".format,
                     blocks):
            with self.subTest(side("f")):
                self.assertEqual(self.pairs(side("f"), side("g")), {"main": ("main", "name")})

    def test_other_workloads_bring_no_false_renames(self):
        for ending in ("yaml", "fdata", "dump"):
            for new, renames in (("v1.search", {}), ("v2.search", {"checksum": "shelf_digest"})):
                with self.subTest(ending=ending, new=new):
                    pairs = self.pairs(EXAMPLES / f"v1.sort.{ending}", EXAMPLES / f"{new}.{ending}")
                    self.assertEqual({old: name for old, (name, _) in pairs.items() if old != name}, renames)

    def test_hashes_of_other_settings_are_left_out(self):
        for header in ({"hash_func": "std-hash"}, {"dfs_order": True}):
            with self.subTest(header):
                new = yaml_profile([chain("f", body("other"))], **header)
                report = self.report([chain("f", body("a"))], new)
                self.assertIsNone(report["functions"][0]["code_changed"])
                self.assertIn("not comparable", report["notes"][-1])
                self.assertEqual(report["overlap"]["edges"], None if "dfs_order" in header else 1)

    def test_two_releases_hash_one_binary_differently(self):
        for count, changed in ((3, True), (8, False)):
            old, new = (yaml_profile([function(f"f{i}", [block(0, "a")], (release, i)) for i in range(count)],
                                     binary_build_id="abc1", hash_func="std-hash") for release in (15, 16))
            self.assertEqual(self.report(old, new)["code_changed"], changed)

    def test_order_fids_and_scale_change_no_pair(self):
        rng = random.Random(1)
        calls = {i: rng.sample(range(60), 3) for i in range(60)}

        def side(prefix, count):
            def name(i):
                return f"kept{i}" if i % 3 == 0 else f"{prefix}{i * ord(prefix) % 61}"
            return [chain(name(i), body(i % 20, 6) + [(prefix, i)], count, [name(c) for c in calls[i]])
                    for i in range(60)], [name(i) for i in range(60)]
        (old, old_names), (new, new_names) = side("a", 10), side("b", 10)
        pairs = self.pairs(old, new)
        self.assertEqual({name: partner for name, (partner, _) in pairs.items()}, dict(zip(old_names, new_names)))
        scaled = side("b", 7000)[0]
        rng.shuffle(scaled)
        self.assertEqual(self.pairs(old, yaml_profile(scaled, first_fid=500)), pairs)


class Blocks(DiffCase):
    def test_blocks_pair_under_new_ids(self):
        old = function("f", [block(0, "entry", [(1, 90), (2, 10)]), block(1, "a", [(2, 90)]), block(2, "exit")])
        new = function("f", [block(0, "entry", [(5, 90), (3, 10)]), block(3, "exit"), block(5, "a", [(3, 90)])])
        report = self.report([old], [new])
        self.assertEqual((report["code_changed"], report["overlap"]["edges"]), (True, 1))

    def test_an_edited_block_pairs_along_the_edges(self):
        report = self.report([chain("f", ["a", "b", "c"])], [chain("f", ["a", "edited", "c"])])
        self.assertEqual(report["overlap"]["edges"], 1)

    def test_layout_tells_edited_successors_apart(self):
        old, new = (function("f", [block(0, "entry", [(1, 90), (7, 10)]), block(1, (side, 1)), block(7, (side, 7))])
                    for side in "ab")
        self.assertEqual(self.report([old], [new])["overlap"]["edges"], 1)

    def test_weight_without_a_counterpart_is_told(self):
        old = function("f", [block(0, "entry", [(1, 100)]), block(1, "exit")])
        new = function("f", [block(0, "entry", [(1, 25), (2, 50)]), block(1, "added", [(2, 25)]), block(2, "exit")])
        report = self.report([old, weighing("g", 100)], [new, weighing("g", 100)])
        self.assertEqual((report["old"]["uncompared_share"], report["new"]["uncompared_share"]), (0, 0.25))
        self.assertEqual(report["overlap"], {"functions": 1, "edges": 0.75})


class TwoBuilds(DiffCase):
    """Nothing is compared edge by edge, or flips, without evidence that it is the same branch."""

    def fdata(self, old, new):
        """A large function that has moved proves that there are two builds."""
        large = [fdata_function("large", [(16 * i + shift, 200, 10) for i in range(10)]) for shift in (1, 2)]
        return self.report(large[0] + fdata_function("f", old), large[1] + fdata_function("f", new))

    def test_a_moved_target_is_no_flip(self):
        for old, new in [([(1, 9, 100)], [(1, 8, 100)]),
                         ([(1, 9, 90), (1, 3, 10)], [(1, 8, 90), (1, 3, 10)]),
                         ([(1, 9, 80), (1, 3, 15), (1, 5, 5)], [(1, 8, 80), (1, 3, 5), (1, 5, 15)])]:
            with self.subTest(old):
                self.assertEqual(self.fdata(old, new)["flipped_branches"], [])

    def test_a_branch_that_kept_its_targets_flips(self):
        report = self.fdata([(1, 9, 90), (1, 3, 10)], [(1, 9, 10), (1, 3, 90)])
        self.assertEqual([flip["new_target"] for flip in report["flipped_branches"]], [3])
        self.assertEqual((report["overlap"]["edges"], report["new"]["uncompared_share"]), (0.1, 0.5))

    def test_an_edge_that_meets_another_by_chance_is_not_compared(self):
        report = self.fdata([(1, 3, 40), (5, 7, 30), (9, 11, 30)], [(2, 4, 40), (5, 7, 30), (10, 12, 30)])
        self.assertEqual((report["overlap"]["edges"], report["new"]["uncompared_share"]), (0, 1))

    def test_other_paths_through_one_build_are_all_compared(self):
        def run(shift, count):
            steady = "".join(fdata_function(f"f{f}", [(16 * i, 200, 10) for i in range(10)]) for f in range(16))
            return steady + fdata_function("g", [(16 * i + shift, 200, count) for i in range(10)])
        report = self.report(run(0, 10), run(160, 1000))
        self.assertEqual((report["code_changed"], report["new"]["uncompared_share"]), (False, 0))

    def test_another_direct_callee_is_no_new_target(self):
        def build(callee):
            return [chain("f", "ab", calls=[callee]), weighing("g", 1), weighing("h", 1), chain("edited", callee * 2)]
        self.assertEqual(self.report(build("g"), build("h"))["retargeted_calls"], [])

    def test_without_hashes_blocks_of_other_sizes_do_not_flip(self):
        def build(insns, taken, **header):
            blocks = [block(0, "a", [(1, taken), (2, 100 - taken)], insns=insns), block(1, "b"), block(2, "c")]
            return yaml_profile([function("f", blocks)], **header)
        for insns, flips in ((3, 1), (4, 0)):
            report = self.report(build(3, 90), build(insns, 10, hash_func="std-hash"))
            self.assertEqual(len(report["flipped_branches"]), flips)


if __name__ == "__main__":
    unittest.main()
