"""boltprof-diff with the binaries: changed code, flips and places are facts."""

import functools
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from browser import PageCase
from diff_support import DiffCase
from harness import llvm_tool, tool

SOURCE = """#include <stdlib.h>
#define APART __attribute__((noinline, noipa))
volatile int sink;
APART void small(int i) { sink += i; }
APART void large(int i) { sink ^= i; }
APART int scaled(int i) { return i * FACTOR; }
APART void NAME(int i) { for (int k = 0; k < 3 + i % 2; k++) sink -= k; }
APART void choose(int i, int limit) {
  EXTRA;
  if (__builtin_expect(i % 100 < limit, LIKELY))
    small(i);
  else
    large(i);
  sink++;
}
int main(int count, char **arguments) {
  for (int i = 0, limit = atoi(arguments[1]); i < 1000; i++) {
    choose(i, limit);
    NAME(scaled(i));
  }
}
"""
FIRST = {"FACTOR": 77, "NAME": "idle", "EXTRA": "", "LIKELY": 1}
BUILDS = {"first": {}, "constant": {"FACTOR": 78, "NAME": "renamed"},
          "edited": {"EXTRA": "if (sink == 123456789) abort()"},
          "inverted": {"LIKELY": 0}}
FOLDER = tempfile.TemporaryDirectory()


def run(*command):
    if subprocess.run(command, cwd=FOLDER.name, capture_output=True).returncode:
        raise unittest.SkipTest(f"{command[0]} fails here")


@functools.cache
def binary(build):
    folder = Path(FOLDER.name)
    (folder / "app.c").write_text(SOURCE)
    macros = [f"-D{name}={value}" for name, value in {**FIRST, **BUILDS[build]}.items()]
    run(tool("cc"), "-O2", "-g", "-fno-reorder-blocks-and-partition", "-Wl,-q", *macros, "-o", build, "app.c")
    run(llvm_tool("llvm-bolt", 22), build, "-instrument", "--instrumentation-file=run", "-o", f"{build}.traced")
    return folder / build


@functools.cache
def profile(build, limit, ending):
    path = Path(f"{binary(build)}.{limit}.{ending}")
    if ending == "fdata":
        run(f"./{build}.traced", str(limit))
        path.with_name("run").rename(path)
    else:
        run(llvm_tool("llvm-bolt", 22), build, "-data", profile(build, limit, "fdata"), "-w", path, "-o", "/dev/null",
            *["--profile-use-dfs"] * (ending == "dfs"))
    return path


def pair(build, limit, old="fdata", new="fdata"):
    """The arguments that compare a run of the first build, in which `small` is rare, with another run."""
    return (profile("first", 10, old), profile(build, limit, new),
            "--old-binary", binary("first"), "--new-binary", binary(build))


FORMATS = [("fdata", "fdata"), ("yaml", "yaml"), ("fdata", "yaml"), ("dfs", "fdata")]


