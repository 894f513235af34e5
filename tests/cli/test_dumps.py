"""Logs of llvm-bolt's function dumps: reading them, leaving out their noise, and diffing them."""

import json
import random
import re

import example_program
from harness import EXAMPLES, Case, llvm_tool

LOG = """\
BOLT-INFO: Target architecture: x86_64
Binary Function "pick/1(*2)" after building cfg {
  All names   : pick/1
                pick/a.c/1
  Number      : 7
  State       : CFG constructed
  Address     : 0x401000
  Size        : 0x40
  IsSimple    : 1
  BB Count    : 6
  Hash        : 1234abcd
  Exec Count  : 10
  Sample Count: 30
  Profile Acc : 100.0%
}
.LBB07 (3 instructions, align : 1)
  Entry Point
  Exec Count : 10
  CFI State : 0
    00000000: \tmovq\tDATAat0x404010(%rip), %rax
    00000007: \t!CFI\t$0\t; OpDefCfaOffset 16
    00000007: \tje\t.Ltmp20 # Offset: 7
  Successors: .Ltmp20 (mispreds: 1, count: 4), .LFT3 (mispreds: 0, count: 6)
  CFI State: 1

.LFT3 (1 instructions, align : 1)
  Exec Count : 6
  Predecessors: .LBB07
    00000009: \tnopl\t(%rax) # Size: 7 # NOP: 1
  Successors: .Ltmp21 (mispreds: 0, count: 6)

.Ltmp21 (2 instructions, align : 1)
  Exec Count : 6
    00000010: \tleaq\t"PG.LC4/1"(%rip), %rdi
    00000017: \tjmpq\t*"JUMP_TABLE/pick/1.0"(,%rdx,8) # JUMPTABLE @0x402008 # JTIndexReg: 51
  Successors: .Ltmp23 (mispreds: 0, count: 3), .Ltmp22 (mispreds: 0, count: 2), .Ltmp20 (mispreds: 0, count: 1)

.Ltmp20 (2 instructions, align : 1)
  Exec Count : 5
    0000001e: \tcallq\t*%rax # CallProfile: 5 (0 misses) :
        { pick/a.c/1: 3 (0 misses) },
        { <unknown>: 2 (0 misses) }
    00000020: \tretq

.Ltmp22 (1 instructions, align : 1)
  Exec Count : 2
    00000021: \tjmp\t"other.llvm.123/2" # TAILCALL  # Count: 2

.Ltmp23 (1 instructions, align : 1)
  Exec Count : 3
    00000026: \tretq

Jump table JUMP_TABLE/pick/1.0 for function pick/1(*2) at 0x402008 with a total count of 6:
  0x0000 : .Ltmp20
  0x0008 : .Ltmp22
  0x0010 : .Ltmp23

DWARF CFI Instructions:
    0:\tOpDefCfaOffset 16
End of Function "pick/1(*2)"

BOLT-INFO: done
"""

LISTING = """\
function pick/1
  IsSimple    : 1
  Exec Count  : 10
  Profile Acc : 100.0%
.L0:
  Entry Point
  Exec Count : 10
    movq\tDATA(%rip), %rax
    !CFI\tOpDefCfaOffset 16
    je\t.L2
  Successors: .L2 (mispreds: 1, count: 4), .L1 (mispreds: 0, count: 6)
.L1:
  Exec Count : 6
    leaq\tPG.LC(%rip), %rdi
    jmpq\t*JUMP_TABLE.0(,%rdx,8) # JUMPTABLE
  Successors: .L2 (mispreds: 0, count: 1), .L3 (mispreds: 0, count: 2), .L4 (mispreds: 0, count: 3)
.L2:
  Exec Count : 5
    callq\t*%rax # CallProfile: 5 (0 misses) :
        { <unknown>: 2 (0 misses) }
        { pick: 3 (0 misses) }
    retq
.L3:
  Exec Count : 2
    jmp\tother.llvm # TAILCALL # Count: 2
.L4:
  Exec Count : 3
    retq
Jump table JUMP_TABLE.0 with a total count of 6:
  0x0000 : .L2
  0x0008 : .L3
  0x0010 : .L4
"""


def edited(text, *pairs):
    for old, new in pairs:
        text, count = re.subn(old, new, text, flags=re.S)
        assert count, old
    return text


