"""What boltprof-merge makes of YAML."""

import json
import re

from merge_case import MergeCase
from profiles import block, call, document, function, succ, yaml_counts


def host(n, fids=(3, 7), **header):
    return document(
        function("pick", fids[0], 2 * n, block(0, call(fids[1], n), succ(2, 3 * n, mis=n), succ(1, 0), exec=2 * n),
                 block(2, hash="0xBEEF0010"), extern=n),
        function("'pack/1'", fids[1], n), **header)


def one(*blocks, **keys):
    return document(function("pick", 1, 0, *blocks, **keys))


class Sums(MergeCase):
    def test_what_adds_up(self):
        other = function("pack", 2, 0)
        old = {"dfs_order": None, "hash_func": None}
        sample = {"profile_flags": "[ sample ]"}
        cases = {
            "every count": ([host(1), host(4)], host(5)),
            "one file alone": ([host(1)], host(1)),
            "several documents": ([host(1) + host(2) + host(3)], host(6)),
            "no functions": ([document(), host(1)], host(1)),
            "old headers stay old": ([host(1, **old)] * 2, host(2, **old)),
            "the suffix of old releases": ([host(1).replace("pack/1", "pack/1(*2)"), host(1)], host(2)),
            "repeated successors": ([one(block(0, succ(9, 5), succ(9, 1)))] * 2, one(block(0, succ(9, 12)))),
            "repeated blocks": ([one(block(1, succ(2, 1)), block(0), block(1, succ(2, 1)))],
                                one(block(0), block(1, succ(2, 2)))),
            "targets of an indirect call, hottest first": (
                [document(function("pick", 1, 0, block(0, call(1, n), call(2, 5 * n), call(2, 2 * n, disc=1))), other)
                 for n in (1, 2)],
                document(function("pick", 1, 0, block(0, call(2, 15), call(2, 6, disc=1), call(1, 3))), other)),
            "a fid without an entry": ([one(block(0, call(2, 1), call(8, 2))), document(other)],
                                       document(function("pick", 1, 0, block(0, call(0, 3))), other)),
            "samples": ([document(function("pick", 1, 0, block(b, events=4)), **sample) for b in (1, 1, 2)],
                        document(function("pick", 1, 0, block(1, events=8), block(2, events=4)), **sample)),
            "unknown lengths and hashes yield": ([one(block(0, insns=0, hash="0x5")), one(block(0))],
                                                 one(block(0, hash="0x5"))),
            "a stub fits any code": ([one(hash="0x0", nblocks=0), one()], one()),
            "origins form a set": ([host(1, profile_origin="'b; c'"), host(1, profile_origin="'c; a'")],
                                   host(2, profile_origin="'a; b; c'")),
            "one spelling of the event": (
                [document(profile_events=name, **sample) for name in ("'cycles:u:'", "''", "'cycles:P:,cycles:u:'")],
                document(profile_events="'cycles:P:'", **sample)),
        }
        for name, (texts, expected) in cases.items():
            with self.subTest(name):
                self.assertMerges(texts, expected)

    def test_calls_follow_names_when_fids_differ(self):
        merged = self.merge(host(1), host(4, fids=(7, 3))).stdout
        self.assertEqual(yaml_counts(merged), yaml_counts(host(5)))
        self.assertEqual(re.findall(r"name: +(\S+)\n +fid: +(\d+)", merged), [("'pack/1'", "1"), ("pick", "2")])

    def test_a_function_never_gets_fid_zero(self):
        self.assertMerges([document(function("pick", 0, 0, block(0, call(0, 1))))], one(block(0, call(0, 1))))

    def test_spelling_makes_no_difference(self):
        as_json = {
            "functions": [
                {"nblocks": 4, "exec": 1, "hash": 171, "fid": 7, "name": "pack/1"},
                {"blocks": [{"hash": "0xbeef0010", "insns": 2, "bid": 2},
                            {"succ": [{"cnt": 0, "bid": 1}, {"mis": 1, "cnt": 3, "bid": 2}], "exec": 2, "insns": 2,
                             "calls": [{"cnt": 1, "fid": 7, "off": 4}], "bid": 0}],
                 "extern": 1, "nblocks": 4, "exec": 2, "hash": 171, "fid": 3, "name": "pick"}],
            "header": {"profile-version": 1, "binary-name": "shop", "profile-flags": ["lbr"], "dfs-order": False,
                       "hash-func": "xxh3"}}
        spellings = {
            "CRLF, a mark and a comment": ("\ufeff# host 7\n" + host(1)).replace("\n", "\r\n"),
            "comments and blank lines": host(1).replace("\n", " # 5 times\n\n"),
            "hex in lower case": re.sub(r"0x\w+", lambda match: match[0].lower(), host(1)),
            "a build-id in upper case": host(1, binary_build_id="C0FFEE01"),
            "other bases": host(1).replace("cnt: 3", "cnt: 03").replace("cnt: 1", "cnt: '0x1'"),
            "wrapped lists": host(1).replace(", ", ", \n" + " " * 27),
            "no final newline": host(1)[:-1],
            "no start marker": host(1)[4:],
            "flow style in another order": json.dumps(as_json, indent=1) + "\n...\n",
        }
        for name, text in spellings.items():
            with self.subTest(name):
                self.assertMerges([host(1), text], host(2))

    def test_a_leading_zero_is_octal(self):
        self.assertMerges([one(block(0, exec="010"))], one(block(0, exec=8)))

    def test_names_keep_their_bytes(self):
        for name in ["'123'", "'true'", "'a: b'", "'it''s'", "' x'", "'-x'", "'a,b'", '"é\\x09\\x1B\\"\\\\"', "a b"]:
            with self.subTest(name):
                self.assertMerges([document(function(name, 1, 1))] * 2, document(function(name, 1, 2)))

    def test_warnings(self):
        cases = {
            "different build-ids; 0a is kept": ([host(1), host(1, binary_build_id="0a")],
                                                host(2, binary_build_id="0a")),
            "stopped at 2\\^63-1": ([one(block(0, exec=2 ** 64 - 1))] * 2, one(block(0, exec=2 ** 63 - 1))),
            "several events.*only 'a'": ([document(profile_flags="[ sample ]", profile_events="'b,a'")],
                                         document(profile_flags="[ sample ]", profile_events="a")),
            "different hashes": ([one(block(0, hash="0x9")), one(block(0, hash="0x5"))], one(block(0, hash="0x5"))),
        }
        for pattern, (texts, expected) in cases.items():
            with self.subTest(pattern):
                done = self.merge(*texts)
                self.assertEqual(done.stdout, expected)
                self.assertRegex(done.stderr, pattern)

    def test_no_cut_of_a_file_merges(self):
        lines = host(1).splitlines(keepends=True)
        cuts = [self.write(f"cuts/{n}", "".join(lines[:n])) for n in range(1, len(lines))]
        done = self.merge(host(1), options=["--skip-bad", *cuts])
        self.assertEqual((done.stdout, done.stderr.count("skipped")), (host(1), len(cuts)))
        self.assertRefused([host(1)[:-4]], r"a:\d+: the closing '...' is missing.*add a line")
        self.assertIn("warning: the closing", self.boltprof("show", "a").stderr)

    def test_only_a_closing_number_is_a_suffix(self):
        text = document(function("'p.(*T).Get'", 1, 1), function("'p.(*T).Put(*2)'", 2, 1), function("'q(*)'", 3, 1))
        self.assertEqual(re.findall("name: +'(.*)'", self.merge(text).stdout), ["p.(*T).Get", "p.(*T).Put", "q(*)"])


