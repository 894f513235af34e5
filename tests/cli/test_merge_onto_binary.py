"""--onto with a binary as the target."""

import itertools
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from emulated import preaggregated
from example_program import RELEASES, binary, fdata_profile, yaml_profile
from harness import BIN, ROOT, Case, llvm_tool, tool
from profiles import fdata_counts, yaml_counts

SOURCE = ROOT / "tests/data/programs/releases.c"


def of(counts, name):
    """The records that leave a function or its fragment, without mispredictions."""
    return {key: n for key, n in counts.items() if len(key) == 6 and key[0] == "1" and key[1].split(".cold")[0] == name}


def without_returns(records):
    """A profile made from branches has no edge from a call that ends its block to the next block."""
    calls = {key[1:3] for key in records if key[1] != key[4] and key[5] == "0" and ".cold" not in key[4]}
    return Counter({key: n for key, n in records.items() if key[1] != key[4] or key[1:3] not in calls})


class Releases:
    """Both releases of a program, with the true profile of each."""

    flags = ("-static", "-fno-pie")

    @classmethod
    def setUpClass(cls):
        tool(f"qemu-{cls.machine}")
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        for release in (1, 2):
            path = cls.folder / f"r{release}"
            subprocess.run([tool(f"{cls.machine}-linux-gnu-gcc"), "-O2", "-nostdlib",
                            "-freorder-blocks-and-partition", f"-DRELEASE={release}", *cls.flags, SOURCE, "-o", path],
                           check=True, capture_output=True)
            path.with_suffix(".txt").write_text(preaggregated(cls.machine, path))
            subprocess.run([BIN / "boltprof-merge", "--binary", path, "--format=fdata", path.with_suffix(".txt"),
                            "-o", path.with_suffix(".fdata")], check=True)

    def carry(self, old, new, *inputs, **options):
        return self.boltprof("merge", "--onto", self.folder / f"r{new}", "--binary", self.folder / f"r{old}",
                             *(inputs or [self.folder / f"r{old}.fdata"]), **options)

    def truth(self, release):
        return fdata_counts((self.folder / f"r{release}.fdata").read_text())

    def test_each_kind_of_change_is_followed_both_ways(self):
        for old, new, renamed in ((1, 2, ["new_name", "new_handler"]), (2, 1, ["old_name", "old_handler", "classify"])):
            counts, truth = fdata_counts(self.carry(old, new).stdout), self.truth(new)
            for name in ["unchanged", "inlines", "splits", "flips", "dispatches", *renamed]:
                with self.subTest(old=old, function=name):
                    carried, true = (without_returns(of(each, name)) for each in (counts, truth))
                    self.assertGreater(true.total(), 200)
                    self.assertGreater((carried & true).total(), 0.93 * max(true.total(), carried.total()))

    def test_the_result_fits_and_pre_aggregated_text_gives_the_same(self):
        self.write("out", self.carry(1, 2).stdout)
        self.boltprof("check", "--binary", self.folder / "r2", "--max-stale=0", "out")
        self.assertEqual(self.carry(1, 2, self.folder / "r1.txt").stdout, self.read("out"))


