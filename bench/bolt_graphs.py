"""Reads control flow graphs from `llvm-bolt --print-cfg --enable-bat` and from print-cfg."""
import re
from typing import Dict, FrozenSet, Iterable, List, NamedTuple, Optional


class Block(NamedTuple):
    """Other blocks are given by their offsets."""
    is_entry: bool
    successors: FrozenSet[int]
    landing_pads: FrozenSet[int]


class Graph(NamedTuple):
    name: str
    kind: str  # "simple", "complex" if BOLT will not optimise it, or "skipped" if it has no graph.
    blocks: Dict[int, Block]


BOLT_OPTIONS = ["--print-cfg", "--enable-bat", "-o", "/dev/null"]
LABEL = re.compile(r"\.L\w+")


def offsets(text: str) -> FrozenSet[int]:
    return frozenset(int(word, 16) for word in text.split())


def read_ours(lines: Iterable[str]) -> Dict[int, Graph]:
    """By the function's address."""
    graphs = {}
    for line in lines:
        if line.startswith("function "):
            _, address, kind, name = line.rstrip("\n").split(" ", 3)
            graph = graphs[int(address, 16)] = Graph(name, kind, {})
        else:
            head, successors, pads = line.split(";")
            graph.blocks[int(head.split()[0], 16)] = Block(
                "entry" in head, offsets(successors), offsets(pads))
    return graphs


def bolt_blocks(listed: Dict[str, Dict[str, str]]) -> Dict[int, Block]:
    """Leaves out the blocks that BOLT adds for conditional tail calls: no profile knows them."""
    places = {label: int(fields["Input offset"], 16) for label, fields in listed.items()
              if not label.startswith(".LTC")}

    def named(text: str) -> FrozenSet[int]:
        return frozenset(places[label] for label in LABEL.findall(text) if label in places)

    return {offset: Block(any("Entry Point" in key for key in listed[label]),
                          named(listed[label].get("Successors", "")),
                          named(listed[label].get("Landing Pads", "")))
            for label, offset in places.items()}


def read_bolt(lines: Iterable[str]) -> Dict[int, Graph]:
    """By the function's address. Those for which BOLT built no graph are left out."""
    graphs = {}
    fields: Dict[str, str] = {}
    for line in lines:
        if line.startswith("    "):
            continue
        if line.startswith("Binary Function"):
            name = re.sub(r"\(\*\d+\)$", "", line.split('"')[1])
            header = fields = {}
            listed: Dict[str, Dict[str, str]] = {}
        elif line.startswith(".L") and "instructions" in line:
            fields = listed[line.split()[0]] = {}
        elif line.startswith("End of Function") and listed:
            kind = "simple" if header["IsSimple"].strip() == "1" else "complex"
            graphs[int(header["Address"], 16)] = Graph(name, kind, bolt_blocks(listed))
        elif line.startswith("  "):
            key, _, value = line.partition(":")
            fields[key.strip()] = value
    return graphs


def difference(ours: Optional[Graph], bolts: Graph) -> List[str]:
    """How the blocks and edges differ; empty if they do not."""
    if ours is None:
        return ["there is no function at its address"]
    return [f"+{offset:#x}: {ours.blocks.get(offset)} against BOLT's {bolts.blocks.get(offset)}"
            for offset in sorted(ours.blocks.keys() | bolts.blocks.keys())
            if ours.blocks.get(offset) != bolts.blocks.get(offset)]
