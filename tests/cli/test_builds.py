"""boltprof-merge and boltprof-check --fleet tell builds apart by one rule."""

import json
import random

from merge_case import MergeCase
from profiles import block, call, document, function, succ, yaml_counts


def branches(name, offsets, count=50):
    return "".join(f"1 {name} {offset:x} 1 {name} 1 0 {count + i}\n" for i, offset in enumerate(offsets))


def code(name, shift=0, start=0, count=50, length=12):
    """A function whose branches from number `start` on have moved by `shift` bytes."""
    return branches(name, [16 * i + 2 + shift * (i >= start) for i in range(length)], count)


STEADY = "".join(code(f"steady{i}", count=1000) for i in range(20))


def rust(path, digit):
    return f"_ZN{''.join(f'{len(part)}{part}' for part in path.split('::'))}17h{str(digit) * 16}E"


def calls(*names):
    return "".join(f"1 {name} 4 1 {name} 9 0 100\n" for name in names)


def entries(*names, **header):
    return document(*(function(name, i + 1, 5, block(0, succ(1, 100))) for i, name in enumerate(names)),
                    **{"binary_build_id": "''", **header})


class Rule(MergeCase):
    def assertBuilds(self, texts, count):
        """Merge, in either order, and check agree."""
        for ordered in (texts, texts[::-1]):
            self.merge(*ordered, status=0 if count == 1 else 2)
        names = [chr(ord("a") + i) for i in range(len(texts))]
        result = self.boltprof("check", "--fleet", "--format=json", *names, status=None)
        self.assertEqual(len(json.loads(result.stdout)["builds"]), count)

    def test_offsets(self):
        def aarch64(shift):
            return "".join(branches(f"f{f}", range(shift, 480, 40), 900) for f in range(9)) + branches("g", [0], 1)

        cases = {
            "one hot function": (code("f", count=900), code("f", 3, count=900), 2),
            "only the end of one": (code("f", count=900, length=40), code("f", 2, 33, 900, 40), 2),
            "two cold functions": (code("f", count=1) + code("g", count=1),
                                   code("f", 1, count=1) + code("g", 1, count=1), 2),
            "one cold function": (code("f", count=1), code("f", 1, count=1), 1),
            "two near misses": (code("f", count=9000, length=2), code("f", 1, count=9000, length=2), 1),
            "neighbours of one width": (branches("f", range(0, 80, 16), 900), branches("f", range(4, 80, 16), 900), 1),
            "other paths": (branches("f", range(2, 200, 16), 900), branches("f", range(202, 400, 16), 900), 1),
        }
        for name, (old, new, builds) in cases.items():
            with self.subTest(name):
                self.assertBuilds([STEADY + old, STEADY + new], builds)
        self.assertBuilds([aarch64(0), aarch64(16)], 2)

    def test_names(self):
        app, library = ["app::run", "app::parse"], ["serde::read", "serde::write"]
        generic = ["alloc::raw_vec::grow", "core::ptr::drop_in_place", "app::Tree$LT$T$GT$::insert"]
        cases = {
            "every hash": ([rust(p, 1) for p in app], [rust(p, 2) for p in app], 2),
            "one crate's": ([rust(p, 1) for p in app + library],
                            [rust(p, 2) for p in app] + [rust(p, 1) for p in library], 2),
            "v0": (["_RNvCs1234567abcd_3app3run", "main"], ["_RNvCs7654321dcba_3app3run", "main"], 2),
            "one module's": (["f.llvm.1", "g.llvm.1", "h.llvm.3"], ["f.llvm.2", "g.llvm.2", "h.llvm.3"], 2),
            "instances of generics": ([rust(p, 1) for p in app + generic],
                                      [rust(p, 1) for p in app] + [rust(p, 2) for p in generic], 1),
            "statics of two modules": (["f.llvm.1", "g.llvm.1", "h.llvm.1"], ["f.llvm.2", "g.llvm.2", "h.llvm.1"], 1),
            "two locals": (["f.llvm.1/1", "g.llvm.1/1"], ["f.llvm.1/2", "g.llvm.1/2"], 1),
        }
        for name, (old, new, builds) in cases.items():
            for spell in (calls, entries, lambda *names: "no_lbr\n" + "".join(f"1 {n} 0 9\n" for n in names)):
                with self.subTest(name, format=spell.__name__):
                    self.assertBuilds([spell(*old), spell(*new)], builds)
        self.assertBuilds([entries(f"f.llvm.{n}", f"g.llvm.{n}", binary_build_id="ab") for n in (1, 2)], 1)

    def test_lengths_of_blocks_and_inline_trees(self):
        def host(lengths, **keys):
            blocks = (block(bid, succ(0, 9), insns=length) for bid, length in lengths.items())
            return document(function("f", 1, 5, *blocks, **keys), binary_build_id="''")

        self.assertBuilds([host({0: 3, 1: 4}), host({1: 4, 2: 5}), host({0: 0})], 1)
        self.assertBuilds([host({0: 3, 1: 4}), host({0: 3}), host({1: 5})], 2)
        table = "pseudo_probe_desc:\n  gs: [ 0x1, 0x2 ]\n  gh: [ 0, 0 ]\n  hs: [ 0x7 ]\n...\n"
        trees = [host({0: 3}, inline_tree=f"[ {{ g: {g} }} ]").replace("...\n", table) for g in (0, 1)]
        self.assertBuilds([trees[0], host({0: 3}), trees[0]], 1)
        self.assertBuilds(trees, 2)

    def test_two_odd_hosts_anywhere_in_a_fleet_are_blamed(self):
        rng = random.Random(1)
        hosts = ["".join(rng.sample(STEADY.splitlines(True), 200)) for _ in range(60)]
        for threads in (1, 3, 8):
            names = [f"hosts/{number}" for number in rng.sample(range(62), 62)]
            for name, text in zip(names, [code("db"), code("db", 1), *hosts]):
                self.write(name, text)
            done = self.boltprof("merge", f"-j{threads}", "hosts", status=2)
            self.assertIn(" and ".join(sorted(names[:2])) + " appear to be from different builds: 1 of 1", done.stderr)

    def test_chance_findings_among_many_sparse_hosts(self):
        def sparse(name, shift=0):
            return "".join(f"1 {name} {16 * i + 2 + shift:x} 1 {name} 1 0 1\n" for i in range(3))

        pair = [sparse("f"), sparse("f", 2)]
        self.assertBuilds(pair, 2)
        self.assertBuilds(pair + [sparse(f"g{i}") for i in range(10)], 1)

    def test_any_number_of_builds(self):
        for number in range(130):
            self.write(f"hosts/{number:03}", document(function("f", 1, 5, block(0, succ(1, 9)), hash=max(number, 29)),
                                                      binary_build_id="''"))
        result = json.loads(self.boltprof("check", "--fleet", "--format=json", "hosts", status=1).stdout)
        self.assertEqual([build["hosts"] for build in result["builds"]], [30] + [1] * 100)

    def test_the_odd_one_of_two_does_not_depend_on_names(self):
        found = set()
        for texts in ([code("f"), code("f", 1)], [code("f", 1), code("f")]):
            self.write("a", texts[0]), self.write("b", texts[1])
            result = json.loads(self.boltprof("check", "--fleet", "--format=json", "a", "b", status=1).stdout)
            found.add(self.read(result["outliers"][0]["file"]))
        self.assertEqual(len(found), 1)

    def test_build_ids(self):
        original, rewritten = "c0ffee" * 5 + "ea", "c0ffee" * 5 + "eb"
        for other in ("'<unknown>'", "''", rewritten):
            texts = [entries("f", binary_build_id=build_id) for build_id in (original, other)]
            self.assertBuilds(texts, 1)
            done = self.merge(*texts)
            self.assertEqual((original in done.stdout, done.stderr), (True, ""))


