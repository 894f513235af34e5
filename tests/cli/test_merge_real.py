"""boltprof-merge on the real profiles in ../shared, where that folder is present."""

import itertools
import random
import unittest
from collections import Counter

from harness import BIN, SANITIZED, SHARED, Case, needs_shared, tool
from profiles import counts_of


@needs_shared
class Real(Case):
    def packer(self):
        self.command("tar", "-I", tool("zstd"), "-xf", SHARED / "corpus/packer.tar.zst")

    def found(self, pattern, folder=None):
        paths = sorted((folder or self.dir).glob(pattern))
        self.assertGreater(len(paths), 1, pattern)
        return paths

    def public(self, name):
        return self.command(tool("zstd"), "-dc", SHARED / f"public/bolt-tests/{name}.zst").stdout

    def test_the_behaviour_cases(self):
        self.command("/usr/bin/python3", SHARED / "tools/run-cases", BIN / "boltprof-merge",
                     *self.found("cases/*/", SHARED))

    def test_no_count_of_a_build_is_lost(self):
        self.packer()
        for version, kind in itertools.product(("1.5.2", "1.5.7"), ("fdata", "yaml")):
            paths = self.found(f"packer-{version}.*.{kind}")
            self.assertEqual(counts_of(self.boltprof("merge", *paths).stdout),
                             sum((counts_of(path.read_text()) for path in paths), Counter()))

    def test_every_pair_of_builds_is_refused(self):
        self.packer()
        for pair in itertools.product(self.found("*1.5.2*.fdata"), self.found("*1.5.7*.fdata")):
            self.assertIn("different builds", self.boltprof("merge", *pair, status=2).stderr)

    def test_keep_99_halves_the_yaml(self):
        self.packer()
        paths = self.found("*1.5.7*.yaml")
        for inputs in [paths, *([path] for path in paths)]:
            whole, kept = (self.boltprof("merge", f"--keep={percent}", *inputs).stdout for percent in (100, 99))
            self.assertLess(len(kept), len(whole) / 2)

    @unittest.skipIf(SANITIZED, "the large profiles are for the optimised build")
    def test_public_profiles_double_exactly(self):
        paths = [path for path in SHARED.glob("public/bolt-tests/*.zst") if "preagg" not in path.name]
        self.assertGreater(len(paths), 5)
        for path in paths:
            with self.subTest(path.name):
                once = counts_of(self.public(path.stem))
                self.assertTrue(counts_of(self.boltprof("merge", path, path).stdout) == once + once)

    @unittest.skipIf(SANITIZED, "the large profiles are for the optimised build")
    def test_sparse_samples_of_one_build_are_never_refused(self):
        for name in ("python.fdata", "clang.fdata"):
            records = [line.rsplit(" ", 2) for line in self.public(name).splitlines()]
            totals = list(itertools.accumulate(int(count) for _, _, count in records))
            hosts = []
            for events, seed in itertools.product((300, 1000, 3000, 10000, 100000), range(2)):
                drawn = Counter(key for key, _, _ in random.Random(seed).choices(records, cum_weights=totals, k=events))
                for period in (1, 1000):
                    hosts.append(self.write(f"{events}.{seed}.{period}",
                                            "".join(f"{key} 0 {n * period}\n" for key, n in drawn.items())))
                self.boltprof("merge", "-o", "/dev/null", *hosts)
