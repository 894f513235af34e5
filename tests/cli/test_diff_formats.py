"""boltprof-diff's text and Markdown, and names that try to be more than text."""

import re
import unittest

from diff_support import DiffCase, block, chain, function, weighing

HOSTILE = '<script>alert(1)</script>|`"&\x1b[31m@user'


def hostile_sides():
    return ([chain("main", "ab", count, [HOSTILE]), weighing(HOSTILE, weight)] for count, weight in ((5, 9), (9, 90)))


class Names(DiffCase):
    def test_no_format_passes_control_or_invalid_bytes(self):
        old, new = (b"1 a\x1b[2J\xff 1 1 a\x1b[2J\xff 5 0 %d\n1 b 1 1 b 5 0 50\n" % count for count in (1, 90))
        for kind in ("text", "markdown", "json", "html"):
            with self.subTest(kind):
                text = self.diff(old, new, "-u", f"--format={kind}").stdout
                self.assertNotRegex(text, "[\x1b\udc80-\udcff]")
                self.assertIn("[2J", text)

    def test_demangling(self):
        old, new = ([weighing("_ZN3app3runEi", weight), weighing("g", 5)] for weight in (1, 50))
        self.assertIn("app::run(int)", self.diff(old, new).stdout)
        self.assertIn("_ZN3app3runEi", self.diff(old, new, "--no-demangle").stdout)
        self.assertEqual(self.report(old, new)["functions"][0]["new"], "_ZN3app3runEi")


class Text(DiffCase):
    @staticmethod
    def method(name, argument):
        """ns::Map<ns::ARGUMENT, ns::Xxx...>::NAME(int, int, ...), mangled."""
        return f"_ZN2ns3MapINS_{len(argument)}{argument}ENS_90{'X' * 90}EE{len(name)}{name}E{'i' * 30}"

    def sides(self):
        callees = [self.method("visit", argument) for argument in ("Left", "Right")]
        for count, key in ((90, "Before"), (10, "After")):
            counts = (count, 100 - count) if count > 50 else (2 * count, 200 - 2 * count)
            choice = block(0, "a", list(zip((1, 2), counts)), list(zip((1, 1), callees, counts)))
            yield [function(self.method("walk", "Key"), [choice, block(1, "b"), block(2, "c")]),
                   *(weighing(callee, 0) for callee in callees), chain(self.method("find", key), "uvwxyz", count),
                   weighing("é" * 20, count), weighing("plain" * 60, 100 - count)]

    def test_long_names_fit_and_still_differ(self):
        text = self.diff(*self.sides()).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 120)
        self.assertRegex(text, r"ns::Map<\.\.\.>::find\(\.\.\.\) +Before became After ")
        self.assertRegex(text, r"now calls .*visit.*\[Right\], not .*visit.*\[Left\]")
        movers = text.split("\n\n")[1].splitlines()[1:]
        self.assertEqual(len(movers), 4)
        self.assertEqual(len({row.rindex("  ") for row in movers}), 1, text)

    def test_rust_rows_name_their_functions(self):
        def side(seed, counts):
            owner = "_$LT$app..some..long..path..to..the..{}$u20$as$u20$core..iter..traits..iterator..Iterator$GT$"
            owners = [owner.format(name) for name in ("Words", "Words", "Lines")]
            return [chain(f"_ZN{len(name)}{name}4next17h{(seed + i) * 0x1234567890abcdef % 16**16:016x}E", [i, (i, 1)],
                          count) for i, (name, count) in enumerate(zip(owners, counts))]
        text = self.diff(side(1, (10, 50, 40)), side(5, (70, 25, 5))).stdout
        self.assertNotIn("Renamed", text)
        self.assertIn("hides the old profile of 3 functions (100% of the new weight)", text)
        names = re.findall(r"%  (<.*?)  ", text)
        self.assertEqual(len(set(names)), 3, text)
        for name in names:
            self.assertRegex(name, "(Words|Lines) as .*Iterator>::next")

    def test_raw_names_stay_whole(self):
        self.assertIn(self.method("find", "Before"), self.diff(*self.sides(), "--no-demangle").stdout)


class Markdown(DiffCase):
    def test_names_stay_in_their_cells(self):
        rows = [line for line in self.diff(*hostile_sides(), "--format=markdown").stdout.splitlines() if "|" in line]
        self.assertEqual({len(re.findall(r"(?<!\\)\|", row)) for row in rows}, {5})
        self.assertTrue(any(re.search(r"`` ?<script>.*@user ?``", row) for row in rows))

    def test_no_label_or_name_is_too_long_for_a_comment(self):
        old, new = ([weighing("x" * 70000, weight), weighing("g", 5)] for weight in (1, 50))
        for options in (["--no-demangle"], ["-u"], ["--old-label", "`" * 70000]):
            text = self.diff(old, new, "--format=markdown", *options).stdout
            self.assertLessEqual(len(text.encode()), 65536)
            self.assertIn("of the new weight", text)

    def test_fits_a_comment(self):
        old, new = ([weighing(f"f{i}" + "x" * 300, 1 + (i + shift) % 2 * 99) for i in range(300)] for shift in (0, 1))
        for options in (["--top=0", "--no-demangle"], ["-u"]):
            text = self.diff(old, new, "--format=markdown", *options).stdout
            self.assertTrue(60000 < len(text) <= 65536, len(text))
            self.assertIn("left out", text.splitlines()[-1])
            self.assertEqual(text.count("```") % 2, 0)
            self.assertEqual(text.count("<details>"), text.count("</details>"))


if __name__ == "__main__":
    unittest.main()
