"""Seeded properties of merging, on made-up fleets."""

import random
from collections import Counter

from harness import Case
from profiles import counts_of, random_fdata, random_yaml

KINDS = {
    "branches": random_fdata,
    "samples": lambda rng: random_fdata(rng, samples=True),
    "YAML": random_yaml,
    "renumbered YAML": lambda rng: random_yaml(rng, renumber=True),
}


class Properties(Case):
    def fleets(self):
        for kind, make in KINDS.items():
            for seed in range(6):
                rng = random.Random(f"{kind} {seed}")
                yield f"{kind} {seed}", rng, [self.write(f"host{i}", make(rng)) for i in range(rng.randrange(2, 12))]

    def merged(self, *arguments):
        return self.boltprof("merge", *arguments).stdout

    def test_no_count_is_lost(self):
        for name, _, hosts in self.fleets():
            expected = sum((counts_of(self.read(host)) for host in hosts), Counter())
            self.assertEqual(counts_of(self.merged("-j1", *hosts)), expected, name)

    def test_order_names_and_threads_change_no_byte(self):
        for name, rng, hosts in self.fleets():
            weights = {host: rng.choice(["1", "3", "0.1", "0.5", "2.75"]) for host in hosts}
            for options in ([], ["--normalize"]):
                results = set()
                for threads in (1, 2, 7):
                    rng.shuffle(hosts)
                    inputs = [f"--weighted-input={weights[host]},{self.write(f'{rng.random()}', self.read(host))}"
                              for host in hosts]
                    results.add(self.merged(f"-j{threads}", *options, *inputs))
                self.assertEqual(len(results), 1, name)
            # Streams are taken in the order named, which files are not.
            piped = self.shell("boltprof-merge -j1 " + " ".join(f"<(cat {host})" for host in hosts))
            self.assertEqual(piped.stdout, self.merged(*hosts), name)

    def test_a_merge_of_merges_is_one_merge(self):
        for name, rng, hosts in self.fleets():
            cut = rng.randrange(1, len(hosts))
            parts = self.write("left", self.merged(*hosts[:cut])), self.write("right", self.merged(*hosts[cut:]))
            meaning = counts_of if "renumbered" in name else str
            self.assertEqual(meaning(self.merged(*parts)), meaning(self.merged(*hosts)), name)

    def test_a_whole_weight_is_repetition(self):
        for name, _, hosts in self.fleets():
            self.assertEqual(self.merged(f"--weighted-input=3,{hosts[0]}", hosts[1]),
                             self.merged(*[hosts[0]] * 3, hosts[1]), name)

    def test_onto_with_one_build_is_a_plain_merge(self):
        for name, _, hosts in self.fleets():
            if "YAML" in name:
                self.assertEqual(self.merged("--onto", hosts[0], *hosts), self.merged(*hosts), name)
                self.assertEqual(self.merged("--onto", hosts[0], *hosts[1:]), self.merged(*hosts[1:]), name)