class X86(Releases, Case):
    machine = "x86_64"

    def test_the_hot_path_has_really_moved_to_a_fragment(self):
        self.assertEqual([("1", "splits.cold/1") in {key[:2] for key in self.truth(r)} for r in (1, 2)], [False, True])

    def test_unchanged_functions_keep_their_mispredictions(self):
        text = re.sub(r"(?m) 0 (\d+)$", lambda found: f" {int(found[1]) // 3} {found[1]}",
                      (self.folder / "r1.fdata").read_text())
        lines = [[line for line in each.splitlines() if line.startswith("1 unchanged ")]
                 for each in (text, self.carry(1, 2, self.write("in", text)).stdout)]
        self.assertEqual(*lines)
        self.assertRegex(self.carry(1, 2, "in").stdout, r"(?m)^1 flips \w+ 1 flips \w+ 9\d 281$")

    def test_the_report_adds_up_and_names_the_loss(self):
        report = self.carry(1, 2).stderr
        shares = re.search(r"([\d.]+)% copied, ([\d.]+)% matched, <?([\d.]+)% estimated, ([\d.]+)% dropped", report)
        self.assertAlmostEqual(sum(map(float, shares.groups())), 100, delta=0.3)
        self.assertRegex(report, r"dropped [\d.]+% in 'removed': the target has no function like it")

    def test_plain_samples_land_in_the_blocks_that_ran(self):
        def samples(release):
            return Counter({key[3:]: n for key, n in self.truth(release).items()
                            if len(key) == 6 and key[1] == key[4] != "removed"})

        self.write("in", "no_lbr cycles:\n" + "".join(f"{' '.join(key)} {n}\n" for key, n in samples(1).items()))
        text = self.carry(1, 2, "in").stdout
        self.assertTrue(text.startswith("no_lbr cycles:\n"))
        self.boltprof("check", "--binary", self.folder / "r2", "--max-stale=0", self.write("out", text))
        counts = fdata_counts(text)
        self.assertIn(max((key for key in counts if key[1] == "flips"), key=counts.get), samples(2))
        self.assertTrue(any(key[1] == "new_name" for key in counts))

    def test_another_program_is_an_error(self):
        lines = [line for line in (self.folder / "r1.fdata").read_text().splitlines(True)
                 if line.startswith("1 removed ")]
        self.assertIn("is it the same program?", self.carry(1, 2, self.write("in", "".join(lines)), status=2).stderr)

    def test_huge_counts_do_not_overflow(self):
        done = self.carry(1, 2, f"--weighted-input=1e15,{self.folder / 'r1.fdata'}")
        counts, truth = of(fdata_counts(done.stdout), "flips"), of(self.truth(2), "flips")
        self.assertEqual({key: round(n / 1e15) for key, n in counts.items()}, truth)

    def test_the_targets_own_inputs_outrank_a_match(self):
        own = re.sub(r"(?m)^(1 flips .* 0) \d+$", r"\1 500", (self.folder / "r2.fdata").read_text())
        counts = of(fdata_counts(self.carry(1, 2, self.folder / "r1.fdata", self.write("own", own)).stdout), "flips")
        self.assertEqual(len(set(counts.values())), 1)
        self.assertGreater(min(counts.values()), 500)


class WithSourceLines(Releases, Case):
    machine, flags = "x86_64", (*Releases.flags, "-g")


class ThroughTheGot(Releases, Case):
    machine = "x86_64"
    flags = ("-fPIC", "-fno-plt", "-Wa,-mrelax-relocations=no", "-pie", "-Wl,--no-relax,-Ttext-segment=0x400000")


class AArch64(Releases, Case):
    machine = "aarch64"


