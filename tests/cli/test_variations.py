"""A file as people save it gives every program the result of the clean file."""

import gzip
import re

from every_program import EveryProgram
from example_program import binary
from harness import EXAMPLES
from perf_text import mapping, sample, symbols

VARIATIONS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "a byte order mark": lambda text: "\ufeff" + text,
    "blank lines at the ends": lambda text: "\n\n" + text + "\n \n",
    "a blank line after each": lambda text: text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "a leading comment": lambda text: "# from the nightly run\n" + text,
    "hex in the other case": lambda text: re.sub(r"(?<=0x)[0-9A-F]{12,}", lambda match: match[0].lower(), text),
    "gzip": lambda text: gzip.compress(text.encode()),
}


class Variations(EveryProgram):
    def assertAlike(self, text, scripts):
        self.write("clean", text)
        self.write("in", text)
        expected = [self.shell(script).stdout for script in scripts]
        for name, vary in VARIATIONS.items():
            self.write("in", vary(text))
            with self.subTest(name):
                self.assertEqual([self.shell(script).stdout for script in scripts], expected)

    def test_profiles(self):
        for kind in ("fdata", "yaml"):
            self.assertAlike((EXAMPLES / f"v1.sort.{kind}").read_text(),
                             ["boltprof-merge in", "boltprof-show --dump in", "boltprof-diff -u clean in",
                              "boltprof-check in >/dev/null"])

    def test_function_dumps(self):
        self.assertAlike((EXAMPLES / "v1.sort.dump").read_text(),
                         ["boltprof-show --dump in", "boltprof-diff -u clean in"])

    def test_preaggregated_text(self):
        main = symbols(binary())["main"]
        self.assertAlike(f"B {main + 4:x} {main:x} 5 1\nF {main:x} {main + 4:x} 5\n",
                         ["boltprof-merge in", f"boltprof-show --binary {binary()} --dump in",
                          "boltprof-check in >/dev/null"])

    def test_perf_text(self):
        self.assertAlike(mapping(binary()) + sample(symbols(binary())["main"]), [self.line("import", "in")])