class LocalNames(MergeCase):
    @staticmethod
    def host(*locals, **header):
        return document(function("main", 1, 1, block(0, *(call(i + 2, 3, off=i) for i in range(len(locals))))),
                        *(function(f"'{name}'", i + 2, 3, block(0, succ(len(name) % 3, 2), succ(3, 1)), hash=hash)
                          for i, (name, hash) in enumerate(locals)), **header)

    def test_hashes_pair_the_two_forms(self):
        done = self.merge(self.host(("f/1", 7), ("f/2", 8)), self.host(("f/ab.c/1", 8), ("f/b.c/1", 7)))
        counts = yaml_counts(done.stdout)
        self.assertNotIn(".c/1", done.stdout)
        self.assertEqual([counts[name, "exec"] for name in ("f/1", "f/2")], [6, 6])
        self.assertEqual([counts["f/1", 0, target] for target in range(4)], [2, 2, 0, 2])
        self.assertEqual([counts["main", 0, offset, "f/2", 0] for offset in (0, 1)], [3, 3])

    def test_offsets_pair_them(self):
        texts = [f"1 main 4 1 {name} 0 0 3\n1 {name} 2 1 {name} 9 1 5\n4 {name} 1 4 t 0 2\n"
                 for name in ("f/1", "f/a.c/1")]
        self.assertMerges(texts, "1 f/1 2 1 f/1 9 2 10\n1 main 4 1 f/1 0 0 6\n4 f/1 1 4 t 0 4\n")

    def test_doubt_stops_the_merge(self):
        cases = [
            [self.host(("f/1", 7), ("f/2", 7)), self.host(("f/a.c/1", 7))],
            [self.host(("f/1", 7)), self.host(("f/a.c/1", 8), binary_build_id="ff")],
            ["1 f/1 2 1 f/1 9 0 5\n", "1 f/a.c/1 20 1 f/a.c/1 90 0 5\n"],
        ]
        for texts in cases:
            self.assertRefused(texts, "'f/1' and 'f/a.c/1' may be one function")
            self.assertIn("warning: 'f/1' and", self.merge(*texts, options=["--allow-mixed-builds"]).stderr)

    def test_other_functions_stay_apart(self):
        for name, hash in (("f/a.c/1", 8), ("f/a.c/2", 7)):
            self.assertIn(name, self.merge(self.host(("f/1", 7)), self.host((name, hash))).stdout)
