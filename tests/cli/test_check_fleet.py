"""boltprof-check --fleet names exactly the planted hosts, and nobody in a healthy fleet."""

import itertools
import json
import random
import sys
from collections import Counter

from harness import SHARED, Case, needs_shared, tool

FUNCTIONS, EDGES = 30, 10


def shares(workload):
    """Each workload has other hot functions."""
    order = random.Random(workload).sample(range(FUNCTIONS), FUNCTIONS)
    return [1 / (1 + rank) ** 2 for rank in order]


def as_fdata(counts, build):
    return "".join(f"1 f{f} {16 * e + build:x} 1 f{f} {16 * e + 8:x} 0 {count}\n"
                   for (f, e), count in sorted(counts.items()))


def as_yaml(counts, build, build_id="''", changed=range(FUNCTIONS)):
    text = (f"---\nheader:\n  profile-version: 1\n  binary-name: app\n  binary-build-id: {build_id}\n"
            "  profile-flags: [ lbr ]\nfunctions:\n")
    for f in sorted({f for f, _ in counts}):
        edges = ", ".join(f"{{ bid: {e + 1}, cnt: {counts[f, e]} }}" for e in range(EDGES) if (f, e) in counts)
        text += (f"  - name: f{f}\n    fid: {f + 1}\n    hash: {f + 1 + 100 * build * (f in changed)}\n    exec: 1\n"
                 f"    nblocks: 11\n    blocks:\n      - bid: 0\n        insns: 1\n        succ: [ {edges} ]\n")
    return text + "...\n"


def as_preaggregated(counts, build):
    return "".join(f"B {4096 * f + 16 * e:x} 400000 {count} 0\n" for (f, e), count in counts.items())


