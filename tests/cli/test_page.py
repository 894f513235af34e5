"""The HTML page of boltprof-diff and boltprof-show, in a browser."""

import unittest

from browser import PageCase
from diff_support import chain, weighing
from harness import EXAMPLES

HOSTILE = '</script><img src=x onerror=alert(1)><!--<script>"\\`${1}'


class Page(PageCase):
    def three(self, **window):
        old, new = ([weighing(*pair) for pair in zip("abc", weights)] for weights in ((9, 80, 11), (70, 25, 5)))
        return self.open(self.diff(old, new, "--format=html"), **window)

    def test_tiles_fill_the_picture_by_weight(self):
        page = self.three()
        self.assertIn("different workload", page.texts("h1")[0])
        areas = page.run("""const area = e => e.getBoundingClientRect().width * e.getBoundingClientRect().height;
            Array.from(document.querySelectorAll('#map button'), tile => area(tile) / area(tile.parentNode))""")
        for area, share in zip(areas, (80, 70, 11), strict=True):
            self.assertAlmostEqual(area, share / 161, delta=0.002)
        colours = page.run("Array.from(document.querySelectorAll('#map button'), tile => tile.style.backgroundColor)")
        self.assertEqual(["--up" in colour for colour in colours], [False, True, False])

    def test_the_keyboard_reaches_a_function_and_leaves_it(self):
        page = self.three()
        page.press("Tab", "Tab", "Tab", "Tab", "ArrowRight", "Enter")
        self.assertEqual(page.texts("dialog[open] .name"), ["a"])
        self.assertEqual(page.texts("dialog .head")[2:], ["block 19", "block 170"])
        page.press("Escape")
        self.assertEqual(page.texts("dialog[open]"), [])
        self.assertIn("a", page.run("document.activeElement.ariaLabel").split())

    def test_sorting(self):
        page = self.three()
        for column, order in ((0, "bca"), (0, "acb"), (1, "abc"), (2, "abc"), (2, "cba")):
            page.run(f"document.querySelectorAll('th button')[{column}].click()")
            self.assertEqual("".join(page.texts("td .name")), order)

    def test_lists_are_complete_and_can_be_searched(self):
        old, new = ([weighing(f"f{i}", 1 + i * step) for i in range(400)] for step in (1, 2))
        page = self.open(self.diff(old, new, "--format=html", "--top=2"))
        page.press("/")
        page.call("Input.insertText", text="F39")
        self.assertEqual(set(page.texts("td .name")), {"f39", *(f"f39{i}" for i in range(10))})
        page.run("document.querySelector('tbody tr:last-child button').click()")
        self.assertIn("2 hottest functions", page.texts("dialog")[0])

    def test_dark_mode_at_phone_width(self):
        page = self.open(self.diff(*(EXAMPLES / name for name in ("v1.sort.dump", "v2.search.dump")), "--format=html"),
                         width=360, height=700, scheme="dark")
        self.assertEqual(page.run("getComputedStyle(document.body).backgroundColor"), "rgb(13, 17, 23)")
        page.run("document.querySelector('#map button').click()")
        for selector in ("html", "dialog .scroll"):
            self.assertEqual(page.run(f"(e => e.scrollWidth - e.clientWidth)(document.querySelector('{selector}'))"), 0)

    def test_every_function_opens_in_every_format(self):
        for old, new in (("yaml", "yaml"), ("fdata", "fdata"), ("dump", "dump"), ("fdata", "yaml")):
            with self.subTest(old=old, new=new):
                page = self.open(self.diff(EXAMPLES / f"v1.sort.{old}", EXAMPLES / f"v2.search.{new}", "--format=html"))
                blocks = page.run("""Array.from(document.querySelectorAll('#map button'), tile => {
                    tile.click(); return document.querySelectorAll('.block').length; })""")
                self.assertGreater(len(blocks), 10)
                self.assertGreater(min(blocks), 0)

    def test_changed_blocks_stand_beside_their_partners(self):
        page = self.open(self.diff([chain("f", "abc")], [chain("f", "abxc")], "--format=html"))
        page.run("document.querySelector('#map button').click()")
        self.assertEqual(page.texts(".unpaired .head span:first-child"), ["block 2"])
        self.assertEqual(page.texts(".head span:first-child")[-2:], ["block 2", "block 3"])

    def test_names_stay_text(self):
        old, new = ([chain("main", "ab", count, [HOSTILE]), weighing(HOSTILE, 20)] for count in (5, 90))
        page = self.open(self.diff(old, new, "--format=html", "--old-label", HOSTILE, "--function=."))
        page.run("document.querySelector('#map button').click()")
        self.assertIn(HOSTILE, page.texts("td .name"))
        self.assertIn(HOSTILE, page.texts(".exits")[0])
        self.assertIn(HOSTILE, page.run("document.title"))
        self.assertEqual((len(page.texts("script")), page.texts("img")), (1, []))

    def test_one_profile(self):
        page = self.open(self.boltprof("show", "--format=html", EXAMPLES / "v1.sort.dump"))
        self.assertEqual(page.texts("td .name")[0], "partition/1")
        page.run("document.querySelector('#map button').click()")
        self.assertIn("pushq", page.texts(".block")[0])

    def test_no_counts(self):
        self.assertEqual(self.open(self.diff("", "", "--format=html", status=0)).texts("#map button"), [])


if __name__ == "__main__":
    unittest.main()