NOISE = {
    "label numbers": edited(LOG, (r"(\.L[a-zA-Z]+)(\d+)", r"\g<1>9\2")),
    "addresses": edited(LOG, ("0x40", "0x77"), ("    000000", "    000001"), ("Offset: 7", "Offset: 9")),
    "local symbols": edited(LOG, ("LC4/1", "LC19/3"), ("llvm.123/2", "llvm.9/b.c/1")),
    "no padding": edited(LOG, (r"\.LFT3 \(1 ins.*?\n\n", ""), (r"\.LFT3", ".Ltmp21")),
    "unreachable padding": edited(LOG, (r"(?=\.Ltmp22 \(1)",
                                        ".LFT9 (1 instructions, align : 1)\n    00000021: \tnop # NOP: 1\n\n")),
    "order of successors": edited(LOG, (r"(\.Ltmp23 \(mis.*?\)), (\.Ltmp22 .*?\))", r"\2, \1")),
    "order of callees": edited(LOG, (r"(\{ pick.*?\}),(\s+)(\{ <.*?\})", r"\3,\2\1")),
    "another release": edited(LOG, ("1234abcd", "99"), ("Reg: 51", "Reg: 49"), ("Sample Count", "Branch Count"),
                              (r"  CFI State ?: \d\n", ""), ("Number      : 7", "Number      : 8")),
    "source lines": edited(LOG, (r"(retq|misses\) \})\n", r"\1 # debug line a.c:10:113\n")),
    "Windows line ends": "\ufeff" + LOG.replace("\n", "\r\n"),
    "expanded tabs": LOG.expandtabs().replace("\n", "  \n"),
    "no blank lines or indents": edited(LOG, (r"\n\s+", "\n")),
    "a build's log": "make: Entering directory 'x'\n" + "cc -c a.c\n" * 30000 + LOG + "make: done\n",
    "a warning within a line": edited(LOG, ("mov", "moBOLT-WARNING: odd\nv"), ("End of", "EndBOLT-WARNING: x\n of")),
}

# Each changes one line of the listing to this.
CHANGES = [
    (("count: 4", "count: 44"), "  Successors: .L2 (mispreds: 1, count: 44), .L1 (mispreds: 0, count: 6)"),
    (("mispreds: 1", "mispreds: 2"), "  Successors: .L2 (mispreds: 2, count: 4), .L1 (mispreds: 0, count: 6)"),
    (("Exec Count : 5", "Exec Count : 7"), "  Exec Count : 7"),
    (("Exec Count  : 10", "Exec Count  : 11"), "  Exec Count  : 11"),
    (("# Count: 2", "# Count: 3"), "    jmp\tother.llvm # TAILCALL # Count: 3"),
    ((r"1: 3 \(", "1: 4 ("), "        { pick: 4 (0 misses) }"),
    (("%rdi", "%rsi"), "    leaq\tPG.LC(%rip), %rsi"),
    (("\tje", "\tjne"), "    jne\t.L2"),
    (('"other', '"another'), "    jmp\tanother.llvm # TAILCALL # Count: 2"),
    ((r"Successors: \.Ltmp20", "Successors: .Ltmp22"),
     "  Successors: .L3 (mispreds: 1, count: 4), .L1 (mispreds: 0, count: 6)"),
    ((r"0x0008 : \.Ltmp22", "0x0008 : .Ltmp23"), "  0x0008 : .L4"),
]


class DumpCase(Case):
    def listing(self, *arguments, **options):
        return self.boltprof("show", "--dump", *arguments, **options).stdout.split("\n\n", 1)[1]

    def report(self, *arguments):
        return json.loads(self.boltprof("show", "--format=json", "--function=.", *arguments).stdout)

    def unified(self, *arguments, status):
        """The hunks' headers and changed lines."""
        text = self.boltprof("diff", "-u", *arguments, status=status).stdout
        return re.findall(r"^(?:@@|[-+][ .].*)", text, re.M)

    def bolt(self, release, name, *options):
        done = self.command(llvm_tool("llvm-bolt", release), example_program.binary(), "-o", "/dev/null",
                            f"--data={example_program.fdata_profile()}", *options)
        return self.write(name, done.stdout)


