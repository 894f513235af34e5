"""boltprof-check and --for-bolt, beside what the real releases of BOLT do."""

import json
import re

import bolt_edits
import bolt_verdicts
import example_program
from example_program import RELEASES
from harness import ROOT, Case

EXPECTED = {"whole": "whole", "stale": "partial", "ignores": "partial", "rejects": "rejected"}

# 15 and 16 write the same keys and different hashes. Nothing in the file says which wrote it.
INVISIBLE = {("15.yaml: unchanged", 16), ("16.yaml: unchanged", 15)}


class Differential(Case):
    def compare(self, profiles, verdicts):
        trials = list(bolt_verdicts.trials())
        self.assertEqual({(trial.name, trial.release) for trial in trials}, set(verdicts))
        for release in RELEASES:
            own = [trial for trial in trials if trial.release == release]
            paths = [self.write(f"{release}/{i}", trial.edit.apply(profiles[trial.profile]))
                     for i, trial in enumerate(own)]
            done = self.boltprof("check", "--bolt", release, "--format=json", *paths, status=1)
            for trial, report in zip(own, json.loads(done.stdout)["files"], strict=True):
                with self.subTest(trial.name, release=release):
                    ours, = report["releases"]
                    if (trial.name, release) in INVISIBLE:
                        self.assertIn("same release wrote it", ours["caveat"])
                        continue
                    self.assertEqual(ours["verdict"], EXPECTED[verdicts[trial.name, release]], report["findings"])
                    may_be_cut = "no end marker" in trial.name
                    self.assertEqual(report["errors"] == 0, ours["verdict"] == "whole" and not may_be_cut)

    def test_recorded_verdicts(self):
        self.compare(bolt_verdicts.recorded_profiles(), bolt_verdicts.recorded_verdicts())

    def test_installed_releases(self):
        profiles = bolt_verdicts.fresh_profiles()
        self.compare(profiles, bolt_verdicts.live_verdicts(profiles))

    def test_every_offered_repair_works(self):
        profiles = bolt_verdicts.recorded_profiles()
        repaired = 0
        for release in (15, 19):
            trials = [trial for trial in bolt_verdicts.trials() if trial.release == release]
            paths = [self.write(f"in/{i}", trial.edit.apply(profiles[trial.profile])) for i, trial in enumerate(trials)]
            done = self.boltprof("check", "--bolt", release, "--format=json", *paths, status=1)
            for trial, report in zip(trials, json.loads(done.stdout)["files"]):
                if repair := report["releases"][0].get("repair"):
                    with self.subTest(trial.name, release=release):
                        self.shell(f"{repair}; boltprof-check --bolt {release} repaired.*; rm repaired.*")
                        repaired += 1
        self.assertGreater(repaired, 100)