class Example(Case):
    def carry(self, *arguments, **options):
        return self.boltprof("merge", "--onto", binary(2), "--binary", binary(1), *arguments, **options)

    def test_every_release_of_bolt_uses_the_result(self):
        self.carry(fdata_profile(), yaml_profile(workload="search"), fdata_profile(version=2), "-o", "out")
        for release in RELEASES:
            with self.subTest(release):
                done = self.command(llvm_tool("llvm-bolt", release), binary(2), "--data=out", "-o", "optimised",
                                    "--reorder-blocks=ext-tsp", "--split-functions", "-w", "read")
                # BOLT always ignores one object: [unknown].
                self.assertNotRegex(done.stdout + done.stderr, r"invalid|stale|for (?!1 )\d+ objects")
                self.assertGreater(yaml_counts(self.read("read"))["shelf_digest", "exec"], 0)
                self.assertEqual(self.command("./optimised", "sort").stdout, self.command(binary(2), "sort").stdout)

    def test_onto_the_same_binary_nothing_changes(self):
        plain = self.boltprof("merge", fdata_profile()).stdout
        for old in ([], ["--binary", binary(1)], ["--binary", binary(2)]):
            done = self.boltprof("merge", "--onto", binary(1), *old, fdata_profile())
            self.assertEqual((done.stdout, done.stderr), (plain, ""))

    def test_order_names_and_threads_change_nothing(self):
        inputs = [fdata_profile(), yaml_profile(workload="search"), fdata_profile(version=2)]
        results = set()
        for threads, order in enumerate(itertools.permutations(inputs), 1):
            names = [self.write(name, path.read_text()) for name, path in zip("abc", order)]
            results.add(self.carry("--normalize", f"-j{threads}", *names).stdout)
        self.assertEqual(len(results), 1)

    def test_an_input_that_fits_no_binary(self):
        self.write("odd", "1 main 1 1 main 2 0 9\n")
        self.assertRegex(self.carry("odd", fdata_profile(), status=2).stderr, "odd: it does not fit any binary")
        self.assertEqual(self.carry("--skip-bad", "odd", fdata_profile()).stdout, self.carry(fdata_profile()).stdout)

    def test_refusals(self):
        shutil.copy(binary(2), self.dir / "new")
        for arguments, message in ((["--onto", yaml_profile(), "--binary", binary(1)], "not an ELF file"),
                                   (["--binary", binary(1), "--binary", binary(2)], "several binaries need --onto"),
                                   (["--onto=new", "-o", "new"], "would overwrite this binary")):
            self.assertIn(message, self.boltprof("merge", *arguments, fdata_profile(), status=2).stderr)


class ByName(Case):
    """Without the old binary. The new one has Rust's names, and two instances of one generic."""

    NAMES = {"partition": "_ZN4core7generic17h{}aE", "compare_titles": "_ZN4core7generic17h{}bE",
             "sort_range": "_ZN5shelf4sort17h{}cE"}

    def setUp(self):
        super().setUp()
        self.command(tool("objcopy"), *(f"--redefine-sym={name}={pattern.format('2' * 15)}"
                                        for name, pattern in self.NAMES.items()), binary(2), "new")

    def renamed(self, path, digit):
        text = path.read_text()
        for name, pattern in self.NAMES.items():
            text = text.replace(name, pattern.format(digit * 15))
        return text

    def test_fdata_keeps_what_fits(self):
        done = self.boltprof("merge", "--onto=new", self.write("old", self.renamed(fdata_profile(), "1")))
        counts, old = fdata_counts(done.stdout), fdata_counts(self.renamed(fdata_profile(), "2"))
        name = self.NAMES["compare_titles"].format("2" * 15) + "/1"
        self.assertTrue(of(old, name))
        self.assertEqual(of(counts, name), of(old, name))
        self.boltprof("check", "--binary=new", "--max-stale=0", self.write("out", done.stdout))
        self.assertRegex(done.stderr, "(?s)sort17h1+cE': its code has changed.*give the old binary")

    def test_yaml_stays_yaml_for_bolt_to_infer(self):
        done = self.boltprof("merge", "--onto=new", self.write("old", self.renamed(yaml_profile(), "1")))
        expected = yaml_counts(self.renamed(yaml_profile(), "2").replace("checksum", "shelf_digest"))
        self.assertEqual(yaml_counts(done.stdout), expected)
        self.assertIn("--infer-stale-profile", done.stderr)

    def test_formats_together_become_fdata(self):
        inputs = [self.write(name, self.renamed(path, "1"))
                  for name, path in (("a", fdata_profile()), ("b", yaml_profile()))]
        name = self.NAMES["compare_titles"].format("2" * 15) + "/1"
        one, both = (of(fdata_counts(self.boltprof("merge", "--onto=new", *each).stdout), name)
                     for each in (["a"], inputs))
        self.assertEqual(both, {key: 2 * n for key, n in one.items()})

    def test_a_profile_of_another_program_is_an_error(self):
        done = self.boltprof("merge", "--onto=new", self.write("a", "1 other 1 1 other 2 0 9\n"), status=2)
        self.assertIn("nothing in the inputs fits new", done.stderr)