class Reading(DumpCase):
    def test_listing(self):
        self.assertEqual(self.listing(self.write("a", LOG)), LISTING)

    def test_noise_leaves_no_trace(self):
        expected = self.report(self.write("a", LOG))["functions"][0]["hash"]
        for name, log in NOISE.items():
            with self.subTest(name):
                self.assertEqual(self.listing("-", stdin=log), LISTING)
                self.assertEqual(self.report(self.write("b", log))["functions"][0]["hash"], expected)

    def test_counts_and_calls_by_any_name(self):
        function, = self.report(self.write("a", LOG))["functions"]
        self.assertEqual((function["weight"], function["entries"], function["blocks"], function["callees"]),
                         (10 + 6 + 6 + 5 + 2, 10, 6, [{"name": "pick/1", "count": 3}]))

    def test_a_log_gives_the_profile_that_yaml_gives(self):
        def facts(path):
            return {function["name"]: [function[key] for key in ("weight", "entries", "blocks", "callees")]
                    for function in self.report(path)["functions"] if function["weight"]}
        for log in EXAMPLES.glob("*.dump"):
            self.assertEqual(facts(log), facts(log.with_suffix(".yaml")))

    def test_a_conditional_tail_call_is_one_call(self):
        log = edited(LOG, (r"\.Ltmp22", ".LTC0"), (" # Count: 2", ""), ("other.llvm.123/2", "pick/1"))
        function, = self.report(self.write("a", log))["functions"]
        self.assertEqual((function["weight"], function["callees"]), (27, [{"name": "pick/1", "count": 5}]))

    def test_block_counts_without_edge_counts_are_samples(self):
        report = self.report(self.write("a", edited(LOG, (r"(, count|# Count): \d+", r"\1: 0"), (r"\d \(0", "0 (0"))))
        self.assertEqual((report["unit"], report["weight"]), ("samples", 32))

    def test_text_cannot_steer_a_terminal(self):
        self.assertIn('\t\\x1b[2J\\xff', self.listing(self.write("a", LOG.replace("\tretq", '\tret "\x1b[2J\udcff"'))))

    def test_faults(self):
        for log, message in [
                (LOG[:LOG.index(".Ltmp22 (1")], "a:44: the dump of 'pick/1' from line 2 has no 'End of Function'"),
                (LOG[:LOG.index("count: 4")], "a:23: the dump of 'pick/1' from line 2 has no"),
                (LOG[:LOG.index("Count : 5") + 9], "a:39: the dump of 'pick/1' from line 2 has no"),
                (LOG[:LOG.rindex("pick/1") + 4], "a:60: the dump of 'pick/1' from line 2 has no"),
                (LOG + "Binary Func", "cut off in the title of a dump"),
                (LOG[:LOG.index(".Ltmp22 (1")] + LOG, "a:46: the dump of 'pick/1' from line 2 has no"),
                (LOG[LOG.index(".Ltmp22 (1"):], "a:16: found the end of a dump without its start"),
                (LOG.replace("count: 4", "count: -4"), "a:23: expected 'LABEL (mispreds: N, count: N)'"),
                (LOG.replace("Count : 5", f"Count : {2**64}"), "a:39: expected a count below 2^64"),
                (LOG.replace("# Count: 2", "# Count: 2x"), "a:47: expected a count"),
                (LOG.replace("<unknown>: 2", "<unknown>"), "a:42: expected '{ NAME: N (N misses) }'"),
                (LOG.replace(".Ltmp23 (1", ".Ltmp22 (1"), "a:49: a second block is labelled '.Ltmp22'"),
                (LOG.replace(".LBB07 (3 instructions, align : 1)\n", ""), "a:16: expected the label of a block"),
                (LOG.replace("100.0%\n}", "100.0%"), "a:59: the function's header lacks its closing '}'"),
                (LOG.replace("retq", "re\0tq"), "a:43: found a NUL byte"),
                (LOG.replace(" cfg {", ""), "a:2: expected 'Binary Function"),
                (LOG + "\n" * 2**22, "no dump has started within the limit of 4194304 lines"),
                ("BOLT-INFO: a\n", "a:1: this log of llvm-bolt has no function dumps")]:
            self.assertIn(message, self.boltprof("show", self.write("a", log), status=2).stderr)

    def test_the_last_line_needs_no_newline(self):
        for log in (LOG.rstrip(), LOG + "make: Leaving directory"):
            done = self.boltprof("diff", self.write("a", LOG), self.write("b", log))
            self.assertEqual(done.stderr, "")

    def test_a_cut_between_functions_is_a_warning(self):
        self.assertEqual(self.boltprof("show", self.write("a", LOG)).stderr, "")
        self.assertIn("may be cut off", self.boltprof("show", self.write("a", LOG[:LOG.rindex("BOLT-")])).stderr)

    def test_damage_never_crashes(self):
        generator = random.Random(1)
        for _ in range(100):
            lines = LOG.splitlines()
            for _ in range(3):
                place, line = generator.randrange(2, len(lines)), generator.choice(lines)
                lines[place] = line[:generator.randint(0, 2 * len(line))]
            done = self.boltprof("show", "--dump", "-", stdin="\n".join(lines) + "\n", status=None)
            self.assertIn(done.returncode, (0, 2))


