"""Every command in the README, the guides and the manual pages runs, and the pages match --help."""

import re
import shutil

from every_program import PROGRAMS
from harness import EXAMPLES, ROOT, Case
from perf_text import need_perf

# What the README says to run in the checkout. test_install.py and .ci/run run those.
CHECKOUT = re.compile(r"^(scripts/|cmake |cpack )", re.M)
# It needs BOLT, and test_walkthrough.py runs it.
WALKTHROUGH = ROOT / "docs/walkthrough.md"


def shell_blocks(page):
    return re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)


def manual_blocks(page):
    examples = re.search(r"^\.Sh EXAMPLES\n(.*?)^\.Sh ", page.read_text(), re.M | re.S)[1]
    blocks = re.findall(r"^\.Bd -literal[^\n]*\n(.*?)^\.Ed", examples, re.M | re.S)
    return [block.replace("\\&", "").replace("\\(aq", "'").replace("\\-", "-").replace("\\e", "\\") for block in blocks]


class Manuals(Case):
    def run_page(self, page, blocks):
        folder = self.dir / page.name
        shutil.copytree(EXAMPLES, folder)
        shutil.copy(ROOT / "examples/program/shelf.c", folder)
        if page.name == "README.md":
            shutil.copytree(EXAMPLES, folder / "examples/profiles")
        if any("perf record" in block for block in blocks):
            need_perf()
        self.shell("".join(blocks), cwd=folder, env={"HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"})

    def test_the_guides(self):
        for page in sorted({ROOT / "README.md", *ROOT.glob("docs/*.md")} - {WALKTHROUGH}):
            with self.subTest(page.name):
                self.run_page(page, [block for block in shell_blocks(page) if not CHECKOUT.search(block)])

    def test_the_manual_pages(self):
        for page in ROOT.glob("man/*"):
            with self.subTest(page.name):
                self.assertTrue(manual_blocks(page))
                self.run_page(page, manual_blocks(page))

    def test_the_report_in_the_readme_is_real(self):
        readme = (ROOT / "README.md").read_text()
        command, report = re.search(r"```text\n\$ (boltprof-diff .*)\n((?s:.*?))```", readme).groups()
        self.assertEqual(self.shell(command, cwd=EXAMPLES, status=1).stdout, report)

    def test_help_fits_a_screen_and_the_page_has_every_option(self):
        for program in PROGRAMS:
            with self.subTest(program):
                text = self.boltprof(program, "--help").stdout
                self.assertLessEqual(text.count("\n"), 24)
                self.assertLessEqual(max(map(len, text.splitlines())), 80)
                self.assertIn("example: ", text)
                page = (ROOT / f"man/boltprof-{program}.1").read_text()
                for option in re.findall(r"^  -(\S+)", text, re.M):
                    self.assertRegex(page, rf"Fl {option}\b")
                self.assertRegex(self.boltprof(program, "--version").stdout, rf"^boltprof-{program} \d+\.\d+\.\d+\n$")

    def test_links_lead_somewhere(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles])
