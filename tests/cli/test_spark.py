"""The Spark example gives the bytes of one merge. It runs only with BOLTPROF_TEST_SPARK=1."""

import os
import random
import unittest

from harness import BIN, ROOT, Case
from profiles import random_fdata, random_yaml

# Stands in for boltprof-merge. The first run does its work and then fails; each notes its executor.
FAILS_ONCE = """#!/bin/bash
{bin}/boltprof-merge "$@" || exit
echo "$PWD" >>{dir}/places
if mkdir {dir}/failed 2>/dev/null; then exit 2; fi
"""


@unittest.skipUnless(os.environ.get("BOLTPROF_TEST_SPARK"), "the Spark test needs BOLTPROF_TEST_SPARK=1")
class Spark(Case):
    def fleet(self, make):
        rng = random.Random(1)
        for host in range(40):
            self.write(f"hosts/{host}", make(rng))
        return self.boltprof("merge", "hosts").stdout

    def test_two_executors(self):
        expected = self.fleet(random_fdata)
        self.command(ROOT / "examples/spark/run", "-o", "out", "hosts")
        self.assertEqual(self.read("out"), expected)

    def test_a_task_that_fails_once_is_counted_once(self):
        expected = self.fleet(random_yaml)
        self.write("shim/boltprof-merge", FAILS_ONCE.format(bin=BIN, dir=self.dir))
        (self.dir / "shim/boltprof-merge").chmod(0o755)
        done = self.command(ROOT / "examples/spark/run", "-o", "out", "--partitions=16", "hosts",
                            env={"PATH": f"{self.dir}/shim:{os.environ['PATH']}"})
        self.assertIn("Lost task", done.stderr)
        self.assertEqual(self.read("out"), expected)
        self.assertEqual(len(set(self.read("places").split()) - {str(self.dir)}), 2)
