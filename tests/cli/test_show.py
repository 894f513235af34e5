"""boltprof-show: the summary, the stable dump, JSON, DOT and pprof."""

import gzip
import json
import os
import pty
import random
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from xml.etree import ElementTree

import example_program
import yaml
from harness import BIN, EXAMPLES, Case, tool

FDATA = """\
0 [unknown] 0 1 main 0 0 1
1 main 4 1 main 10 5 40
1 main 4 1 main 6 0 20
1 main 12 1 _ZN1a4workEi/1 0 0 30
1 _ZN1a4workEi/1 8 1 leaf 0 0 9
1 leaf 2 1 leaf 4 0 1
4 main 8 4 table 10 7
"""

ODD_NAMES = ['<b>&amp;"x', "a|b`c\\", "\x1b[31mred\x9b", "bad\udcff", "\\N\\l"]


def fdata_of(weights):
    escaped = {re.sub(r"([\\ ])", r"\\\1", name): weight for name, weight in weights.items()}
    return "".join(f"1 {name} 1 1 {name} 2 0 {weight}\n" for name, weight in escaped.items())


def weights_in_yaml(path):
    functions = yaml.safe_load(path.read_text())["functions"]
    return {function["name"]: sum(edge["cnt"] for block in function.get("blocks", [])
                                  for edge in block.get("succ", []) + block.get("calls", []))
            for function in functions}


class ShowCase(Case):
    def show(self, *arguments, **options):
        return self.boltprof("show", *arguments, **options).stdout

    def json(self, *arguments):
        return json.loads(self.show("--format=json", *arguments))


