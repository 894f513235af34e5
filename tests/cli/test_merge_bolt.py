"""llvm-bolt is the judge of what boltprof-merge writes."""

import re

from example_program import RELEASES, binary, fdata_profile, yaml_profile
from harness import Case, llvm_tool
from profiles import block, call, document, function, succ, yaml_counts

WORKLOADS = ("sort", "search")


class Judged(Case):
    def read_by(self, release, profile, *options, version=1, stale=False):
        """What the release understood of the profile, as YAML. It also optimises the program."""
        done = self.command(llvm_tool("llvm-bolt", release), binary(version), f"--data={profile}", "-w", "read.yaml",
                            "-o", "optimised", "--reorder-blocks=ext-tsp", *options)
        if not stale:
            self.assertNotRegex(done.stdout + done.stderr, "invalid|stale")
        return self.read("read.yaml")

    def test_each_release_takes_the_merge_of_its_own_profiles(self):
        for release in RELEASES:
            with self.subTest(release):
                fdata = [fdata_profile(release, 1, workload) for workload in WORKLOADS]
                truth = yaml_counts(self.read_by(release, self.write("cat", "".join(p.read_text() for p in fdata))))
                self.boltprof("merge", "-o", "merged", *fdata)
                self.assertEqual(yaml_counts(self.read_by(release, "merged")), truth)
                self.boltprof("merge", "-o", "merged", *(yaml_profile(release, 1, workload) for workload in WORKLOADS))
                understood = yaml_counts(self.read_by(release, "merged"))
                for counts in (understood, truth):
                    self.assertGreater(len(counts), 50)
                self.assertEqual(*({key: n for key, n in counts.items() if len(key) == 3 and key[2] != "exec"}
                                   for counts in (understood, truth)))
                self.assertEqual(self.command("./optimised", "sort").stdout, self.command(binary(), "sort").stdout)

    def test_a_profile_merged_alone_means_what_it_meant(self):
        self.boltprof("merge", "-o", "merged", yaml_profile())
        self.assertEqual(yaml_counts(self.read_by(22, "merged")), yaml_counts(self.read_by(22, yaml_profile())))

    def test_a_trimmed_profile_is_not_stale_and_keeps_its_entry_counts(self):
        whole = yaml_counts(self.read_by(22, fdata_profile()))
        kept = re.findall(r"- name: +'?([^'\n]+)", self.boltprof("merge", "--keep=90", yaml_profile()).stdout)
        self.assertGreater(len(kept), 1)
        for profile in (fdata_profile(), yaml_profile()):
            self.boltprof("merge", "--keep=90", "-o", "trimmed", profile)
            trimmed = yaml_counts(self.read_by(22, "trimmed"))
            self.assertLess(len(trimmed), len(whole))
            self.assertEqual([trimmed[name, "exec"] for name in kept], [whole[name, "exec"] for name in kept])

    def test_a_carried_profile_is_not_stale(self):
        done = self.boltprof("merge", "--onto", yaml_profile(22, 2), "-o", "carried", yaml_profile(22, 1))
        self.assertIn(" 0.0% left", done.stderr)
        self.assertGreater(len(yaml_counts(self.read_by(22, "carried", version=2))), 50)

    def test_unknown_values_and_odd_names_are_written_as_bolt_reads_them(self):
        value = "{ a: , b: [ !!str 1, '', ~ ], 'c d': !t \"\\e\\u2028\" }"
        odd = function('"\\e\\x85é: #"', 1, 1, block(0, call(1, 1, x=""), succ(1, 1, y=value)), z="")
        self.boltprof("merge", "-o", "merged", self.write("a", document(odd, tail=f"top: {value}\n")))
        self.read_by(22, "merged", stale=True)