class ForBolt(Case):
    def setUp(self):
        super().setUp()
        self.profiles = bolt_verdicts.recorded_profiles()

    def fit(self, release, text, status=0):
        return self.boltprof("merge", "--for-bolt", release, self.write("in", text), status=status)

    def edited(self, name, profile="22.yaml"):
        edits = bolt_edits.YAML if profile.endswith("yaml") else bolt_edits.PREAGGREGATED
        return next(edit for edit in edits if edit.name == name).apply(self.profiles[profile])

    def test_drops_only_what_the_release_cannot_read(self):
        whole = self.boltprof("merge", self.write("in", self.profiles["22.yaml"])).stdout
        done = self.fit(19, self.profiles["22.yaml"])
        self.assertEqual(done.stdout, bolt_edits.without("extern")(whole))
        self.assertEqual(done.stderr, "boltprof-merge: for BOLT 19, dropped the function key 'extern' in "
                                      f"{whole.count('extern:')} places\n")
        done = self.fit(22, self.profiles["22.yaml"])
        self.assertEqual((done.stdout, done.stderr), (whole, ""))

    def test_llvm_bolt_19_makes_of_the_result_what_it_makes_of_its_own(self):
        fitted = self.fit(19, example_program.yaml_profile(22).read_text()).stdout
        own = example_program.yaml_profile(19).read_text()
        counts, _ = bolt_verdicts.understanding(19, fitted, False)
        self.assertIn("cnt:", counts)
        self.assertEqual(counts, bolt_verdicts.understanding(19, own, False)[0])

    def test_probes_stay_or_go_together(self):
        for form, kept_by in ((19, {19}), (20, {20, 21}), (22, {20, 21, 22})):
            for release in range(18, 23):
                with self.subTest(form=form, release=release):
                    done = self.fit(release, self.edited(f"probes of {form}"))
                    keys = re.findall(r"\b(?:guid|\w*probes|inline_tree|pseudo_probe_desc):", done.stdout)
                    self.assertEqual(len(keys), 3 if release in kept_by else 0)
                    self.assertEqual("probes' in 1 place" in done.stderr, release not in kept_by)

    def test_unknown_keys_go_and_known_probes_stay(self):
        done = self.fit(22, bolt_edits.in_checksum("owner: me")(self.edited("probes of 22")))
        self.assertIn("dropped the function key 'owner' in 1 place", done.stderr)
        self.assertNotIn("owner", done.stdout)
        self.assertIn("inline_tree", done.stdout)

    def test_undoes_what_merge_fdata_adds_to_old_profiles(self):
        text = bolt_edits.in_header("dfs-order: true\n  hash-func: std-hash")(self.profiles["16.yaml"])
        done = self.fit(16, text)
        self.assertEqual(done.stdout, self.boltprof("merge", self.write("in", self.profiles["16.yaml"])).stdout)
        self.assertIn("only if it wrote the inputs", done.stderr)

    def test_refusals_leave_the_output_alone(self):
        cases = [
            (16, self.profiles["22.yaml"], "address order"),
            (17, self.profiles["22.yaml"], "cannot compute xxh3"),
            (22, self.profiles["16.yaml"], "std-hash of another release"),
            # As merge-fdata 19 writes it.
            (16, bolt_edits.without("hash-func")(self.edited("dfs-order true", "19.yaml")), "another release"),
            (22, "", "no counts"),
            (22, self.edited("functions without a value"), "no counts"),
            (19, self.edited("trace", "branches.pa"), "does not read 'T' records"),
            (22, self.edited("sample among branches", "branches.pa"), "either samples or branches"),
            (14, self.profiles["22.fdata"], "from 15 to 22"),
        ]
        for release, text, reason in cases:
            with self.subTest(reason):
                done = self.boltprof("merge", "--for-bolt", release, self.write("in", text), "-o",
                                     self.write("out", "old"), status=2)
                self.assertIn(reason, done.stderr)
                self.assertEqual(self.read("out"), "old")

    def test_preaggregated_text(self):
        done = self.fit(19, "E cycles\nB 10 20 3 1\n")
        self.assertEqual(done.stdout, "B 10 20 3 1\n")
        self.assertIn("dropped the 'E' records", done.stderr)
        done = self.fit(22, "E cycles\nT 10 20 30 3 1\n")
        self.assertEqual(done.stdout, "E cycles\nT 10 20 30 3\n")
        self.assertIn("dropped the mispredictions", done.stderr)

    def test_says_which_releases_were_not_run(self):
        self.assertIn("did not run BOLT 20", self.fit(20, self.profiles["22.fdata"]).stderr)


class Page(Case):
    """docs/releases.md shows the tables of schema.h."""

    def setUp(self):
        super().setUp()
        self.schema = (ROOT / "common/model/schema.h").read_text()
        self.page = (ROOT / "docs/releases.md").read_text()

    def assert_table(self, heading, rows):
        table = self.page.split(f"## {heading}\n")[1].split("\n## ")[0]
        self.assertEqual([line for line in table.splitlines() if line.startswith("| ")][1:], rows)

    def test_keys(self):
        self.assert_table("Keys", key_rows(self.schema))

    def test_releases(self):
        self.assert_table("Releases", release_rows(self.schema))

    def test_the_releases_marked_as_run_are_those_that_the_tests_run(self):
        self.assertEqual(tuple(map(int, re.findall(r"RELEASE\((\d+), WAS_RUN", self.schema))), RELEASES)


def row(*cells):
    return "| " + " | ".join(cells) + " |"


def key_rows(schema):
    rows = []
    for entry in re.findall(r"^  KEY\((.*)\) *\\?$", schema, re.M):
        _, level, spelling, kind, inner, traits, default, first, last = (cell.strip(' "') for cell in entry.split(","))
        kind = (inner if kind == "MAP" else kind).lower().replace("_", " ")
        releases = f"{first} on" if last == "NEWEST" else first if first == last else f"{first} to {last}"
        rows.append(row(level.lower().replace("_", " "), f"`{spelling}`",
                        f"list of {kind}" if "IS_LIST" in traits else kind,
                        "required" if default == "NULL" else f"`{default}`", releases))
    return rows


def release_rows(schema):
    columns = ["WAS_RUN", "SKIPS_UNKNOWN_KEYS", "TAKES_REPEATED_KEYS", "READS_EVERY_TRACE", "SAMPLES_NEED_FULL_MODE"]
    return [row(number, *("yes" if column in traits else "no" for column in columns))
            for number, traits in re.findall(r"^  RELEASE\((\d+), (.*)\)", schema, re.M)]
