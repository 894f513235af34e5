"""Names that hold terminal escapes or invalid UTF-8 reach profiles unchanged, and messages as text."""

import json

from merge_case import MergeCase
from profiles import document, function

ESCAPE = "\x1b[2J"


class Names(MergeCase):
    def assertHarmless(self, text):
        self.assertIn("\\x1b[2J", text)
        self.assertNotRegex(text, "[\x1b\udc80-\udcff]")

    def test_a_profile_keeps_the_bytes(self):
        text = f"1 <b>|`'\"{ESCAPE}\udcff 1 1 g 0 0 1\n"
        self.assertMerges([text], text)

    def test_messages_and_listings(self):
        a, b = (document(function('"\\e[2J"', 1, 1, hash=hash)) for hash in ("0x1", "0x2"))
        self.assertHarmless(self.merge(a, options=["-q", "--print=exec"]).stderr)
        self.assertHarmless(self.merge(a, b, status=2).stderr)
        self.assertHarmless(self.merge(f"1 f {ESCAPE}\udcff\n", status=2).stderr)
        self.assertHarmless(self.boltprof("merge", f"{ESCAPE}\udcff", status=2).stderr)

    def test_findings(self):
        name = self.write(f"{ESCAPE}\udcff\n::error::x", f"1 f {ESCAPE}\udcff\n")
        for kind in ("text", "github"):
            report = self.boltprof("check", f"--format={kind}", name, status=1).stdout
            self.assertHarmless(report)
            self.assertNotIn("\n::error::x", report)
        json.loads(self.boltprof("check", "--format=json", name, status=1).stdout.encode())