class Summary(ShowCase):
    def test_shares_of_the_largest_counts(self):
        name = self.write("a", fdata_of({f"f{i}": 2**63 - 1 for i in range(4)}))
        report = self.json(name)
        self.assertEqual([function["share"] for function in report["functions"]], [0.25] * 4)
        self.assertEqual([mark["functions"] for mark in report["spread"]], [2, 4, 4])
        self.assertIn("at least 18,446,744,073,709,551,615 branches", self.show(name))

    def test_a_weight_that_saturates_is_told(self):
        name = self.write("a", "".join(f"1 f {i} 1 f 9 0 {2**63 - 1}\n" for i in range(3)))
        self.assertIn("weights stopped at 2^64-1", self.boltprof("show", name).stderr)

    def test_long_names_fit_unless_asked_for(self):
        name = self.write("a", fdata_of({"_Z1f" + "i" * 40: 1}))
        self.assertTrue(self.show(name).endswith("  f(...)\n"))
        self.assertIn(", ".join(["int"] * 40), self.show("--function=f", name))
        self.assertIn("i" * 40, self.show("--no-demangle", name))

    def test_whole_summary(self):
        self.assertEqual(self.show("--top", "2", self.write("a.fdata", FDATA)), """\
File:       a.fdata
Format:     fdata, branches
Functions:  3
Weight:     100 branches and calls, 5.0% mispredicted
Spread:     50% in 1 function, 90% in 1, 99% in 2

 share     sum  weight  entries  function
 90.0%   90.0%      90        1  main
  9.0%   99.0%       9       30  a::work(int)/1
and 1 more; --top 0 lists all
""")

    def test_function_adds_callers_and_callees(self):
        self.write("a.fdata", FDATA)
        for pattern in ["a::work", "^_ZN1a", "a::work(int)/1"]:
            self.assertEqual(self.show("--function", pattern, "a.fdata").split("function\n")[1], """\
  9.0%    9.0%       9       30  a::work(int)/1
    callers:
      30  main
    callees:
      9  leaf
""")

    def test_no_demangle(self):
        self.assertIn("_ZN1a4workEi/1", self.show("--no-demangle", self.write("a.fdata", FDATA)))

    def test_yaml_names_its_build(self):
        header = yaml.safe_load((EXAMPLES / "v1.sort.yaml").read_text())["header"]
        self.assertRegex(self.show(EXAMPLES / "v1.sort.yaml"),
                         f"Binary: +shelf\nBuild id: +{header['binary-build-id']}\n")

    def test_samples(self):
        text = self.show(self.write("a.fdata", "no_lbr cycles:\n1 f 4 3\n1 g 0 1\n"))
        self.assertRegex(text, r"Events: +cycles.*\n.*\nWeight: +4 samples\n")
        self.assertRegex(text, r"75.0% +75.0% +3 +0  f\n")

    def test_profiles_without_counts(self):
        for content in ["", "1 f 1 1 f 2 0 0\n"]:
            self.write("a", content)
            self.assertIn("the profile counts no branches", self.show("a"))
            self.assertEqual([mark["functions"] for mark in self.json("a")["spread"]], [None] * 3)
            for option in ["--dump", "--format=json", "--format=dot"]:
                self.assertNotRegex(self.show(option, "a"), r"(?i)\b(nan|inf)\b")

    def test_sums_past_64_bits(self):
        self.write("a.fdata", fdata_of({name: 2**63 - 1 for name in "abc"}))
        self.assertEqual([function["weight"] for function in self.json("a.fdata")["functions"]], [2**63 - 1] * 3)

    def test_compressed_standard_input(self):
        self.assertIn("90.0%", self.show("-", stdin=gzip.compress(FDATA.encode())))

    def test_trouble(self):
        self.write("a.fdata", FDATA)
        self.write("bad.fdata", FDATA + "1 f x\n")
        self.write("old", "kept")
        for arguments, message in [([], "expected one profile, found 0"),
                                   (["a.fdata", "a.fdata"], "found 2"),
                                   (["absent"], "absent: No such file"),
                                   (["-o", "old", "bad.fdata"], "bad.fdata:8: "),
                                   (["--function", "(", "a.fdata"], "not a regular expression"),
                                   (["--format=xml", "a.fdata"], "format"),
                                   (["-o", "/dev/full", "a.fdata"], "No space left")]:
            done = self.boltprof("show", *arguments, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")
        self.assertEqual(self.read("old"), "kept")

    def test_warnings(self):
        self.write("a.fdata", FDATA)
        self.assertIn("no function matches 'zz'", self.boltprof("show", "--function=zz", "a.fdata").stderr)
        self.assertIn("--pass is ignored", self.boltprof("show", "--pass=x", "a.fdata").stderr)

    def test_odd_names_cannot_steer_a_terminal(self):
        self.write("a.fdata", fdata_of(dict.fromkeys(ODD_NAMES, 1)))
        for options in [[], ["--dump"], ["--format=json"], ["--format=dot"], ["--function=."]]:
            self.assertRegex(self.show(*options, "a.fdata"), r"\A[ -~\n]+\Z")


class Dump(ShowCase):
    def test_fdata(self):
        self.assertEqual(self.show("--dump", self.write("a.fdata", FDATA)), """\
Format:     fdata, branches

function a::work(int)/1
  +0x8 calls leaf: 9

function leaf
  +0x2 -> +0x4: 1

function main
  +0x4 -> +0x6: 20
  +0x4 -> +0x10: 40, mispredicted 5
  +0x12 calls a::work(int)/1: 30

outside any function
  [unknown]+0x0 calls main: 1
  main+0x8 accesses table+0x10: 7
""")

    def test_order_and_fids_do_not_matter(self):
        shuffle = random.Random(1).shuffle
        lines = (EXAMPLES / "v1.sort.fdata").read_text().splitlines(keepends=True)
        shuffle(lines)
        self.assertEqual(self.show("--dump", self.write("b", "".join(lines))),
                         self.show("--dump", EXAMPLES / "v1.sort.fdata"))
        text = re.sub(r"fid: +([1-9]\d*)", lambda found: f"fid: {999 - int(found[1])}",
                      (EXAMPLES / "v1.sort.yaml").read_text())
        header, *functions = text.removesuffix("...\n").split("  - name:")
        shuffle(functions)
        self.assertEqual(self.show("--dump", self.write("b", "  - name:".join([header, *functions]) + "...\n")),
                         self.show("--dump", EXAMPLES / "v1.sort.yaml"))

    def test_git_shows_one_changed_count_as_one_line(self):
        tool("git")
        text = (EXAMPLES / "v1.sort.yaml").read_text()
        self.write("p.yaml", text)
        self.shell("git init -q; git add p.yaml; echo '*.yaml diff=bolt' > .gitattributes;"
                   "git config diff.bolt.textconv 'boltprof-show --dump'")
        self.write("p.yaml", re.sub(r"(\{ bid: \d+, cnt: )\d+", r"\g<1>777777", text, count=1))
        changes = re.findall(r"^[-+] .*", self.command("git", "diff").stdout, re.M)
        self.assertEqual(len(changes), 2)
        self.assertRegex(changes[1], r"^\+    -> block \d+: 777777$")

    def test_narrowed(self):
        text = self.show("--dump", "--function=^leaf$", self.write("a.fdata", FDATA))
        self.assertEqual(text.split("\n\n")[1:],
                         ["function leaf\n    callers:\n      9  a::work(int)/1\n  +0x2 -> +0x4: 1\n"])


class Json(ShowCase):
    def test_weights_agree_with_an_independent_sum(self):
        for path in EXAMPLES.glob("*.yaml"):
            expected, report = weights_in_yaml(path), self.json(path)
            self.assertEqual({function["name"]: function["weight"] for function in report["functions"]}, expected)
            ranked, total = sorted(expected.values(), reverse=True), sum(expected.values())
            self.assertEqual((report["schema"], report["weight"]), (1, total))
            for function in report["functions"]:
                self.assertAlmostEqual(function["share"], function["weight"] / total)
            for mark in report["spread"]:
                self.assertGreaterEqual(100 * sum(ranked[:mark["functions"]]), mark["percent"] * total)
                self.assertLess(100 * sum(ranked[:mark["functions"] - 1]), mark["percent"] * total)

    def test_narrowed_dump(self):
        self.assertEqual(self.json("--dump", "--function=work", self.write("a.fdata", FDATA))["functions"], [
            {"name": "_ZN1a4workEi/1", "weight": 9, "share": 0.09, "entries": 30, "blocks": None, "hash": None,
             "callers": [{"name": "main", "count": 30}], "callees": [{"name": "leaf", "count": 9}],
             "text": "  +0x8 calls leaf: 9\n"}])

    def test_odd_names_stay_raw(self):
        report = self.json(self.write("a.fdata", fdata_of(dict.fromkeys(ODD_NAMES, 1))))
        self.assertCountEqual([function["name"] for function in report["functions"]],
                              [name.replace("\udcff", "\\xff") for name in ODD_NAMES])


class Dot(ShowCase):
    def drawn(self, *arguments):
        """The texts in each node, edge and cluster, as Graphviz draws them."""
        done = self.command(tool("dot"), "-Tsvg", stdin=self.show("--format=dot", *arguments))
        self.assertEqual(done.stderr, "")
        texts = defaultdict(list)
        for group in ElementTree.fromstring(done.stdout).findall(".//{*}g"):
            texts[group.get("class")].append(" ".join(text.text.strip() for text in group.findall("{*}text")))
        return texts

    def test_call_graph(self):
        drawn = self.drawn("--top=2", self.write("a.fdata", FDATA))
        self.assertEqual((drawn["node"], drawn["edge"]), (["main 90.0%", "a::work(int)/1 9.0%"], ["30"]))

    def test_control_flow_of_fdata(self):
        drawn = self.drawn("--function=main", self.write("a.fdata", FDATA))
        self.assertCountEqual(drawn["node"], ["+0x0: 40", "+0x6: 20", "+0x10: 40 calls a::work(int)/1: 30"])
        self.assertCountEqual(drawn["edge"], ["20", "40"])

    def test_a_profile_and_its_log_have_the_same_edges(self):
        edges = [sorted(filter(None, self.drawn("--function=.", "--top=0", EXAMPLES / f"v1.sort.{ending}")["edge"]))
                 for ending in ("yaml", "dump")]
        self.assertGreater(len(edges[0]), 20)
        self.assertEqual(*edges)

    def test_a_huge_function_is_cut_down(self):
        self.write("a.fdata", "".join(f"1 f {2 * n + 1:x} 1 f {2 * n + 2:x} 0 {n + 1}\n" for n in range(249)))
        self.assertIn("50 colder blocks not drawn", self.drawn("--function=f", "a.fdata")["node"])
        self.assertEqual(len(self.drawn("--function=f", "--top=0", "a.fdata")["node"]), 250)

    def test_odd_names_stay_text(self):
        self.assertCountEqual(self.drawn("--dump", self.write("a", fdata_of(dict.fromkeys(ODD_NAMES, 1))))["cluster"],
                              ['<b>&amp;"x', "a|b`c\\", "\\x1b[31mred\\xc2\\x9b", "bad\\xff", "\\N\\l"])


def fields(data):
    """A protocol buffer's values by field number."""
    stream, found = iter(data), defaultdict(list)

    def varint(byte):
        return byte if byte < 128 else byte - 128 + (varint(next(stream)) << 7)

    for first in stream:
        number, wire = divmod(varint(first), 8)
        value = varint(next(stream))
        found[number].append({0: lambda: value, 2: lambda: bytes(next(stream) for _ in range(value))}[wire]())
    return found


class Pprof(ShowCase):
    def decoded(self, name):
        """For each sample type, the values by stack."""
        profile = fields(gzip.decompress((self.dir / name).read_bytes()))
        strings = [string.decode() for string in profile[6]]
        self.assertEqual(strings[0], "")
        functions = {entry[1][0]: strings[entry[2][0]] for entry in map(fields, profile[5])}
        locations = {entry[1][0]: functions[fields(entry[4][0])[1][0]] for entry in map(fields, profile[4])}
        types = {strings[fields(entry)[1][0]]: Counter() for entry in profile[1]}
        for sample in map(fields, profile[2]):
            for values, value in zip(types.values(), sample[2]):
                values[tuple(locations[location] for location in sample[1])] += value
        return {name: dict(+values) for name, values in types.items()}

    def test_weights_and_calls(self):
        self.write("a.fdata", FDATA)
        self.shell("boltprof-show --format=pprof a.fdata > piped")
        for name in ["out.pprof", "out.pb.gz"]:
            self.show("--format=pprof", "-o", name, "a.fdata")
        self.show("--format=pprof", "-o", "out.zst", "a.fdata")
        self.shell(f"{tool('zstd')} -dc out.zst | gzip > repacked")
        for name in ["piped", "out.pprof", "out.pb.gz", "repacked"]:
            self.assertEqual(self.decoded(name), {
                "branches": {("main",): 90, ("a::work(int)/1",): 9, ("leaf",): 1},
                "calls": {("a::work(int)/1", "main"): 30, ("leaf", "a::work(int)/1"): 9}})

    def test_the_real_pprof_opens_it(self):
        pprof = [shutil.which("pprof")] if shutil.which("pprof") else [tool("go"), "tool", "pprof"]
        self.show("--format=pprof", "-o", "out", EXAMPLES / "v1.sort.yaml")
        table = self.command(*pprof, "-top", "-nodefraction=0", "out").stdout
        flat = {name: int(weight) for weight, name in re.findall(r"^ *([1-9]\d*) .*%  (\S+)$", table, re.M)}
        self.assertEqual(flat, dict(+Counter(weights_in_yaml(EXAMPLES / "v1.sort.yaml"))))
        calls = self.command(*pprof, "-traces", "-sample_index=calls", "out").stdout
        self.assertRegex(calls, r"\b1 +fill_shelf\n +main\n")

    def test_binary_output_stays_off_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        done = subprocess.run([BIN / "boltprof-show", "--format=pprof", EXAMPLES / "v1.sort.yaml"],
                              stdout=theirs, stderr=subprocess.PIPE, text=True, timeout=60)
        self.assertEqual(done.returncode, 2)
        self.assertIn("give -o FILE", done.stderr)


class Preaggregated(ShowCase):
    def test_the_binary_names_the_functions(self):
        binary = example_program.binary()
        address, = re.findall(r"^(\w+) T main$", self.command(tool("nm"), binary).stdout, re.M)
        self.write("a", f"E cycles\nS {int(address, 16) + 1:x} 7\n")
        self.assertIn("--binary", self.boltprof("show", "a", status=2).stderr)
        self.assertTrue(self.show("--dump", "--binary", binary, "a").endswith("\nfunction main\n  +0x1: 7\n"))