class Fleet(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(4)

    def counts(self, workload=0, scale=1.0, heat=None):
        rate = 100_000 * scale * self.random.uniform(0.1, 1.1)
        return {(f, e): 1 + int(rate * share * self.random.uniform(0.5, 1.5))
                for f, share in enumerate(heat or shares(workload)) for e in range(EDGES)}

    def survey(self, texts):
        """Returns {the outlier's position: its kind}."""
        self.command("rm", "-rf", "hosts")
        for position, text in enumerate(texts):
            self.write(f"hosts/{position:04}", text)
        return self.outliers("hosts", lambda path: int(path[-4:]))

    def outliers(self, folder, key):
        done = self.boltprof("check", "--fleet", "--format=json", "-j4", folder, status=None)
        self.assertEqual(self.boltprof("check", "--fleet", "--format=json", "-j1", folder, status=None).stdout,
                         done.stdout)
        self.result = json.loads(done.stdout)
        self.assertEqual(done.returncode, 1 if self.result["outliers"] else 0)
        return {key(outlier["file"]): outlier["kind"] for outlier in self.result["outliers"]}

    def sizes(self, groups):
        return [group["hosts"] for group in self.result[groups]]


class Planted(Fleet):
    def test_among_200(self):
        for spell in (as_fdata, as_yaml):
            with self.subTest(spell.__name__):
                texts = [spell(self.counts(), 0) for _ in range(200)]
                self.assertEqual(self.survey(texts), {})
                self.assertEqual((self.sizes("builds"), self.sizes("workloads")), ([200], [200]))
                texts[0] = spell(self.counts(), 1)
                texts[50], texts[51] = (spell(self.counts(workload=1), 0) for _ in range(2))
                texts[90] = spell(self.counts(scale=1000), 0)
                texts[120] = texts[120][:len(texts[120]) // 2 - 1].rstrip()
                texts[150] = spell(dict.fromkeys(self.counts(), 0), 0)
                texts[199] = "no_lbr\n1 f0 0 5\n"
                self.assertEqual(self.survey(texts), {0: "build", 50: "workload", 51: "workload", 90: "weight",
                                                      120: "damaged", 150: "empty", 199: "format"})
                self.assertEqual(self.sizes("builds"), [196, 1])

    def test_preaggregated_text(self):
        texts = [as_preaggregated(self.counts(i == 3, 1000 if i == 7 else 1), 0) for i in range(30)]
        self.assertEqual(self.survey(texts), {3: "workload", 7: "weight"})

    def test_among_few(self):
        self.assertEqual(self.survey(as_fdata(self.counts(i == 2), 0) for i in range(4)), {2: "workload"})
        self.assertEqual(self.survey(as_fdata(self.counts(0, 1000 ** (i == 1)), 0) for i in range(3)), {1: "weight"})
        self.assertEqual(self.survey(as_fdata(self.counts(i), 0) for i in range(2)), {})
        self.assertEqual(self.survey([as_fdata(self.counts(), 0)]), {})
        self.assertEqual(self.survey([""]), {0: "damaged"})

    def test_large_workloads_are_groups_each_with_its_own_weight(self):
        plan = [(0, 1)] * 100 + [(1, 500)] * 60 + [(2, 0.1)] * 20 + [(3, 1)] * 20
        texts = [as_fdata(self.counts(*host), 0) for host in plan]
        self.assertEqual(self.survey(texts), {})
        self.assertEqual(self.sizes("workloads"), [100, 60, 20, 20])
        texts += [as_fdata(self.counts(4), 0), as_fdata(self.counts(2, 100), 0)]
        self.assertEqual(self.survey(texts), {200: "workload", 201: "weight"})

    def test_a_second_build_is_named_however_large(self):
        for spell in (as_fdata, as_yaml):
            found = self.survey(spell(self.counts(), int(i < 8)) for i in range(20))
            self.assertEqual(found, dict.fromkeys(range(8), "build"))

    def test_one_changed_function_that_most_hosts_lack(self):
        def host(i):
            counts = {key: count for key, count in self.counts().items() if key[0] != cold or i < 5}
            return as_yaml(counts, int(i == 0), changed=[cold])

        cold = shares(0).index(min(shares(0)))
        self.assertEqual(self.survey(map(host, range(30))), {0: "build"})
        self.assertIn(f"1 function, such as 'f{cold}'", self.result["outliers"][0]["reason"])

    def test_build_ids(self):
        ids = ["aa", "bb", "AA", "''", "'<unknown>'", "aa"]
        self.assertEqual(self.survey(as_yaml(self.counts(), 0, build_id) for build_id in ids), {1: "build"})

    def test_text(self):
        self.survey(as_fdata(self.counts(), int(i == 2)) for i in range(5))
        self.assertEqual(self.boltprof("check", "--fleet", "hosts", status=1).stdout, """\
build 1: 4 hosts, such as hosts/0000
build 2: 1 host, such as hosts/0002
build 1, workload 1: 4 hosts, such as hosts/0000
build 1 is 91.4% settled: the edge overlap of two halves of its hosts
hosts/0002: outlier: another build: 30 of 30 hot functions branch from other offsets, such as 'f12'
5 files: 0 errors, 0 warnings, 1 outlier
""")
        self.assertIn("::error file=hosts/0002,title=boltprof-check outlier::another build",
                      self.boltprof("check", "--fleet", "--format=github", "hosts", status=1).stdout)


def overlap(a, b):
    return sum(min(count / a.total(), b[edge] / b.total()) for edge, count in a.items())


class Settled(Fleet):
    def test_it_is_the_overlap_of_two_halves_of_the_largest_build(self):
        for spell in (as_fdata, as_yaml, as_preaggregated):
            with self.subTest(spell.__name__):
                hosts = [Counter(self.counts(i % 2)) for i in range(6)]
                odd = ["no_lbr\n1 f0 0 5000000\n", "1 cut"] + [spell(self.counts(), 1)] * (spell != as_preaggregated)
                texts = [spell(host, 0) for host in hosts] + odd
                self.survey(texts)
                settled = self.result["settled"]
                splits = [overlap(sum(half, Counter()), sum(hosts, Counter()) - sum(half, Counter()))
                          for half in itertools.combinations(hosts, 3)]
                self.assertLess(min(abs(settled - split) for split in splits), 1e-8)
                self.survey(texts[::-1])
                self.assertEqual(self.result["settled"], settled)
                streams = " ".join(f"<(cat hosts/{i:04})" for i in range(len(texts)))
                done = self.shell(f"boltprof-check --fleet --format=json {streams}", status=1)
                self.assertEqual(json.loads(done.stdout)["settled"], settled)

    def test_it_rises_with_the_hosts(self):
        figures = []
        for hosts in (1, 2, 20, 200):
            self.survey(as_fdata(self.counts(), 0) for _ in range(hosts))
            figures.append(self.result["settled"])
        self.assertIsNone(figures[0])
        self.assertTrue(0.7 < figures[1] < figures[2] < figures[3] < 1, figures)


class Healthy(Fleet):
    def test_every_mixture_of_two_workloads(self):
        mixtures = [self.random.random() for _ in range(200)]
        heats = ([part * a + (1 - part) * b for a, b in zip(shares(0), shares(1))] for part in mixtures)
        self.assertEqual(self.survey(as_fdata(self.counts(heat=heat), 0) for heat in heats), {})

    def test_every_host_with_a_workload_of_its_own(self):
        texts = [as_fdata(self.counts(i), 0) for i in range(20)]
        self.assertEqual(self.survey(texts), {})
        self.assertEqual(self.survey([*texts[:4], as_fdata(self.counts(99, 50), 0)]), {})
        self.assertEqual(self.survey([*texts[:4], as_fdata(self.counts(99, 2000), 0)]), {4: "weight"})

    def test_weights_that_spread_widely(self):
        self.assertEqual(self.survey(as_fdata(self.counts(0, 1000 ** self.random.random()), 0) for _ in range(200)), {})

    def test_hosts_with_few_samples(self):
        def host(samples, first=0):
            drawn = self.random.choices(range(first, first + 2000), [1 / (5 + rank) for rank in range(2000)], k=samples)
            return "no_lbr\n" + "".join(f"1 f{f} 0 {count}\n" for f, count in Counter(drawn).items())

        texts = [host(30 if i % 20 == 0 else self.random.randrange(500, 8000)) for i in range(100)]
        self.assertEqual(self.survey(texts), {})
        self.assertEqual(self.survey([*texts, host(4000, first=1000)]), {100: "workload"})


@needs_shared
class Resampled(Fleet):
    def test_hosts_from_the_corpus(self):
        tool("zstd")
        self.shell(f"tar -xf {SHARED}/corpus/packer.tar.zst")
        for kind in ("fdata", "yaml"):
            with self.subTest(kind):
                self.command(sys.executable, SHARED / "tools/make-fleet", kind, 200, 7, f"packer-1.5.7.level3.{kind}")
                self.assertEqual(self.outliers(kind, str), {})
                self.shell(f"cp packer-1.5.2.level3.{kind} {kind}/build; cp packer-1.5.7.level1.{kind} {kind}/workload;"
                           f"boltprof-merge --weighted-input 1000,{kind}/host00007.{kind} -o {kind}/weight")
                self.assertEqual(self.outliers(kind, str),
                                 {f"{kind}/{name}": name for name in ("build", "workload", "weight")})
