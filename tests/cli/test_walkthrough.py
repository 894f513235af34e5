"""The commands of docs/walkthrough.md lead to an optimised program, and print what the page shows."""

import platform
import re
import shutil
import unittest

from example_program import SOURCE, fdata_profile
from harness import EXAMPLES, Case
from test_manuals import WALKTHROUGH, shell_blocks


@unittest.skipUnless(platform.machine() == "x86_64", "the page is written for x86-64")
class Walkthrough(Case):
    @classmethod
    def setUpClass(cls):
        cls.fresh = fdata_profile()  # Skips without BOLT's instrumentation.

    def follow_the_page(self):
        shutil.copy(SOURCE, self.dir)
        return self.shell("exec 2>&1\n" + "".join(shell_blocks(WALKTHROUGH))).stdout

    def test_both_versions_do_the_same_work_with_fewer_taken_branches(self):
        output = self.follow_the_page()
        changes = [float(change) for change in re.findall(r": taken branches \((\S+)%\)", output)]
        self.assertEqual([change < 0 for change in changes], [True, True], output)
        for version in ("v1", "v2"):
            for work in ("sort", "search"):
                self.assertEqual(self.command(f"./fast-{version}", work).stdout,
                                 self.command(f"./shelf-{version}", work).stdout)

    def test_the_output_on_the_page_is_real(self):
        if sorted(self.fresh.read_text().splitlines()) != (EXAMPLES / "v1.sort.fdata").read_text().splitlines():
            self.skipTest("this compiler makes other code than the one that the page shows")
        output = self.follow_the_page()
        for block in re.findall(r"^```text\n(.*?)^```", WALKTHROUGH.read_text(), re.M | re.S):
            for excerpt in block.split("...\n"):
                self.assertIn(excerpt, output)
                output = output[output.index(excerpt) + len(excerpt):]