class UnknownKeys(MergeCase):
    @staticmethod
    def annotated(n, value="[ x, { a: 1, b: 'c d:' } ]"):
        edges = call(1, n, on_call=value), succ(1, n, on_succ=value)
        return document(function("pick", 1, n, block(0, *edges, on_block=value), on_function=value),
                        tail=f"on-top:          {value}\n", on_header=value)

    def test_they_survive_at_every_level_with_one_warning_each(self):
        done = self.merge(self.annotated(1), self.annotated(2, '[x, {b: "c d:", a: 1}]'))
        self.assertEqual(done.stdout, self.annotated(3))
        self.assertEqual(re.findall(r"warning: unknown key '(.*)'; it is kept", done.stderr),
                         ["on-header", "on-top", "on_block", "on_call", "on_function", "on_succ"])

    def test_the_least_value_is_kept_and_the_warning_says_so(self):
        done = self.merge(self.annotated(1, "b"), self.annotated(2, "a"))
        self.assertEqual(done.stdout, self.annotated(3, "a"))
        self.assertEqual(done.stderr.count("inputs disagree"), 6)

    def test_sum_key(self):
        keys = [f"--sum-key={key}" for key in ("on-header", "on-top", "on_block", "on_call", "on_function", "on_succ")]
        self.assertEqual(self.merge(self.annotated(1, 10), self.annotated(2, 5), options=keys).stdout,
                         self.annotated(3, 15))
        self.assertRefused([self.annotated(1, "x")], "a:11: --sum-key needs a whole number for 'on-header'", keys)

    def test_text_that_looks_like_an_entry_stays_text(self):
        text = one(block(0, note='"x\n      - bid: 1\n  - name: y"'), block(1, succ(2, 5)))
        self.assertEqual(self.merge(text).stdout, one(block(0, note="'x - bid: 1 - name: y'"), block(1, succ(2, 5))))

    def test_a_skipped_file_leaves_no_trace(self):
        done = self.merge(self.annotated(1)[:-9], one(), options=["--skip-bad", "-j1"])
        self.assertEqual(done.stdout, one())
        self.assertNotIn("unknown key", done.stderr)


