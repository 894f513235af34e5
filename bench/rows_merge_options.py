"""boltprof-merge's options, each beside the plain merge of the same fleet."""

from collections.abc import Callable
from pathlib import Path

from harness import FLEETS, Command, Row, corpus, fleet, ours

OLD_BUILDS = {"yaml-large": "compiler-15.gun-O2.yaml", "yaml-many": "packer-1.5.2.level3.yaml"}


def with_options(name: str, title: str, arguments: Callable[[Path], Command]) -> Row:
    return Row(f"merge {title}, {name}",
               lambda: ([ours("merge"), *arguments(fleet(name))], [ours("merge"), fleet(name)]), "plain merge")


def option_rows(name: str) -> list[Row]:
    rows = [
        with_options(name, "--weighted-input", lambda hosts: [f"--weighted-input=0.3,{hosts}"]),
        with_options(name, "--keep", lambda hosts: ["--keep=99", hosts]),
        with_options(name, "--normalize", lambda hosts: ["--normalize", hosts]),
    ]
    if name in OLD_BUILDS:
        # Every host is carried over, which is the most work.
        rows.append(with_options(name, "--onto", lambda hosts: ["--onto", corpus() / OLD_BUILDS[name], hosts]))
    return rows


ROWS = [row for name in FLEETS for row in option_rows(name)]
