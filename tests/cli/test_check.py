"""boltprof-check on single files: its findings, exit statuses and forms of output."""

import json
import os

import bolt_edits
import example_program
from harness import EXAMPLES, SHARED, Case, llvm_tool, needs_shared, tool

HEADER = """---
header:
  profile-version: 1
  binary-name:     app
  profile-flags:   [ lbr ]
  dfs-order:       false
  hash-func:       xxh3
functions:
"""


def function(name, fid, *blocks, more=""):
    """Takes five lines, and one for each block."""
    return (f"  - name:            {name}\n    fid:             {fid}\n    hash:            0x1\n"
            f"    exec:            5\n    nblocks:         2\n{more}"
            + ("    blocks:\n" if blocks else "") + "".join(f"      - {{ insns: 1, {block} }}\n" for block in blocks))


def profile(*functions):
    return HEADER + "".join(functions) + "...\n"


RECORDS = "".join(f"1 main {offset:x} 1 work 0 1 20\n" for offset in range(16, 26))


class CheckCase(Case):
    def check(self, *arguments, **options):
        return self.boltprof("check", *arguments, **options)

    def findings(self, text, *options, status=0):
        """Each finding but the notes, as (line, severity, code)."""
        self.report, = json.loads(self.check("--format=json", *options, self.write("in", text),
                                             status=status).stdout)["files"]
        return [(found["line"], found["severity"], found["code"]) for found in self.report["findings"]
                if found["severity"] != "note"]


