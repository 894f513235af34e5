"""boltprof-check --binary and boltprof-merge --binary, on the example program."""

import json
import re

import example_program as program
from harness import llvm_tool, tool
from merge_case import MergeCase
from profiles import fdata_counts, yaml_counts


def weights(text):
    """Of each function of fdata."""
    result = {}
    for key, count in fdata_counts(text).items():
        if key[0] == "1" and key[-1] != "mis":
            result[key[1]] = result.get(key[1], 0) + count
    return result


class WithBinary(MergeCase):
    def setUp(self):
        super().setUp()
        self.binary = program.binary()
        self.fdata, self.yaml = program.fdata_profile().read_text(), program.yaml_profile().read_text()
        self.weights = weights(self.fdata)
        self.hot = max(self.weights, key=self.weights.get)
        self.local = max((name for name in self.weights if name.endswith("/1")), key=self.weights.get)
        self.cold = min(self.weights, key=self.weights.get)

    def spoiled(self, name):
        return self.fdata + f"1 {name} fffff 1 {name} 1 0 1\n"

    def preaggregated(self, count):
        """A call of the hottest function from outside."""
        symbols = self.command(tool("nm"), self.binary).stdout
        address = re.search(rf"^(\w+) \w {self.hot.split('/')[0]}$", symbols, re.M)[1]
        return f"B 0 {address} {count} 0\n"


class Check(WithBinary):
    def check(self, text, *options, status=0):
        done = self.boltprof("check", "--binary", self.binary, "--format=json", *options, "-", stdin=text,
                             status=status)
        return json.loads(done.stdout)["files"][0]

    def test_fresh_profiles_fit(self):
        for text, same_id in ((self.fdata, None), (self.yaml, True), (self.preaggregated(5), None)):
            result = self.check(text, "--max-stale=0", "--strict")["binary"]
            self.assertEqual([result[key] for key in ("stale_share", "missing_share", "functions", "same_build_id")],
                             [0, 0, [], same_id])

    def test_the_stale_weight_is_that_of_llvm_bolt(self):
        old = program.fdata_profile(version=2)
        self.command(llvm_tool("llvm-bolt", 22), self.binary, f"--data={old}", "-w", "used.yaml", "-o", "/dev/null")
        used = {key[0] for key in yaml_counts(self.read("used.yaml"))}
        result = self.check(old.read_text(), status=1)["binary"]
        all_weights = weights(old.read_text())
        self.assertCountEqual([function["name"] for function in result["functions"]], all_weights.keys() - used)
        self.assertAlmostEqual(result["stale_share"] + result["missing_share"],
                               sum(all_weights[name] for name in all_weights.keys() - used) / sum(all_weights.values()))

    def test_the_percentage_that_llvm_bolt_prints(self):
        self.write("old", self.spoiled(self.hot) + f"1 gone 1 1 gone 2 0 {sum(self.weights.values())}\n")
        done = self.command(llvm_tool("llvm-bolt", 22), self.binary, "--data=old", "-o", "/dev/null")
        stale, total = map(int, re.search(r"(\d+) out of (\d+) samples", done.stdout + done.stderr).groups())
        self.assertAlmostEqual(self.check(self.read("old"), status=1)["binary"]["bolt_stale_share"], stale / total)
        self.assertIn(f"({stale / total:.1%} stale, as llvm-bolt counts)",
                      self.boltprof("check", "--binary", self.binary, "old", status=1).stdout)

    def test_the_limit(self):
        total = sum(self.weights.values())
        text = self.fdata + f"1 gone 1 1 gone 2 0 {total}\n"
        self.assertEqual(self.check(text, "--max-stale=50")["binary"]["functions"],
                         [{"name": "gone", "kind": "missing", "share": 0.5,
                           "reason": "the binary has no function of this name"}])
        for options in (["--max-stale=49.9"], [], ["--bolt=22"], ["--fleet"]):
            findings = self.check(text, *options, status=1)["findings"]
            self.assertEqual([finding["code"] for finding in findings], ["stale"])
        self.assertEqual(self.check(self.spoiled(self.cold))["binary"]["function_count"], 1)
        self.assertEqual(self.check("B 10 20 5 0\n", status=1)["binary"]["missing_share"], 1)

    def test_another_build_id_is_a_warning(self):
        result = self.check(re.sub(r"build-id: .*", "build-id: 0a1b", self.yaml))
        self.assertIn("other-build-id", [finding["code"] for finding in result["findings"]])
        self.assertIs(result["binary"]["same_build_id"], False)

    def test_two_names_of_one_function(self):
        other = self.local.replace("/1", "/shelf.c/1")
        result = self.check(self.fdata + self.fdata.replace(self.local, other), "--strict", status=1)
        self.assertRegex(result["findings"][0]["message"], f"'{self.local}' and '{other}' are one function")

    def test_text_and_annotations(self):
        self.write("old one", self.spoiled(self.hot) + "1 _Z3\x1bopv 1 1 f 0 0 9\n")
        text = self.boltprof("check", "--binary", self.binary, "old one", status=1).stdout
        self.assertRegex(text, rf"(?s)old one: error: .* is stale or missing on .*build-id.*\n +[\d.]+% {self.hot}: .*"
                               r"\\x1bop\(\): the binary has no.*--binary OLD_BINARY -o new.fdata 'old one'")
        self.assertEqual(self.boltprof("check", "-q", "--binary", self.binary, "old one", status=1).stdout,
                         text.splitlines(True)[0])
        self.assertRegex(self.boltprof("check", "--format=github", "--binary", self.binary, "old one", status=1).stdout,
                         rf"^::error file=old one,title=boltprof-check stale::.*%25 {self.hot}: .*--onto.*\n$")
        self.assertIn("not checked: whether the counts fit your binary", self.boltprof("check", "old one").stdout)

    def test_a_damaged_file_gets_no_shares(self):
        self.assertIsNone(self.check(self.fdata + "1 cut", status=1)["binary"])

    def test_unusable_binaries(self):
        self.write("a", self.fdata)
        self.command(tool("strip"), self.binary, "-o", "stripped")
        self.command(llvm_tool("llvm-bolt", 22), self.binary, "-o", "bolted")
        cases = {"--binary=stripped": "symbol table", "--binary=bolted": "give the original", "--binary=a": "ELF",
                 "--max-stale=1": "needs --binary"}
        for name in ("check", "merge"):
            for option, message in cases.items():
                self.assertIn(message, self.boltprof(name, option, "a", status=2).stderr)


