"""Whether the old profile is still valid, and whether its run covers the new one."""

import unittest

from diff_support import DiffCase, block, chain, fdata_function, function, weighing, yaml_profile


def samples(**counts):
    return "no_lbr cycles:\n" + "".join(f"1 {name} 0 {count}\n" for name, count in counts.items())


class StillValid(DiffCase):
    def test_it_goes_by_bolts_rules_for_names_and_hashes(self):
        rust = "_ZN3app3run17h{}E".format
        for old, new, code, valid in [("f", "f", "abcd", True), ("f", "f", "abcx", False), ("f", "g", "abcd", False),
                                      ("f.llvm.1", "f.llvm.2", "abcd", True), ("f.llvm.1", "f", "abcd", False),
                                      ("f/1", "f/a.c/1", "abcd", True), ("f/1", "f/2", "abcd", False),
                                      (rust("0" * 16), rust("1" * 16), "abcd", False)]:
            with self.subTest(old=old, new=new, code=code):
                report = self.report([chain(old, "abcd", 30), weighing("main", 10)],
                                     [chain(new, code, 10), weighing("main", 70)])
                self.assertEqual((report["still_valid"], report["still_valid_is_bound"], report["refresh"]),
                                 (1 if valid else 0.7, False, not valid))

    def test_a_call_that_moved_makes_a_function_stale(self):
        for offsets, valid in (([4], True), ([4, 9], True), ([9], True), ([5], False)):
            old, new = ([function("f", [block(0, "a", calls=[(at, "g", 5) for at in side])])]
                        for side in ([4], offsets))
            self.assertEqual(self.report(old, new)["still_valid"], valid)

    def test_the_report_leads_with_the_decision(self):
        old = [weighing("f", 50), weighing("g", 50)]
        for new, words in [([weighing("f", 60), weighing("g", 40)], "Keep the old profile: it serves 100%"),
                           ([weighing("f", 60), chain("g", "xy", 40)], "Refresh the old profile: it serves 60.0%")]:
            self.assertIn(words, self.diff(old, new).stdout.splitlines()[1])
            self.assertIn(words, self.diff(old, new, "--format=markdown").stdout.splitlines()[0])

    def test_fdata_gives_a_bound(self):
        old, new = (fdata_function("f", [(1, 5, count)]) + fdata_function("g", [(1, 5, 50)]) for count in (50, 60))
        report = self.report(old, new)
        self.assertEqual((report["still_valid"], report["still_valid_is_bound"], report["refresh"]), (1, True, None))
        self.assertIn("at most 100%", self.diff(old, new).stdout)


class Coverage(DiffCase):
    def test_having_run_is_not_enough(self):
        old = [weighing("wide", 9993), weighing("enough", 4), weighing("touched", 3)]
        new = [weighing("wide", 50), weighing("enough", 3), weighing("touched", 40), chain("absent", "xyzw", 0),
               chain("fresh", "pq", 7)]
        report = self.report(old, new)
        self.assertEqual((report["coverage"], report["missed"]),
                         (0.53, [{"function": "touched", "share": 0.4}, {"function": "fresh", "share": 0.07}]))
        self.assertRegex(self.diff(old, new).stdout, "old run missed\n.* touched +hardly ran\n.* fresh +not in the old")

    def test_training_that_holds_the_production_run_covers_it(self):
        report = self.report([weighing("f", 10), weighing("g", 90)], [weighing("f", 10)])
        self.assertEqual((report["coverage"], report["overlap"]["functions"]), (1, 0.1))

    def test_samples_against_branches(self):
        """`leaf` has no branch of its own."""
        fdata = fdata_function("f", [(1, 5, 50)]) + "1 f 9 1 leaf 0 0 50\n"
        yaml = yaml_profile([chain("f", "ab", 50, ["leaf"]), {**chain("leaf", "c"), "exec": 50}])
        for training in (fdata, yaml):
            report = self.report(training, samples(f=50, leaf=30, other=20), status=1)
            self.assertEqual((report["coverage"], report["overlap"]), (0.8, {"functions": None, "edges": None}))
        self.assertEqual(self.report(samples(f=5), fdata)["coverage"], 1)

    def test_the_gate(self):
        old, new = fdata_function("f", [(1, 5, 50)]), samples(f=80, g=20)
        self.diff(old, new, "--min-coverage=80", status=0)
        self.assertIn("coverage, 80%, is below --min-coverage 81%", self.diff(old, new, "--min-coverage=81").stderr)
        self.diff("", new, "--min-coverage=1", status=1)
        self.diff(old, "", "--min-coverage=1", status=1)
        self.diff(samples(f=1), new, "--min-coverage=80", "--min-overlap=81", status=1)
        self.assertIn("use --min-coverage", self.diff(old, new, "--min-overlap=1", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