class Findings(CheckCase):
    def test_every_fault_of_fdata(self):
        text = "1 f 0 1 g 0 0 1\n1 f zz 1 g 0 0 1\n\n1 f 4 1 g 0 9 1\n1 f 8 1 g 0 0\n1 f c 1 g 0 0 1"
        self.assertEqual(self.findings(text, status=1), [
            (2, "error", "malformed"), (3, "warning", "skipped-line"), (4, "warning", "more-mispredictions"),
            (5, "error", "malformed"), (6, "error", "no-last-newline")])

    def test_every_fault_of_yaml(self):
        text = profile(function("a", 1, "bid: 2", "bid: 0, succ: [ { bid: 1, cnt: 1, mis: 2 } ]"),
                       function("'a(*2)'", 2), function("b", 2, "bid: x"),
                       function("c", 3, "bid: 0, calls: [ { off: 0, fid: 2, cnt: 1 } ], succ: [ { bid: 2, cnt: 1 } ]",
                                more="    inline_tree: [ { g: 1 } ]\n"))
        self.assertEqual(self.findings(text.removesuffix("...\n"), status=1), [
            (15, "error", "block-beyond-nblocks"), (16, "warning", "more-mispredictions"),
            (17, "error", "repeated-name"), (22, "error", "repeated-fid"), (28, "error", "malformed"),
            (34, "warning", "probes-without-table"), (36, "warning", "successor-beyond-nblocks"),
            (36, "error", "no-end-marker")])

    def test_a_file_like_the_last_one_hides_nothing(self):
        """The readers' fast paths serve only lines and shapes that they have seen."""
        for bad, line in ((RECORDS.replace("14 1 work 0 1 ", "14 1 work 0 21 "), 5),
                          (RECORDS.replace("14 1 work", "14 1 work(*2)"), 5),
                          (RECORDS.replace("1 main 14", "\n1 main 14"), 5),
                          ((EXAMPLES / "v1.sort.yaml").read_text().replace("cnt: 1 }", "cnt: 1, mis: 2 }", 1), 23)):
            files = self.write("good", RECORDS), self.write("bad", bad), "bad", "bad"
            done = self.check("-q", "-j1", *files)
            self.assertEqual([found.split(" ")[0] for found in done.stdout.splitlines()], [f"bad:{line}:"] * 3)

    def test_what_we_forgive_fails_only_for_a_release(self):
        text = RECORDS + "\n" + RECORDS
        self.assertEqual(self.findings(text), [(11, "warning", "skipped-line")])
        self.assertEqual(self.findings(text, "--strict", status=1), [(11, "warning", "skipped-line")])
        self.assertEqual(self.findings(text, "--bolt=22", status=1), [(11, "error", "skipped-line")])

    def test_what_a_release_forgives_fails_only_for_us(self):
        text = RECORDS + "1 main 10 1 work 0 0 -3\n"
        self.assertEqual(self.findings(text, status=1), [(11, "error", "negative-count")])
        self.assertEqual(self.findings(text, "--bolt=22"), [(11, "warning", "negative-count")])

    def test_unknown_keys(self):
        for key, hint in (("exce", "(did you mean 'exec'?)"), ("NBlocks", "(did you mean 'nblocks'?)"),
                          ("inline-tree", "(did you mean 'inline_tree'?)"), ("insns", "(it belongs to the block)"),
                          ("owner", "function;"), ("k" * 500, "function;")):
            with self.subTest(key):
                text = profile(function("a", 1, more=f"    {key}: 1\n"))
                self.assertEqual(self.findings(text, "--bolt=22"), [(14, "warning", "unknown-key")])
                self.assertIn(hint, self.report["findings"][-1]["message"])
                self.assertEqual(self.findings(text, "--bolt=19", status=1), [(14, "error", "unknown-key")])

    def test_no_counts(self):
        self.assertEqual(self.findings(profile()), [(None, "warning", "no-counts")])
        self.assertEqual(self.findings("1 f 0 1 g 0 0 0\n"), [(None, "warning", "no-counts")])
        self.assertEqual(self.findings("", status=1), [(None, "error", "empty")])

    def test_what_is_no_profile(self):
        self.assertEqual(self.findings((EXAMPLES / "v1.sort.dump").read_text(), status=1),
                         [(None, "error", "not-a-profile")])
        self.assertEqual(self.findings("PERFILE2\0\0\n", status=1), [(1, "error", "malformed")])
        self.assertEqual([found[1] for found in self.findings(bolt_edits.compressed(RECORDS)[:-9], status=1)],
                         ["error"])

    def test_lists_are_bounded(self):
        self.assertEqual(len(self.findings(RECORDS + "1 x\n" * 100_000, status=1)), 1001)
        self.assertIn("limit of 1000 faults", self.report["findings"][-1]["message"])
        self.assertEqual(len(self.findings("1 f 0 1 g 0 2 1\n" * 5000)), 100)
        self.assertIn("and 4,900 more", self.report["findings"][-1]["message"])

    def test_writers_and_readers(self):
        self.assertEqual(self.findings((EXAMPLES / "v1.sort.yaml").read_text(), "--strict"), [])
        self.assertEqual((self.report["written_by"], self.report["read_by"]), ([21, 22], [20, 21, 22]))
        self.assertEqual(self.report["format"], "yaml")
        self.findings(profile(function("a", 1, more="    guid: 0x1\n")))
        self.assertEqual((self.report["written_by"], self.report["read_by"]), ([19], [19, 20, 21, 22]))
        self.findings("E cycles\nS 10 1\n", "--strict")
        self.assertEqual((self.report["written_by"], self.report["read_by"]), (None, [21, 22]))


