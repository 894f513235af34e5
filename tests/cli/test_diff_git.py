"""boltprof-diff under git, and the example CI step."""

import shutil
import unittest

from harness import EXAMPLES, ROOT, Case, tool

ISOLATED = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}


class Git(Case):
    def setUp(self):
        super().setUp()
        tool("git")
        self.git("init", "-q")
        self.git("config", "user.name", "test")
        self.git("config", "user.email", "test@example.invalid")
        self.git("config", "diff.bolt.command", "boltprof-diff --git")
        self.write(".gitattributes", "*.yaml diff=bolt\n")
        self.put("v1.sort.yaml", "app.yaml")
        self.git("commit", "-qm", "first")

    def git(self, *arguments):
        return self.command("git", *arguments, env=ISOLATED).stdout

    def put(self, example, name):
        shutil.copy(EXAMPLES / example, self.dir / name)
        self.git("add", "-A")

    def test_changed(self):
        self.put("v1.search.yaml", "app.yaml")
        self.assertRegex(self.git("diff", "HEAD"), "^a/app.yaml -> b/app.yaml\nSame code, different workload")

    def test_added_and_deleted(self):
        self.git("rm", "-q", "app.yaml")
        self.put("v2.search.yaml", "-new one.yaml")
        text = self.git("diff", "--no-renames", "HEAD")
        self.assertIn("/dev/null -> b/-new one.yaml\nThe old profile has no counts.", text)
        self.assertIn("a/app.yaml -> /dev/null\nThe new profile has no counts.", text)

    def test_renamed_with_options(self):
        self.git("config", "diff.bolt.command", "boltprof-diff --git --format=markdown")
        self.git("mv", "app.yaml", "moved.yaml")
        self.assertIn("`a/app.yaml` → `b/moved.yaml`", self.git("diff", "-M", "HEAD"))

    def test_links_are_no_profiles(self):
        (self.dir / "link.yaml").symlink_to("app.yaml")
        self.git("add", "-A")
        self.assertEqual(self.git("diff", "HEAD"), "b/link.yaml: a link to app.yaml\n")
        (self.dir / "link.yaml").unlink()
        (self.dir / "link.yaml").symlink_to("gone")
        self.assertEqual(self.git("diff"), "a/link.yaml: a link to app.yaml\nb/link.yaml: a link to gone\n")

    def test_labels_outrank_paths(self):
        side = "app.yaml", "0" * 40, "100644"
        done = self.boltprof("diff", "--git", "--old-label=base", "--min-overlap=5", "app.yaml", *side, *side)
        self.assertIn("base -> b/app.yaml", done.stdout)
        self.assertIn("--min-overlap is ignored", done.stderr)

    def test_a_rename_without_a_message(self):
        side = "app.yaml", "0" * 40, "100644"
        done = self.boltprof("diff", "--git", "app.yaml", *side, *side, "moved.yaml")
        self.assertIn("a/app.yaml -> b/moved.yaml", done.stdout)

    def test_unmerged_and_wrong_arguments(self):
        self.assertIn("unmerged", self.boltprof("diff", "--git", "app.yaml").stderr)
        self.assertIn("7 to 9 arguments", self.boltprof("diff", "--git", "a", "b", status=2).stderr)

    def test_textconv(self):
        self.git("config", "--unset", "diff.bolt.command")
        self.git("config", "diff.bolt.textconv", "boltprof-show --dump")
        text = self.read("app.yaml")
        self.write("app.yaml", text.replace("fid: ", "fid:  "))
        self.assertNotIn("@@", self.git("diff"))
        self.put("v1.search.yaml", "app.yaml")
        self.assertIn("@@", self.git("diff", "HEAD"))

    def test_difftool(self):
        self.git("config", "--unset", "diff.bolt.command")
        self.git("config", "difftool.bolt.cmd", 'boltprof-diff -u "$LOCAL" "$REMOTE"')
        self.put("v2.sort.yaml", "app.yaml")
        self.assertRegex(self.git("difftool", "-y", "-t", "bolt", "HEAD"), r"(?s)Changed code, same workload.*\n@@")

    def test_ci_step(self):
        for example, name, status, words in [("v2.sort.yaml", "app.yaml", 0, "Changed code, same workload"),
                                             ("v2.search.yaml", "app.yaml", 1, "different workload"),
                                             ("v2.sort.yaml", "added.yaml", 0, "old profile has no counts")]:
            with self.subTest(words):
                self.put(example, name)
                done = self.command(ROOT / "examples/ci/profile-diff.sh", "HEAD", name, "70", env=ISOLATED,
                                    status=status)
                self.assertIn(words, done.stdout)
        self.command(ROOT / "examples/ci/profile-diff.sh", "no-such-commit", "app.yaml", env=ISOLATED, status=2)


if __name__ == "__main__":
    unittest.main()
