"""The edges of a profile as llvm-bolt understands it, and how far those of two profiles overlap."""

import re
from pathlib import Path

from harness import llvm_tool, run

Edges = dict[tuple[str, int, int], int]


def read_edges(path: Path) -> Edges:
    edges: Edges = {}
    for function in path.read_text().split("\n  - name:")[1:]:
        name = function.split("\n", 1)[0].strip()
        for block in function.split("      - bid:")[1:]:
            source = int(block.split("\n", 1)[0])
            for target, count in re.findall(r"\{ bid: (\d+), cnt: (\d+)", block):
                key = name, source, int(target)
                edges[key] = edges.get(key, 0) + int(count)
    return edges


def overlap(a: Edges, b: Edges) -> float:
    total_a, total_b = sum(a.values()), sum(b.values())
    return sum(min(count / total_a, b.get(edge, 0) / total_b) for edge, count in a.items())


def as_bolt_reads(binary: Path, profile: Path, scratch: Path) -> Edges:
    run(llvm_tool("llvm-bolt"), binary, "-data", profile, "--infer-stale-profile", "--lite",
        "-w", scratch / "read.yaml", "-o", "/dev/null")
    return read_edges(scratch / "read.yaml")
