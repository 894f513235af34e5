"""What the command-line tests share: a scratch folder, the programs, and the optional peers."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("BOLTPROF_BIN", ROOT / "build/bin")).resolve()
EXAMPLES = ROOT / "examples/profiles"
SHARED = ROOT.parent / "shared"
SANITIZED = bool(os.environ.get("BOLTPROF_SANITIZE"))

needs_shared = unittest.skipUnless(SHARED.is_dir(), "the folder of real profiles, ../shared, is absent")


def llvm_tool(name, release):
    """The path of a Debian LLVM tool; skips the test if it is not installed."""
    path = Path(f"/usr/lib/llvm-{release}/bin/{name}")
    if not path.exists():
        raise unittest.SkipTest(f"{name} {release} is not installed")
    return path


def tool(name):
    """The path of a program on PATH; skips the test if it is not installed."""
    path = shutil.which(name)
    if not path:
        raise unittest.SkipTest(f"{name} is not installed")
    return path


def encode(text):
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def decode(data):
    return data.decode("utf-8", "surrogateescape")


class Case(unittest.TestCase):
    """Each test runs in a scratch folder of its own, `self.dir`."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encode(content))
        return name

    def read(self, name):
        return decode((self.dir / name).read_bytes())

    def command(self, *arguments, status=0, stdin=b"", env=None, **options):
        """Runs any command with our programs on PATH, and checks its status unless that is None."""
        environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", **(env or {})}
        options.setdefault("cwd", self.dir)
        done = subprocess.run([str(argument) for argument in arguments], input=encode(stdin), env=environment,
                              capture_output=True, timeout=600, **options)
        done.stdout, done.stderr = decode(done.stdout), decode(done.stderr)
        self.assertNotRegex(done.stderr, r"Sanitizer|runtime error:")
        if status is not None:
            self.assertEqual(done.returncode, status, f"{arguments}\n{done.stderr[-2000:]}")
        return done

    def boltprof(self, program, *arguments, **options):
        return self.command(BIN / f"boltprof-{program}", *arguments, **options)

    def shell(self, script, **options):
        return self.command("bash", "-e", "-o", "pipefail", "-c", script, **options)