class Merge(WithBinary):
    def setUp(self):
        super().setUp()
        self.options = ["--binary", self.binary]

    def test_inputs_that_fit_merge_as_ever(self):
        for text in (self.fdata, self.yaml, self.preaggregated(3)):
            for more in ([], ["--normalize"], ["--weighted-input=0.3,a"]):
                self.assertMerges([text, text], self.merge(text, text, options=more).stdout, self.options + more)

    def test_an_input_that_does_not_fit(self):
        samples = f"no_lbr\n1 {self.hot} 0 9\n"
        cases = [(self.fdata, program.fdata_profile(version=2).read_text()),
                 (self.yaml, program.yaml_profile(version=2).read_text()),
                 (self.fdata, self.spoiled(self.hot)), (samples, samples.replace(" 0 ", " fffff "))]
        for good, bad in cases:
            self.assertRefused([good, bad], "b: it does not fit .*shelf: .*, as in '", self.options)
            done = self.merge(good, bad, options=[*self.options, "--skip-bad"])
            self.assertIn("skipped b", done.stderr)
            self.assertEqual(done.stdout, self.merge(good).stdout)

    def test_another_build_id(self):
        text = re.sub(r"build-id: .*", "build-id: 0a1b", self.yaml)
        self.assertRefused([text], "a: its build-id is 0a1b", self.options)
        self.assertIn("warning: its build-id", self.merge(text, options=[*self.options, "--format=fdata"]).stderr)

    def test_a_stale_function_does_not_spoil_the_other_inputs(self):
        options = [*self.options, "--max-stale=100"]
        done = self.merge(self.fdata, self.spoiled(self.hot), options=options)
        self.assertIn(f"stale in 1 function, such as '{self.hot}'", done.stderr)
        self.assertEqual(weights(done.stdout), {name: weight * (1 + (name != self.hot))
                                                for name, weight in self.weights.items()})
        self.assertMerges([self.spoiled(self.hot)] * 2, self.merge(*[self.spoiled(self.hot)] * 2).stdout, options)

    def test_aliases_get_one_name(self):
        for text in (self.fdata, self.yaml):
            other = text.replace(self.local, self.local.replace("/1", "/shelf.c/1"))
            done = self.merge(text, other, options=self.options)
            counts = yaml_counts if text is self.yaml else fdata_counts
            self.assertEqual(counts(done.stdout), counts(text) + counts(text))

    def test_formats_add_up_as_fdata(self):
        texts = [self.fdata, self.yaml, self.preaggregated(7)]
        self.assertRefused(texts, "--format=fdata", self.options)
        self.assertRefused([self.yaml], "needs their binary", ["--format=fdata"])
        merged = self.merge(*texts, options=[*self.options, "--format=fdata"]).stdout
        self.assertEqual(merged, self.merge(*texts[::-1], options=[*self.options, "--format=fdata", "-j1"]).stdout)
        self.command(llvm_tool("llvm-bolt", 22), self.binary, "--data", self.write("sum", merged), "-w", "sum.yaml",
                     "-o", "/dev/null")
        found, once = yaml_counts(self.read("sum.yaml")), yaml_counts(self.yaml)
        edges = [key for key in once if len(key) == 3 and isinstance(key[2], int)]
        self.assertGreater(len(edges), 50)
        self.assertEqual([found[edge] for edge in edges], [2 * once[edge] for edge in edges])
        self.assertEqual(found[self.hot, "exec"], 2 * once[self.hot, "exec"] + 7)

    def test_samples_of_yaml_and_fdata_do_not_add_up(self):
        samples = self.write("samples", f"no_lbr\n1 {self.hot} 0 9\n")
        self.command(llvm_tool("llvm-bolt", 22), self.binary, "--data", samples, "-w", "s.yaml", "-o", "/dev/null")
        self.assertRefused([self.read(samples), self.read("s.yaml")], "BOLT scales", [*self.options, "--format=fdata"])