class Passes(DumpCase):
    def log_of(self, *titles):
        """Each dump's entry count is its position."""
        return self.write("a", "".join(edited(LOG, ("after building cfg", title), ("  : 10\n", f"  : {number}\n"))
                                       for number, title in enumerate(titles)))

    def test_choice(self):
        self.log_of("after disassembly", "after attaching profile", "after building cfg", "after tail duplication",
                    "after split-functions", "after split-functions")
        for name, number in [("attaching profile", 1), ("after building cfg", 2), ("Tail-Duplication", 3),
                             ("split-functions", 4), ("split-functions#1", 4), ("split-functions#2", 5)]:
            self.assertEqual(self.report("--pass", name, "a")["functions"][0]["entries"], number)

    def test_default(self):
        for titles, expected in [(["after attaching profile", "after building cfg", "after x"], "building cfg"),
                                 (["after x", "after attaching profile"], "attaching profile"),
                                 (["while building cfg", "after x", "after y"], "x")]:
            self.assertEqual(self.report(self.log_of(*titles))["pass"], expected)
            self.assertIn(f"reading '{expected}'", self.boltprof("show", "a").stderr)

    def test_an_unknown_pass_lists_the_known(self):
        done = self.boltprof("show", "--pass=z", self.log_of("after x", "after x", "while y"), status=2)
        self.assertIn("the log has no pass 'z'; it has 'x', 'x#2', 'while y'", done.stderr)

    def test_a_pass_that_skips_functions(self):
        self.write("a", LOG + LOG.replace("pick", "b") + LOG.replace("building cfg", "x"))
        self.assertIn("'x' printed only 1 of the log's 2 functions", self.boltprof("show", "--pass=x", "a").stderr)


class Diffing(DumpCase):
    def test_noise_is_no_difference(self):
        self.write("a", LOG)
        for name, log in NOISE.items():
            with self.subTest(name):
                self.assertEqual(self.unified("a", self.write("b", log), status=0), [])

    def test_one_change_is_one_hunk(self):
        self.write("a", LOG)
        for change, line in CHANGES:
            with self.subTest(change):
                hunk, _, added = self.unified("a", self.write("b", edited(LOG, change)), status=1)
                self.assertEqual((hunk, added), ("@@", "+" + line))

    def test_a_count_that_only_padding_has(self):
        self.write("b", LOG.replace(".Ltmp21 (mispreds: 0, count: 6)", ".Ltmp21 (mispreds: 0, count: 5)"))
        self.assertEqual(self.unified(self.write("a", LOG), "b", status=1),
                         ["@@", "+  Padding: (mispreds: 0, count: 5)"])

    def test_a_new_block_leaves_the_other_labels_alone(self):
        self.write("b", LOG.replace(".Ltmp20 (2", ".Ltmp9 (1 instructions, align : 1)\n    0000001d: \thlt\n\n"
                                                  ".Ltmp20 (2"))
        self.assertEqual(self.unified(self.write("a", LOG), "b", status=1), ["@@", "+.L1+1:", "+    hlt"])

    def test_patch_turns_the_old_text_into_the_new(self):
        for ending in ["yaml", "fdata"]:
            paths = [EXAMPLES / f"{name}.{ending}" for name in ("v1.sort", "v2.search")]
            old, new = (json.loads(self.boltprof("show", "--format=json", "--dump", "--function=^main$", path).stdout)
                        ["functions"][0]["text"] for path in paths)
            self.write("text", old)
            patch = self.boltprof("diff", "-u", "--function=^main$", *paths, status=1).stdout
            self.command("patch", "--fuzz=0", "text", stdin=patch)
            self.assertEqual(self.read("text"), new)


class RealReleases(DumpCase):
    def test_every_release_gives_the_same_listing(self):
        expected = self.listing(self.bolt(22, "22", "--print-cfg"))
        for release in (15, 16, 19):
            self.assertEqual(self.listing(self.bolt(release, "log", "--print-cfg")), expected)
        self.assertEqual(self.listing(self.bolt(15, "log", "--print-all")), expected)

    def test_two_logs_of_one_input_are_equal(self):
        logs = self.bolt(22, "a", "--print-profile"), self.bolt(22, "b", "--print-profile", "--no-threads")
        self.assertEqual(self.unified(*logs, status=0), [])

    def test_every_pass_is_read(self):
        log = self.bolt(22, "log", "--print-all", "--reorder-blocks=ext-tsp", "--split-functions")
        passes = re.findall(r"'(.*?)'", self.boltprof("show", "--pass=?", log, status=2).stderr.split("it has")[1])
        self.assertIn("split-functions#2", passes)
        for name in passes:
            self.assertEqual(self.report("--pass", name, log)["pass"], name)

    def test_what_a_pass_did(self):
        log = self.bolt(22, "log", "--print-all", "--reorder-blocks=ext-tsp")
        self.assertEqual(self.unified("--old-pass=shorten-instructions", "--new-pass=remove-nops", log, log, status=0),
                         [])
        self.assertTrue(self.unified("--old-pass=normalize CFG", "--new-pass=reorder-blocks", log, log, status=1))
