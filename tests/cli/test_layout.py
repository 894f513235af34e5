"""The source keeps to the layout that ARCHITECTURE.md describes."""

import graphlib
import re
import unittest
from collections import Counter

from harness import ROOT

LAYERS = re.findall(r"^\| `(common/\w+)` \|", (ROOT / "ARCHITECTURE.md").read_text(), re.M)
PROGRAMS = [path.parent.name for path in ROOT.glob("*/main.c")]
SOURCES = [path for folder in ("common", *PROGRAMS) for path in (ROOT / folder).rglob("*.[ch]")]


def module(path):
    return str(path.relative_to(ROOT).with_suffix(""))


def includes():
    """Pairs of modules. A module is a C file together with its header."""
    for path in SOURCES:
        for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
            yield module(path), module(ROOT / name if (ROOT / name).exists() else ROOT / "common" / name)


class Layout(unittest.TestCase):
    def test_every_folder_is_described(self):
        self.assertCountEqual(LAYERS, [f"common/{path.name}" for path in ROOT.glob("common/*") if path.is_dir()])

    def test_a_folder_uses_only_those_above_it(self):
        for user, used in includes():
            own, other = (re.match(r"(common/)?\w+", name)[0] for name in (user, used))
            self.assertIn(other, [own, *(LAYERS[:LAYERS.index(own)] if own in LAYERS else LAYERS)], f"{user}: {used}")

    def test_no_circle_of_includes(self):
        graph = graphlib.TopologicalSorter()
        for user, used in includes():
            if user != used:
                graph.add(user, used)
        self.assertGreater(len(list(graph.static_order())), len(LAYERS))

    def test_no_folder_is_crowded(self):
        (folder, count), = Counter(path.parent for path in SOURCES if path.suffix == ".c").most_common(1)
        self.assertLessEqual(count, 16, folder)