class Probes(MergeCase):
    @staticmethod
    def table(gs, gh, hs):
        return f"pseudo_probe_desc: {{ gs: [ {gs} ], gh: [ {gh} ], hs: [ {hs} ] }}\n"

    def probed(self, n, probes, tree="[ { g: 1 }, { g: 0, cs: 3 } ]", table=("0xB, 0xA", "0, 0", "0x7"), **keys):
        return document(function("pick", 1, n, block(0, call(1, n, **keys), probes=probes), inline_tree=tree),
                        tail=self.table(*table) if table else "")

    def test_each_form_is_kept_once(self):
        forms = [
            lambda n: document(function("pick", 1, n, block(0, pseudo_probes="[ { guid: 0xA, id: 2, type: 0 } ]"),
                                        guid="0xA", pseudo_probe_desc_hash="0x7")),
            lambda n: self.probed(n, "[ { blx: 5, blk: [ 70 ], call: [ 2 ], icall: [ 3 ], id: 1 } ]"),
            lambda n: self.probed(n, "[ {  }, { blk: [ 2 ], ids: [ 1 ] } ]", pp=4, ppn=1, ind="true"),
        ]
        for form in forms:
            self.assertMerges([form(1), form(2)], form(3))
        self.assertRefused([forms[1](1), forms[2](1)], "a has pseudo probes in the form of BOLT 20 and 21 but b")

    def test_trees_are_encoded_again_for_a_joint_table(self):
        texts = [self.probed(1, "[ {  } ]"),
                 self.probed(2, "[ {  } ]", "[ {  }, { g: 2, cs: 3 } ]", ("0xA, 0x1, 0xB", "1, 0, 1", "0x9, 0x7"))]
        self.assertMerges(texts, self.probed(3, "[ {  } ]", "[ { g: 1 }, { g: 2, cs: 3 } ]",
                                             ("0x1, 0xA, 0xB", "0, 1, 1", "0x9, 0x7")))

    def test_probes_without_their_table_are_left_out(self):
        done = self.merge(self.probed(1, "[ {  } ]", table=None, pp=4))
        self.assertEqual(done.stdout, document(function("pick", 1, 1, block(0, call(1, 1)))))
        self.assertIn("lack their table", done.stderr)

    def test_faults(self):
        self.assertRefused([self.probed(1, "[ {  } ]", "[ { g: 2 } ]")], "a:12: .*beyond the probe table")
        self.assertRefused([self.probed(1, "[ {  } ]", table=("0xA, 0xB", "0, 1", "0x7"))], "'gh' must give")
        self.assertRefused([self.probed(1, "[ { blk: [ x ] } ]")], "a:21: expected a whole number .* in 'blk'")
        self.assertRefused([self.probed(1, "[ {  } ]"), self.probed(1, "[ {  } ]", "[ {  } ]")], "another inline tree")


class Refusals(MergeCase):
    def test_bad_files(self):
        text = host(25)
        cases = {
            "b:15: the last line has no newline": text[:text.index("50") + 1],
            "b:12: this function lacks the key 'nblocks'": text[:text.index("    nblocks")],
            "b:23: broken YAML: .* may be cut off": text[:text.index("{ bid: 1")] + "\n",
            "b:3: profile-version is 2": host(1, profile_version=2),
            "b:6: expected lbr, sample or memevent": host(1, profile_flags="[ brstack ]"),
            "b:9: expected true or false for 'dfs-order', found '1'": host(1, dfs_order=1),
            "b:10: expected std-hash or xxh3": host(1, hash_func="md5"),
            "b:21: .*aliases": text.replace("50", "&n 50", 1).replace("  50", "  *n"),
            "b:22: expected a whole number below 2\\^64 for 'cnt', found '-25'": text.replace("cnt: 25", "cnt: -25"),
            "b:17: expected a whole number below 2\\^32": text.replace("  4\n", "  4294967296\n", 1),
            "b:23: the key 'mis' stands twice": text.replace("mis: 25", "mis: 25, mis: 1"),
            "b:22: expected a map in 'calls', found '7'": text.replace("{ off", "7, { off"),
            "b:27: broken YAML: invalid leading UTF-8": text.replace("pack", "pa\udcffck"),
            "b:27: 'pack/1' has the fid 3 of 'pick' on line 12": host(1, fids=(3, 3)),
            "b:1: expected a profile": "--- words\n",
            "b:1: this profile lacks the key 'header'": "functions: []\n",
        }
        for pattern, bad in cases.items():
            with self.subTest(pattern):
                self.assertRefused([host(100000), bad], pattern, options=["-j1"])

    def test_conflicts_name_both_files_and_are_never_skipped(self):
        sample = {"profile_flags": "[ sample ]"}
        cases = {
            "b:12: function 'pick' has another hash in a:12.*--onto": [one(), one(hash="0xAC")],
            "b:12: .*another number of blocks in a:12": [one(), one(nblocks=5)],
            "b:12: .*another number of instructions in a:12": [one(block(0)), one(block(0, insns=3))],
            "b has blocks in depth-first order .* but a": [host(1), host(1, dfs_order=None)],
            "a has hash-func xxh3 but b": [host(1), host(1, hash_func="std-hash")],
            "b has plain samples but a": [host(1), host(1, **sample)],
            "a has samples of 'x' but b of 'y'": [host(1, profile_events=event, **sample) for event in "xy"],
        }
        for pattern, texts in cases.items():
            with self.subTest(pattern):
                self.assertRefused(texts, pattern, ["--skip-bad"])