class Facts(DiffCase):
    def changed(self, report):
        return {f["new"] for f in report["functions"] if f["code_changed"]}

    def test_changed_code(self):
        for build, changed in (("constant", {"scaled"}), ("edited", {"choose"})):
            for formats in FORMATS:
                with self.subTest(build=build, formats=formats):
                    report = self.report(*pair(build, 10, *formats), status=1)
                    self.assertEqual((self.changed(report), report["changed_share_is_bound"]), (changed, False))
                    self.assertEqual(report["flipped_branches"], [])
                    self.assertIn("idle", [f["old"] for f in report["functions"] if f["match"]])

    def test_one_binary_shows_the_code_that_the_other_profile_does_not_fit(self):
        for build, changed in (("edited", {"choose"}), ("first", set())):
            old, new, *options = pair(build, 90)
            for option in (options[:2], options[2:]):
                self.assertEqual(self.changed(self.report(old, new, *option)), changed)

    def test_preaggregated_text_of_a_binary_that_bolt_wrote(self):
        self.command(llvm_tool("llvm-bolt", 22), binary("first"), "-data", profile("first", 10, "fdata"),
                     "--enable-bat", "--reorder-blocks=reverse", "-o", "optimised")
        start = int(re.search(r"(\w+) T main$", self.command(tool("nm"), "optimised").stdout, re.MULTILINE)[1], 16)
        self.write("a", f"F {start:x} {start + 60:x} 9\nB 0 {start:x} 9 0\n")
        done = self.boltprof("diff", "--binary=optimised", "a", "a")
        self.assertIn("no change", done.stdout)
        self.assertIn("before BOLT", done.stderr)

    def test_data_that_moved_is_no_change_of_code(self):
        self.write("loop.c", "int pad[PAD], items[99]; void use(int *); "
                   "int main(void) { for (int *at = items; at < items + 99; at++) use(at); return pad[0]; }")
        self.write("use.c", "void use(int *at) { ++*at; }")
        self.write("samples", "no_lbr\n1 main 0 5\n")
        for flags in ([], ["-no-pie", "-fno-pie"]):
            for pad in (1, 999):
                self.command(tool("cc"), "-O2", *flags, f"-DPAD={pad}", "-o", f"pad{pad}", "loop.c", "use.c")
            self.boltprof("diff", "--old-binary=pad1", "--new-binary=pad999", "samples", "samples", status=0)

    def test_a_new_layout_is_no_flip(self):
        report = self.report(*pair("inverted", 10))
        self.assertEqual((self.changed(report), report["flipped_branches"]), ({"choose"}, []))

    def test_a_flip_has_its_source_lines(self):
        for build in ("first", "edited", "inverted"):
            for formats in FORMATS:
                with self.subTest(build=build, formats=formats):
                    flip, = self.report(*pair(build, 90, *formats))["flipped_branches"]
                    self.assertEqual((flip["function"], flip["old_odds"], flip["new_odds"]), ("choose", 0.1, 0.9))
                    self.assertEqual([Path(flip[key]).name for key in ("source", "old_target_source",
                                                                       "new_target_source")],
                                     ["app.c:10", "app.c:13", "app.c:11"])
        self.assertIn("app.c:10 now goes to app.c:11, not app.c:13", self.diff(*pair("edited", 90)).stdout)

    def test_json_keeps_the_profiles_own_places(self):
        for ending in ("fdata", "yaml", "dfs"):
            arguments = pair("first", 90, ending, ending)
            without, = self.report(*arguments[:2])["flipped_branches"]
            self.assertLessEqual(without.items(), self.report(*arguments)["flipped_branches"][0].items())

    def test_still_valid_is_what_bolt_keeps(self):
        for build in ("constant", "edited", "inverted"):
            for formats in FORMATS:
                arguments = pair(build, 90, *formats)
                self.command(llvm_tool("llvm-bolt", 22), binary(build), "-data", arguments[0], "-w", "kept",
                             "-o", "/dev/null")
                kept = set(re.findall(r"- name: +'?([^'\n]+)", self.read("kept")))
                for options in [arguments[2:]] + [arguments[4:]] * (formats[0] == "fdata"):
                    with self.subTest(build=build, formats=formats, options=options):
                        report = self.report(*arguments[:2], *options)
                        share = sum(f["new_share"] for f in report["functions"] if f["new"] in kept)
                        self.assertAlmostEqual(report["still_valid"], share, 6)
                        self.assertEqual(report["still_valid_is_bound"], (build, formats[0]) == ("inverted", "dfs"))

    def test_u_shows_instructions_counts_and_lines(self):
        text = self.diff(*pair("constant", 90), "-u").stdout
        self.assertRegex(text, r"(?m)^-.*0x4d.*  # app.c:6\n\+.*0x4e")
        self.assertRegex(text, r"(?m)^-  Exec Count : 100\n\+  Exec Count : 900$")

    def test_threads_change_nothing(self):
        self.assertEqual(*(self.diff(*pair("edited", 90), "--format=json", f"-j{n}").stdout for n in (1, 4)))

    def test_a_binary_of_another_build_is_refused(self):
        for ending, words in (("fdata", "does not fit"), ("yaml", "build-id")):
            done = self.diff(*pair("edited", 10, ending, ending)[:2], "--binary", binary("edited"), status=2)
            self.assertRegex(done.stderr, f"first.10.{ending}: .*{words}.*--old-binary")


class InABrowser(PageCase):
    def test_blocks_hold_instructions_and_source(self):
        show = self.boltprof("show", "--format=html", "--function=choose", "--binary", binary("edited"),
                             profile("edited", 90, "yaml"))
        for done in (self.diff(*pair("edited", 90), "--format=html", "--function=choose"), show):
            page = self.open(done)
            page.run("document.querySelector('td .name').click()")
            self.assertIn("app.c:11  small(i);", page.texts(".source"))
            self.assertIn("call small", page.texts(".block div"))


def tearDownModule():
    FOLDER.cleanup()


if __name__ == "__main__":
    unittest.main()
