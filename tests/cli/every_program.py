"""A way to give one input to each of the five programs."""

from example_program import binary
from harness import EXAMPLES, Case

PROFILE_READERS = ("merge", "show", "diff", "check")
PROGRAMS = (*PROFILE_READERS, "import")


class EveryProgram(Case):
    def line(self, program, path, like="v1.sort.fdata"):
        """The shell command with which `program` reads `path`. diff compares it with the example `like`."""
        before = {"diff": lambda: EXAMPLES / like, "import": lambda: f"--binary {binary()}"}.get(program, str)()
        return f"boltprof-{program} {before} {path}"

    def assertFails(self, program, script, pattern):
        """The reason is given, and the status is 2; or 1 from check, for which a damaged file is a finding."""
        done = self.shell(script, status=None)
        self.assertIn(done.returncode, (1, 2) if program == "check" else (2,), done.stderr)
        self.assertRegex(done.stderr + done.stdout * (program == "check"), pattern)
