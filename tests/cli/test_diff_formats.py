"""boltprof-diff's Markdown and HTML, and names that try to be more than text."""

import html.parser
import json
import os
import re
import unittest

from diff_support import DiffCase, block, chain, function, weighing
from harness import BIN, EXAMPLES, tool

HOSTILE = '<script>alert(1)</script>|`"&\x1b[31m@user'
RELEASES = EXAMPLES / "v1.sort.yaml", EXAMPLES / "v2.search.yaml"

# Clicks on headings, and leaves each resulting column in the page's title.
CLICKS = """<script>
const columns = [0, 0, 1, 3].map(column => {
  document.querySelectorAll('#movers th button')[column].click();
  return Array.from(document.querySelector('#movers tbody').rows, row => row.cells[3].textContent).join('');
});
document.title = JSON.stringify(columns);
</script>"""


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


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
        self.assertRegex(text, r"ns::Map<\.\.\.>::find\(\.\.\.\) +was \.\.\.Before, ")
        self.assertRegex(text, r"now calls \.\.\.Right, .*, not \.\.\.Left, ")
        movers = text.split("\n\n")[1].splitlines()[1:]
        self.assertEqual(len(movers), 4)
        self.assertEqual(len({row.rindex("  ") for row in movers}), 1, text)

    def test_raw_names_stay_whole(self):
        self.assertIn(self.method("find", "Before"), self.diff(*self.sides(), "--no-demangle").stdout)


class Markdown(DiffCase):
    def test_names_stay_in_their_cells(self):
        rows = [line for line in self.diff(*hostile_sides(), "--format=markdown").stdout.splitlines() if "|" in line]
        self.assertEqual({len(re.findall(r"(?<!\\)\|", row)) for row in rows}, {5})
        self.assertTrue(any(re.search(r"`` ?<script>.*@user ?``", row) for row in rows))

    def test_fits_a_comment(self):
        old, new = ([weighing(f"f{i}" + "x" * 300, 1 + (i + shift) % 2 * 99) for i in range(300)] for shift in (0, 1))
        for options in (["--top=0", "--no-demangle"], ["-u"]):
            text = self.diff(old, new, "--format=markdown", *options).stdout
            self.assertTrue(60000 < len(text) <= 65536, len(text))
            self.assertIn("left out", text.splitlines()[-1])
            self.assertEqual(text.count("```") % 2, 0)
            self.assertEqual(text.count("<details>"), text.count("</details>"))


class Html(DiffCase):
    def test_one_file_with_graphs_side_by_side(self):
        tool("dot")
        for ending in (".yaml", ".fdata", ".dump"):
            with self.subTest(ending):
                done = self.diff(*(path.with_suffix(ending) for path in RELEASES), "--format=html", "-u")
                page = Page(done.stdout)
                self.assertEqual(done.stderr, "")
                self.assertEqual(page.tags.count("figure"), 2 * page.tags.count("h3"))
                self.assertGreater(page.tags.count("svg"), page.tags.count("h3"))
                self.assertIn("ins", page.tags)
                self.assertFalse(page.attributes & {"src", "href", "xlink:href"})

    def test_names_stay_text(self):
        page = Page(self.diff(*hostile_sides(), "--format=html", "-u").stdout)
        self.assertEqual(page.tags.count("script"), 1)
        self.assertIn(HOSTILE.split("\x1b")[0], page.text)

    def test_without_graphviz(self):
        done = self.diff(*RELEASES, "--format=html", env={"PATH": str(BIN)})
        for text in (done.stdout, done.stderr):
            self.assertIn("install Graphviz", text)
        self.assertIn("</html>", done.stdout)

    def test_sorting_in_a_browser(self):
        old, new = ([weighing(*pair) for pair in zip("abc", weights)] for weights in ((9, 80, 11), (70, 25, 5)))
        self.write("page.html", self.diff(old, new, "--format=html").stdout.replace("</body>", CLICKS + "</body>"))
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        dom = self.command(tool("chromium"), "--headless", *sandbox, "--disable-background-networking", "--dump-dom",
                           f"--user-data-dir={self.dir}/browser", (self.dir / "page.html").as_uri()).stdout
        self.assertEqual(json.loads(re.search("<title>(.*?)</title>", dom)[1]), ["bca", "acb", "abc", "abc"])


if __name__ == "__main__":
    unittest.main()
