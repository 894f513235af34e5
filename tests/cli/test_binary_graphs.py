"""The graphs that we build from a binary are llvm-bolt's."""

import sys

import constructs
from harness import BIN, ROOT, Case, llvm_tool, tool

sys.path.append(str(ROOT / "bench"))
import bolt_graphs  # noqa: E402

PRINT_CFG = BIN.parent / "tests/print-cfg"


class Graphs(Case):
    def graphs(self, binary):
        return bolt_graphs.read_ours(self.command(PRINT_CFG, binary).stdout.splitlines())

    def assert_like_bolt(self, binary, at_least):
        log = self.command(llvm_tool("llvm-bolt", 22), binary, "--lite=0", *bolt_graphs.BOLT_OPTIONS).stdout
        ours, bolts = self.graphs(binary), bolt_graphs.read_bolt(log.splitlines())
        self.assertGreaterEqual(len(bolts), at_least)
        for address, graph in bolts.items():
            self.assertEqual(bolt_graphs.difference(ours.get(address), graph), [], graph.name)
            self.assertEqual((ours[address].name, ours[address].kind), (graph.name, graph.kind))

    def test_each_kind_of_build(self):
        for build in constructs.BUILDS:
            with self.subTest(build):
                self.assert_like_bolt(constructs.binary(build), 15)

    def test_a_static_program_with_the_assembly_code_of_libc(self):
        self.write("main.c", "int main(void) { return 0; }")
        self.command(tool("gcc"), "-O2", "-static", "-Wl,-q", "main.c", "-o", "static")
        self.assert_like_bolt("static", 500)

    def test_jumps_into_a_function_from_near_and_far(self):
        for compiler, jump, branch in (("gcc", "jmp", "je"), ("aarch64-linux-gnu-gcc", "b", "b.eq")):
            bodies = {"early": f"{branch} 1f; {jump} 2f", "gap": ".rept 5000; nop; .endr; ret",
                      "before": f"{jump} 3f", "main": "nop; 1: nop; 2: nop; 3: nop; 4: nop; 5: ret",
                      "after": f"{branch} 4b; ret", "gap2": ".rept 5000; nop; .endr; ret", "late": f"{jump} 5b"}
            self.write("a.s", "".join(f".globl {name}; .type {name}, %function; {name}: {body}; .size {name},.-{name}\n"
                                      for name, body in bodies.items()))
            self.command(tool(compiler), "-Wl,-q", "a.s")
            main, = (graph for graph in self.graphs("a.out").values() if graph.name == "main")
            self.assertEqual([block.is_entry for block in main.blocks.values()], [True] * 6)
            self.assert_like_bolt("a.out", 7)

    def test_rust(self):
        self.write("main.rs", 'fn main() { println!("{:?}", std::env::args().collect::<Vec<_>>()); }')
        self.command(tool("rustc"), "-O", "-Clink-arg=-Wl,-q", "main.rs")
        self.assert_like_bolt("main", 100)

    def test_the_constructs_are_really_there(self):
        graphs = {graph.name: graph for graph in self.graphs(constructs.binary("fixed")).values()}
        self.assertEqual(max(len(block.successors) for block in graphs["jump_table"].blocks.values()), 7)
        self.assertTrue(any(block.landing_pads for block in graphs["catcher"].blocks.values()))
        self.assertEqual([offset for offset, block in graphs["two_entries"].blocks.items() if block.is_entry],
                         [0, 2, 4])
        self.assertEqual(len(graphs["computed_goto"].blocks[0].successors), 3)
        self.assertEqual(graphs["wide"].kind, "simple")
        self.assertIn("with_cold_part.cold/1", graphs)

    def test_very_many_indirect_jumps_are_decoded_in_linear_time(self):
        """Looking back from each jump to the function's start would take 45 billion steps."""
        self.write("a.s", ".globl main; .type main, @function; "
                   "main: .rept 300000; jmp *%r9; .endr; .size main, . - main\n")
        self.command(tool("gcc"), "a.s")
        self.command("bash", "-c", f"ulimit -t 10; {PRINT_CFG} a.out > /dev/null")

    def test_code_that_cannot_be_decoded_gets_no_graph(self):
        self.write("odd.c", r'''asm(".globl odd\n.type odd, @function\nodd: ret\n.byte 6\n.size odd, 2");
                                int main(void) { return 0; }''')
        self.command(tool("gcc"), "odd.c", "-o", "odd")
        odd, = (graph for graph in self.graphs("odd").values() if graph.name == "odd")
        self.assertEqual((odd.kind, odd.blocks), ("skipped", {}))


class Refusals(Case):
    def assert_refused(self, content, message):
        self.write("binary", content)
        self.assertIn(message, self.command(PRINT_CFG, "binary", status=2).stderr)

    def test_each_cause_is_named(self):
        whole = constructs.binary("fixed").read_bytes()
        for size in (20, 200, len(whole) // 2, len(whole) - 1):
            self.assert_refused(whole[:size], "damaged or cut off")
        self.assert_refused(b"", "not an ELF file")
        self.assert_refused(b"#!/bin/sh\n", "not an ELF file")
        self.assert_refused(whole[:18] + b"\xf3\x00" + whole[20:], "neither x86-64 nor AArch64 (ELF machine 243)")
        self.assert_refused(whole[:16] + b"\x01\x00" + whole[18:], "neither an executable nor a shared object")
        for option, message in (("--strip-all", "before stripping"), ("--only-keep-debug", "separate debug file")):
            self.command(tool("objcopy"), option, constructs.binary("fixed"), "changed")
            self.assert_refused((self.dir / "changed").read_bytes(), message)
        self.assertIn("but a directory", self.command(PRINT_CFG, ".", status=2).stderr)
