"""Small profiles for the tests of boltprof-diff, and ways to run it."""

import json
import zlib

import yaml

from harness import Case


def digest(*parts):
    return zlib.crc32(repr(parts).encode())


def block(bid, code, successors=(), calls=(), insns=3, **keys):
    """`code` stands for the block's instructions. Successors are (bid, count), calls (offset, name, count)."""
    return {"bid": bid, "insns": insns, "hash": digest(code) << 16 | bid * 8, **keys,
            "succ": [{"bid": target, "cnt": count} for target, count in successors],
            "calls": [{"off": offset, "fid": name, "cnt": count} for offset, name, count in calls]}


def function(name, blocks, code=None, entries=1):
    """Its hash follows from its blocks, unless `code` is given."""
    return {"name": name, "hash": digest(code or [b["hash"] for b in blocks]), "exec": entries,
            "nblocks": max(b["bid"] for b in blocks) + 1, "blocks": blocks}


def chain(name, codes, count=10, calls=()):
    """A function whose blocks follow each other; the first makes the calls, a list of names."""
    blocks = [block(i, code, [(i + 1, count)] if i + 1 < len(codes) else []) for i, code in enumerate(codes)]
    blocks[0]["calls"] = [{"off": 5 * i, "fid": callee, "cnt": count} for i, callee in enumerate(calls)]
    return function(name, blocks)


def weighing(name, weight):
    return chain(name, [(name, 0), (name, 1)], weight)


def without_block_hashes(functions):
    return [{**f, "blocks": [{**b, "hash": 0} for b in f["blocks"]]} for f in functions]


def fdata_function(name, edges):
    """Edges are (source offset, target offset, count)."""
    return "".join(f"1 {name} {source:x} 1 {name} {target:x} 0 {count}\n" for source, target, count in edges)


def yaml_profile(functions, first_fid=1, **header):
    """Calls name their callees; this numbers them."""
    functions = json.loads(json.dumps(functions))
    fids = {f["name"]: fid for fid, f in enumerate(functions, first_fid)}
    for f in functions:
        f["fid"] = fids[f["name"]]
        for call in (call for b in f["blocks"] for call in b["calls"]):
            call["fid"] = fids.get(call["fid"], 0)
    header = {"profile-version": 1, "binary-name": "app", "profile-flags": ["lbr"], "dfs-order": False,
              "hash-func": "xxh3", **{key.replace("_", "-"): value for key, value in header.items()}}
    return yaml.safe_dump({"header": header, "functions": functions}, explicit_start=True, explicit_end=True,
                          sort_keys=False)


def load_yaml(text):
    """PyYAML would take a bare `off` for a boolean."""
    return yaml.safe_load(text.replace("{ off:", "{ 'off':"))


class DiffCase(Case):
    def files(self, old, new):
        """Each is a path, the text of a file, or a list of functions."""
        contents = [yaml_profile(side) if isinstance(side, list) else side for side in (old, new)]
        return [self.write(name, content) if isinstance(content, (str, bytes)) else content
                for name, content in zip(("old", "new"), contents)]

    def diff(self, old, new, *options, status=1, **keys):
        return self.boltprof("diff", *options, *self.files(old, new), status=status, **keys)

    def report(self, old, new, *options, status=None):
        done = self.diff(old, new, "--format=json", *options, status=status)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return json.loads(done.stdout, parse_constant=self.fail)

    def pairs(self, old, new):
        return {f["old"]: (f["new"], f["match"]) for f in self.report(old, new)["functions"] if f["match"]}
