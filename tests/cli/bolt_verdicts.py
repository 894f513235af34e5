"""Asks the real BOLT releases what they make of profiles and of their edits.

Run it to record tests/data/releases/ afresh: the profiles that each release writes of the example
program, and each release's verdict on every case.
"""

import functools
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import bolt_edits
import example_program
from example_program import RELEASES
from harness import ROOT, encode, llvm_tool, tool

RECORDED = ROOT / "tests/data/releases"
UNCHANGED = bolt_edits.Edit("unchanged", str)


@dataclass
class Trial:
    """One edit of one profile, for one release to read."""

    profile: str
    edit: bolt_edits.Edit
    release: int

    @property
    def name(self):
        return f"{self.profile}: {self.edit.name}"


def trials():
    """Every release reads every profile, and the edits of its own."""
    for release in RELEASES:
        for writer in RELEASES:
            if writer != release:
                yield from (Trial(f"{writer}.{kind}", UNCHANGED, release) for kind in ("fdata", "yaml"))
        for profile, edits in ((f"{release}.fdata", bolt_edits.FDATA), (f"{release}.yaml", bolt_edits.YAML),
                               ("samples.fdata", bolt_edits.SAMPLES), ("branches.pa", bolt_edits.PREAGGREGATED)):
            yield from (Trial(profile, edit, release) for edit in edits)


def fresh_profiles():
    profiles = {}
    for release in RELEASES:
        lines = example_program.fdata_profile(release).read_text().splitlines(keepends=True)
        profiles[f"{release}.fdata"] = "".join(sorted(lines))
        profiles[f"{release}.yaml"] = re.sub(r"(binary-name: +).*", r"\1shelf",
                                             example_program.yaml_profile(release).read_text())
    symbols = subprocess.check_output([tool("nm"), "--defined-only", example_program.binary()], text=True)
    start = {name: int(address, 16) for address, _, name in map(str.split, symbols.splitlines())}
    records = [line.split() for line in profiles["22.fdata"].splitlines()]
    records = [record for record in records if record[1] in start and record[4] in start]
    profiles["samples.fdata"] = "no_lbr cpu-clock:\n" + "".join(f"1 {r[1]} {r[2]} {r[7]}\n" for r in records)
    profiles["branches.pa"] = "".join(f"B {start[r[1]] + int(r[2], 16):x} {start[r[4]]:x} {r[7]} 0\n"
                                      for r in records if r[5] == "0")
    return profiles


@functools.cache
def understanding(release, content, preaggregated):
    """The counts as the release writes them back, and its messages. The counts are None if it fails."""
    with tempfile.TemporaryDirectory() as folder:
        given, written = Path(folder, "given"), Path(folder, "written")
        given.write_bytes(encode(content))
        if preaggregated:
            command = [llvm_tool("perf2bolt", release), "--pa", "-p", given, "-o", written]
        else:
            command = [llvm_tool("llvm-bolt", release), "--lite=0", "--data", given, "-w", written, "-o", "/dev/null"]
        done = subprocess.run([*command, example_program.binary()], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, errors="replace", timeout=60)
        if done.returncode or not written.exists():
            return None, done.stdout
        counts = written.read_text()
        return "".join(sorted(counts.splitlines(True))) if preaggregated else counts[counts.index("functions:"):], \
            done.stdout


def verdict(trial, profiles):
    """One of "rejects", "stale" (it says that it discards functions), "ignores" (counts are missing) and "whole"."""
    original, edit = profiles[trial.profile], trial.edit
    preaggregated = trial.profile.endswith(".pa")
    counts, messages = understanding(trial.release, edit.apply(original), preaggregated)
    if counts is None:
        return "rejects"
    if "possibly stale" in messages:
        return "stale"
    if edit.shows:
        return "whole" if edit.shows in counts else "ignores"
    expected, _ = understanding(trial.release, (edit.twin or str)(original), preaggregated)
    return "whole" if counts == expected else "ignores"


def live_verdicts(profiles):
    """{(trial's name, release): verdict}"""
    every = list(trials())
    with ThreadPoolExecutor(4) as pool:
        return {(trial.name, trial.release): found
                for trial, found in zip(every, pool.map(lambda trial: verdict(trial, profiles), every))}


def recorded_profiles():
    return {path.name: path.read_text() for path in RECORDED.iterdir() if path.suffix != ".tsv"}


def recorded_verdicts():
    _, *rows = (line.split("\t") for line in (RECORDED / "verdicts.tsv").read_text().splitlines())
    return {(name, release): found for name, *cells in rows for release, found in zip(RELEASES, cells) if found != "-"}


def record():
    profiles = fresh_profiles()
    verdicts = live_verdicts(profiles)
    RECORDED.mkdir(parents=True, exist_ok=True)
    for name, text in profiles.items():
        (RECORDED / name).write_text(text)
    rows = [["case", *map(str, RELEASES)]]
    rows += [[name, *(verdicts.get((name, release), "-") for release in RELEASES)]
             for name in sorted({name for name, _ in verdicts})]
    (RECORDED / "verdicts.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))


if __name__ == "__main__":
    record()