class Output(CheckCase):
    def test_text(self):
        self.write("app.yaml", profile(function("a", 1, more="    extern: 1\n")))
        self.assertEqual(self.check("--bolt", 19, "app.yaml", status=1).stdout, """\
app.yaml:14: error: the function key 'extern' is known only to BOLT 21, 22; fatal in BOLT 15-19
app.yaml: YAML, with the keys of BOLT 21, 22
  BOLT 19: rejects it at line 14
    repair: boltprof-merge --for-bolt 19 -o repaired.yaml app.yaml
1 file: 1 error, 0 warnings
""")
        self.assertRegex(self.check("app.yaml").stdout, r"BOLT 15, 16: rejects it\n.*line 6: .*'dfs-order'.*\n"
                                                        r" +no rewrite helps(.|\n)*not run.*BOLT 17, 18, 20, 21\n")
        self.assertRegex(self.check("--bolt", 21, "app.yaml").stdout, r"not run.*BOLT 21\n")
        self.assertEqual(self.check("-q", "app.yaml").stdout, "")

    def test_github(self):
        name = self.write("a,b:\n%.fdata", RECORDS + "1 f 100% 1 g 0 0 1\n")
        self.assertEqual(self.check("--format=github", name, status=1).stdout,
                         "::error file=a%2Cb%3A\\x0a%25.fdata,line=11,title=boltprof-check malformed::expected a hex "
                         "offset without 0x, found '100%25'; fatal in BOLT\n")

    def test_hostile_names_stay_text(self):
        name = self.write("-it's, $(touch owned) `x`.fdata", RECORDS + "\n" + RECORDS)
        self.findings(b"1 f \x1b[2J\xff 1 g 0 0 1\n", status=1)
        self.assertNotIn("\x1b", self.check("in", status=1).stdout)
        done = self.check("--bolt=22", "--", name, status=1)
        self.shell(done.stdout.split("repair: ")[1].splitlines()[0])
        self.assertEqual(sorted(os.listdir(self.dir)), [name, "in", "repaired.fdata"])

    def test_directories_lists_and_standard_input(self):
        for name in ("z", "hosts/b", "hosts/a/1", "listed"):
            self.write(name, RECORDS)
        self.check("--format=json", "-o", "out", "z", "hosts", "-", "-f", self.write("list", "listed"), stdin=RECORDS)
        self.assertEqual([report["file"] for report in json.loads(self.read("out"))["files"]],
                         ["z", "hosts/a/1", "hosts/b", "<stdin>", "listed"])

    def test_trouble(self):
        done = self.check("absent", self.write("bad", "x\n"), status=2)
        self.assertEqual(done.stderr, "boltprof-check: absent: No such file or directory\n")
        self.assertIn("bad:1: error", done.stdout)
        self.assertIn("no input files", self.check(status=2).stderr)
        self.assertIn("from 15 to 22", self.check("--bolt=14", "bad", status=2).stderr)
        self.check("-o", "/dev/full", "bad", status=2)


class Examples(CheckCase):
    def test_ci_step(self):
        script = EXAMPLES.parent / "ci/profile-check.sh"
        self.write("app.yaml", (EXAMPLES / "v1.sort.yaml").read_text())
        self.command(script, "19 22", "app.yaml", status=1)
        self.assertEqual(self.command(script, "22", "app.yaml").stdout, "")
        self.assertIn("::error file=app.yaml,line=16", self.command(script, "19", "app.yaml", status=1).stdout)

    def test_pre_commit_hook_judges_what_is_staged(self):
        tool("git")
        commit = "git -c user.name=test -c user.email=test@example.com commit -qm profile"
        self.shell(f"git init -q; cp '{EXAMPLES.parent}/pre-commit' .git/hooks; git config boltprof.bolt 22")
        self.write("profiles/my app.fdata", RECORDS + "\n" + RECORDS)
        self.write("notes.yaml", "not: a profile\n")
        self.shell("git add .")
        self.write("profiles/my app.fdata", RECORDS)
        self.assertIn("profiles/my app.fdata:11: error", self.shell(commit, status=1).stderr)
        self.shell(f"git add .; {commit}; git rm -qr profiles; {commit}")


@needs_shared
class RealProfiles(CheckCase):
    def test_none_has_an_error(self):
        tool("zstd")
        self.shell(f"tar -xf {SHARED}/corpus/packer.tar.zst; tar -xf {SHARED}/corpus/compiler.tar.zst; rm *.dump")
        done = self.check("-q", ".", *(SHARED / "public/bolt-tests").glob("*.zst"))
        self.assertEqual(done.stdout, "")

    def test_a_corpus_profile_fitted_for_19_passes_its_parser(self):
        """Without the profile's own binary nothing can match, but every key is still parsed."""
        tool("zstd")
        self.shell(f"tar -xf {SHARED}/corpus/packer.tar.zst")
        load = [llvm_tool("llvm-bolt", 19), example_program.binary(), "-o", "/dev/null", "--data"]
        self.assertIn("unknown key 'extern'", self.command(*load, "packer-1.5.7.level3.yaml", status=1).stderr)
        self.boltprof("merge", "--for-bolt", 19, "-o", "fitted.yaml", "packer-1.5.7.level3.yaml")
        self.command(*load, "fitted.yaml")
