"""Writes small profiles for tests, and reads any profile's counts without our own code."""

import re
from collections import Counter

HEADER = {
    "profile-version": "1", "binary-name": "shop", "binary-build-id": "c0ffee01", "profile-flags": "[ lbr ]",
    "profile-origin": "branch profile reader", "profile-events": "''", "dfs-order": "false", "hash-func": "xxh3",
}


def lines(indent, keys, first=None):
    """Block-style YAML, padded as llvm-bolt pads it. A value of None leaves the key out."""
    texts = [f"{key + ':':16} {value}".rstrip() + "\n" for key, value in keys.items() if value is not None]
    return "".join((first if first and i == 0 else indent) + text for i, text in enumerate(texts))


def flow(maps):
    texts = ["{ " + ", ".join(f"{key}: {value}" for key, value in keys.items()) + " }" for keys in maps]
    return f"[ {', '.join(texts)} ]" if texts else None


def call(fid, cnt, off=4, disc=None, **more):
    return {"off": f"0x{off:X}", "fid": fid, **({"disc": disc} if disc else {}), "cnt": cnt, **more}


def succ(bid, cnt, **more):
    return {"bid": bid, "cnt": cnt, **more}


def block(bid, *edges, insns=2, hash=None, exec=None, events=None, **more):
    keys = {"bid": bid, "insns": insns, "hash": hash, "exec": exec, "events": events,
            "calls": flow([edge for edge in edges if "off" in edge]),
            "succ": flow([edge for edge in edges if "bid" in edge]), **more}
    return lines(" " * 8, keys, "      - ")


def function(name, fid, exec, *blocks, hash="0xAB", nblocks=4, extern=None, **more):
    keys = {"name": name, "fid": fid, "hash": hash, "exec": exec, "extern": extern, "nblocks": nblocks}
    return lines("    ", keys, "  - ") + ("    blocks:\n" if blocks else "") + "".join(blocks) + lines("    ", more)


def document(*functions, tail="", **header):
    keys = {**HEADER, **{key.replace("_", "-"): value for key, value in header.items()}}
    body = "functions:\n" + "".join(functions) if functions else "functions:       []\n"
    return "---\nheader:\n" + lines("  ", keys) + body + tail + "...\n"


def fdata_counts(text):
    counts = Counter()
    for line in text.splitlines():
        fields = re.findall(r"(?:\\.|[^ ])+", line) if "\\" in line else line.split()
        if fields[0].isdigit():
            for kind in (0, 3) if len(fields) > 4 else (0,):  # BOLT reads local symbols like the others.
                fields[kind] = {"2": "1", "5": "4"}.get(fields[kind], fields[kind])
            key = tuple(fields[:3] if len(fields) == 4 else fields[:6])
            counts[key] += int(fields[-1])
            counts[(*key, "mis")] += int(fields[6]) if len(fields) == 8 else 0
    return +counts


def yaml_counts(text):
    """Of text in llvm-bolt's layout. Calls go by the callee's name, or None."""
    parts = [re.match(r" +'?(.*?)(?:\(\*\d+\))?'?\n +fid: +(\d+)\n(.*)", part, re.S).groups()
             for part in text.split("\n  - name:")[1:]]
    names = {fid: name for name, fid, _ in parts}
    counts = Counter()
    for name, _, body in parts:
        for position, part in enumerate(body.split("      - bid:")):
            place = (name, int(part.split("\n")[0])) if position else (name,)
            for key, count in re.findall(r"^ +(exec|extern|events): +(\d+)", part, re.M):
                counts[(*place, key)] += int(count)
            for edge in re.findall(r"\{\s+((?:off|bid): [^}]*)\}", part):
                keys = dict(re.findall(r"(\w+): (\w+)", edge))
                where = (int(keys["bid"]),) if "bid" in keys else (
                    int(keys["off"], 16), names.get(keys["fid"]), int(keys.get("disc", 0)))
                counts[(*place, *where)] += int(keys["cnt"])
                counts[(*place, *where, "mis")] += int(keys.get("mis", 0))
    return +counts


def counts_of(text):
    return yaml_counts(text) if text.startswith("---") else fdata_counts(text)


def random_fdata(rng, samples=False):
    """One host of a made-up build: most records in one order, some absent, some out of place."""
    names = ["f", "main", "parse/1", "odd\\ name", "_ZN4some" + "long" * 20 + "Ev"]
    records = []
    for source in names:
        for offset in (0, 9, 0x1a, 0x2f0, 0x12345, 0x123456789):
            target = names[offset % len(names)]
            counts = f"{rng.randrange(10 ** rng.randrange(1, 18))}"
            rest = counts if samples else f"1 {target} {offset // 2:x} {rng.randrange(3)} {counts}"
            records += [f"1 {source} {offset:x} {rest}\n"] * rng.choice([0, 1, 1, 1, 1, 1, 2])
    if rng.random() < 0.3:
        rng.shuffle(records)
    return "no_lbr cycles:u:\n" * samples + "".join(records) + f"4 main 9 4 table 8 {rng.randrange(9)}\n"


def random_yaml(rng, renumber=False):
    """One host of a made-up build: functions, blocks, edges and mispredictions come and go."""
    names = ["main", "'parse/1'", "emit", "leaf", "'a b#c'"]
    fids = rng.sample(range(1, 9), len(names)) if renumber else range(1, len(names) + 1)

    def some(items):
        return [item for item in items if rng.random() < 0.8]

    def counts():
        return {"cnt": rng.randrange(10 ** rng.randrange(1, 12)), **({"mis": 1} if rng.random() < 0.4 else {})}

    def some_block(bid):
        edges = [call(fid, off=bid + fid % 2 * renumber, **counts()) for fid in fids] if bid % 2 else []
        edges += [succ(target, **counts()) for target in (bid + 2, bid + 1)]
        return block(bid, *some(edges), hash=f"0x{bid + 1:X}0000", exec=rng.randrange(3) or None)

    functions = [function(name, fid, rng.randrange(99), *map(some_block, some(range(4))))
                 for name, fid in zip(names, fids)]
    return document(*some(functions), profile_origin=rng.choice(["one", "two"]))
