"""The README's ways to install, from a fresh clone; and the completions."""

import shutil
import unittest

from every_program import PROGRAMS
from harness import ROOT, SANITIZED, Case, tool
from test_manuals import shell_blocks


class Install(Case):
    def assertWorks(self, prefix, first_example):
        for program in PROGRAMS:
            for path in ("share/man/man1/boltprof-{}.1", "share/bash-completion/completions/boltprof-{}"):
                self.assertTrue((prefix / path.format(program)).is_file(), path)
        for path in ("share/man/man7/boltprof.7", "share/zsh/vendor-completions/_boltprof"):
            self.assertTrue((prefix / path).is_file(), path)
        place = prefix / "share/doc/boltprof"
        self.shell(first_example, cwd=place, env={"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(self.dir)})
        profile = place / "examples/profiles/v1.sort.fdata"
        self.assertEqual(self.command(prefix / "bin/merge-fdata", profile).stdout,
                         self.boltprof("merge", profile).stdout)

    @unittest.skipIf(SANITIZED, "this test makes a build of its own")
    @unittest.skipUnless((ROOT / ".git").exists(), "this is no git checkout")
    def test_from_a_clone_and_from_the_package(self):
        tool("dpkg-shlibdeps")
        tool("file")
        blocks = shell_blocks(ROOT / "README.md")
        self.command(tool("git"), "clone", "-q", ROOT.as_uri(), "clone")
        # The build is left unoptimised to save time; nothing else differs from the README.
        self.shell("cmake -S . -B build -DCMAKE_BUILD_TYPE=None -DBUILD_TESTING=OFF -DBOLTPROF_INSTALL_MERGE_FDATA=ON\n"
                   + next(block for block in blocks if "cmake --install" in block),
                   cwd=self.dir / "clone", env={"HOME": str(self.dir)})
        package, = (self.dir / "clone").rglob("build/boltprof_*.deb")
        # The last three are not linked but loaded, so dpkg-shlibdeps cannot find them.
        for library in ("libyaml", "libzydis", "libcapstone", "libdw"):
            self.assertIn(library, self.command("dpkg-deb", "--field", package, "Depends").stdout)
        self.command("dpkg-deb", "--extract", package, "unpacked")
        shutil.rmtree(self.dir / "clone")
        for prefix in (".local", "unpacked/usr"):
            self.assertWorks(self.dir / prefix, next(block for block in blocks if "boltprof-merge" in block))


class Completions(Case):
    def test_bash(self):
        cases = {"boltprof-merge --sk": "--skip-bad", "boltprof-show --format j": "json",
                 "boltprof-diff --format = ma": "markdown", "boltprof-merge -o x": ""}
        for words, expected in cases.items():
            script = f"""source {ROOT}/completions/boltprof.bash; COMP_WORDS=({words}); COMP_CWORD={words.count(' ')}
                _boltprof "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[*]}}" """
            self.assertEqual(self.command("bash", "-c", script).stdout, expected + "\n", words)

    def test_zsh(self):
        script = f"""zmodload zsh/zpty; zpty shell zsh -f -i
            zpty -w shell 'fpath=({ROOT}/completions $fpath); autoload compinit; compinit -u -D'
            zpty -w shell $'boltprof-show --form\\tjs\\t{ROOT}/examples/profiles/v1.sort.ya\\t >shown'
            zpty -w shell exit; while zpty -r shell line; do :; done"""
        self.command(tool("zsh"), "-f", "-c", script, env={"TERM": "xterm"})
        self.assertRegex(self.read("shown"), r'^\{\s*"schema"')
