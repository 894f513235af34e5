"""boltprof-show --binary: counts at instructions and source lines."""

import gzip
import re
import shutil
from collections import Counter

import constructs
import example_program
from harness import llvm_tool, tool
from test_show import ShowCase, fields

INLINED, INLINING = constructs.line_of("the inlined line"), constructs.line_of("the inlining line")


class BinaryCase(ShowCase):
    def code(self, profile, pattern, binary=None):
        report = self.json("--binary", binary or constructs.binary("fixed"), "--function", pattern, profile)
        return {function["name"]: function["code"] for function in report["functions"]}

    def instructions(self, code):
        return [instruction for block in code["blocks"] for instruction in block["instructions"]]


class Counts(BinaryCase):
    def test_every_release_and_format_fits_and_agrees(self):
        """main() calls jump_table(i % 8) for i below 100. Cases 5 and 7 have no code of their own."""
        for release in example_program.RELEASES:
            for profile in (constructs.fdata_profile(release), constructs.yaml_profile(release)):
                with self.subTest(profile=profile, release=release):
                    codes = self.code(profile, ".")
                    self.assertEqual({name: code["reason"] for name, code in codes.items()
                                      if code["fit"] != "fits" and "@PLT" not in name}, {})
                    entry, dispatch, *_ = codes["jump_table"]["blocks"]
                    self.assertEqual([entry["count"], dispatch["count"]], [100, 88])
                    self.assertEqual(sorted(edge["count"] for edge in dispatch["successors"]), [12] * 3 + [13] * 4)

    def test_both_numberings_of_blocks_give_the_same_counts(self):
        self.assertEqual(self.code(constructs.yaml_profile(22, "--profile-use-dfs"), "."),
                         self.code(constructs.yaml_profile(22), "."))

    def test_blocks_that_only_moved_keep_their_depth_first_ids(self):
        bodies = {"old": "je 1f; inc %edi; jmp 2f; 1: dec %edi; 2: ret",
                  "new": "jne 1f; dec %edi; jmp 2f; 1: inc %edi; 2: ret"}
        for name, body in bodies.items():
            self.write("a.s", f".globl main; .type main, @function; main: {body}; .size main, . - main\n")
            self.command(tool("gcc"), "-Wl,-q", "a.s", "-o", name)
        self.write("a", "1 main 0 1 main 2 0 7\n1 main 0 1 main 6 0 3\n")
        bolt = llvm_tool("llvm-bolt", 22), "-o", "/dev/null"
        self.command(*bolt, "old", "--data=a", "--profile-use-dfs", "-w", "a.yaml")
        self.assertNotIn("stale", self.command(*bolt, "new", "--data=a.yaml").stderr)
        counts = {instruction["text"]: instruction["count"]
                  for instruction in self.instructions(self.code("a.yaml", "main", "new")["main"])}
        self.assertEqual([counts["inc %edi"], counts["dec %edi"]], [7, 3])

    def test_yaml_from_perf2bolt_with_a_jump_that_llvm_bolt_cannot_follow(self):
        """The table's address reaches the jump through a copy. perf2bolt guesses its edges all the same."""
        self.write("a.s", """
            .globl main; .type main, @function
            main: lea table(%rip), %rdx; jmp 1f
            1: movslq (%rdx,%rdi,4), %rax; mov %rdx, %rcx; add %rcx, %rax; jmp *%rax
            2: ret
            3: ret
            .size main, . - main
            .section .rodata; table: .long 2b - table, 3b - table\n""")
        self.command(tool("gcc"), "-Wl,-q", "a.s", "-o", "app")
        main = int(self.code(self.write("a", "0 x 0 1 main 0 0 1\n"), "main", "app")["main"]["address"], 16)
        self.write("a.pa", f"B {main + 0x13:x} {main + 0x16:x} 5 0\n")
        self.command(llvm_tool("perf2bolt", 22), "app", "--pa", "-p", "a.pa", "-o", "a.fdata", "-w", "a.yaml")
        self.assertIn("bid: 3, cnt: 5", self.read("a.yaml"))
        for profile in ("a.fdata", "a.yaml"):
            blocks = self.code(profile, "main", "app")["main"]["blocks"]
            self.assertEqual([block["count"] for block in blocks[1:]], [5, 0, 5])

    def test_the_listing(self):
        text = self.show("--binary", constructs.binary("fixed"), "--function", "^(jump_table|with_cold_part)$",
                         constructs.fdata_profile())
        self.assertRegex(text, rf"; constructs.cpp:{constructs.line_of('switch (x)')}  switch \(x\) {{\n")
        self.assertRegex(text, r"\n  100  #####  \+0x\w+ +ja \.L\d+ +taken 12 \(12.0%\)\n")
        self.assertRegex(text, r"jmp \*.*\n( +to \.L\d+: 13 \(14.8%\)\n){4}")
        self.assertRegex(text, r"je with_cold_part.cold/1 +taken 1 \(1.0%\)\n")

    def test_blocks_without_counts_are_left_out_unless_all_is_asked_for(self):
        self.write("a", "0 x 0 1 jump_table 0 0 1\n")
        arguments = "--binary", constructs.binary("fixed"), "--function=table", "a"
        self.assertRegex(self.show(*arguments), r"\.L1 to \.L\d+: no counts\n$")
        self.assertIn("call leaf\n", self.show("--top=0", *arguments))

    def test_each_misfit_has_its_reason(self):
        """two_entries is `inc; inc; mov; ret`, with entry points at 0, 2 and 4."""
        for record, fit, reason in [
            ("1 two_entries 0 1 two_entries 2", "fits", None),
            ("1 second_name 0 1 leaf 0", "missing", "the binary has no function of this name"),
            ("1 two_entries 1 1 leaf 0", "stale", "+0x1 is inside an instruction"),
            ("1 two_entries 0 1 leaf 0", "stale", "+0x0 is not a call, a branch or a return"),
            ("1 two_entries 0 1 two_entries 4", "stale", "nothing leads from +0x0 to +0x4"),
            ("1 two_entries 0 1 two_entries 9", "stale", "+0x9 is past the end of the function, which has 0x7 bytes"),
            ("1 printf@PLT 0 0 [unknown] 0", "undecoded", "it is a PLT stub"),
        ]:
            with self.subTest(record):
                code = self.code(self.write("a", f"{record} 0 5\n"), f"^{record.split()[1]}$")[record.split()[1]]
                self.assertEqual((code["fit"], code["reason"]), (fit, reason))
                done = self.boltprof("show", "--binary", constructs.binary("fixed"), "a")
                self.assertEqual("100% of the weight does not fit" in done.stderr, fit in ("stale", "missing"))

    def test_every_name_of_a_function_finds_it(self):
        names = ["leaf", "leaf_alias", "local/1", "local/constructs.cpp/1"]
        codes = self.code(self.write("a", "no_lbr\n" + "".join(f"1 {name} 0 3\n" for name in names)), ".")
        addresses = [codes[name]["address"] for name in names]
        self.assertEqual(addresses, [addresses[0]] * 2 + [addresses[2]] * 2)
        self.assertEqual([code["blocks"][0]["instructions"][0]["count"] for code in codes.values()], [3] * 4)

    def test_a_name_with_another_lto_number_finds_the_function_that_it_fits(self):
        bodies = {"f.llvm.1": "ret", "f.llvm.2": "nop; call main; ret", "main": "ret"}
        self.write("a.s", "".join(f".globl {name}; .type {name}, @function; {name}: {body}; .size {name}, . - {name}\n"
                                  for name, body in bodies.items()))
        self.command(tool("gcc"), "a.s", "-o", "app")
        codes = self.code(self.write("a", "1 f.llvm.8 1 1 main 0 0 5\n1 f.llvm.9 1 1 main 0 0 4\n"), "llvm", "app")
        self.assertEqual([instruction["text"] for instruction in self.instructions(codes["f.llvm.8"])],
                         ["nop", "call main", "ret"])
        self.assertEqual(codes["f.llvm.9"]["fit"], "missing")

    def test_aarch64(self):
        codes = self.code(self.write("a", "no_lbr\n1 main 4 3\n1 two_entries 10 2\n1 leaf 2 1\n"), ".",
                          constructs.binary("aarch64"))
        texts = [instruction["text"] for instruction in self.instructions(codes["main"])]
        self.assertIn("bl jump_table", texts)
        self.assertTrue(any(text.endswith(r'// "total %u\n"') for text in texts), texts)
        self.assertEqual([(instruction["offset"], instruction["count"])
                          for instruction in self.instructions(codes["two_entries"])],
                         [(0, 0), (4, 0), (8, 0), (16, 2), (20, 0)])
        self.assertEqual(codes["leaf"]["reason"], "+0x2 is inside an instruction")

    def test_a_profile_mapped_back_is_not_laid_over_the_optimised_binary(self):
        self.command(llvm_tool("llvm-bolt", 22), constructs.binary("fixed"), "--enable-bat", "-o", "optimised")
        for flag in ("boltedcollection\n", ""):
            self.write("a", flag + "1 main 1 1 main 2 0 5\n")
            done = self.boltprof("show", "--binary=optimised", "--function=main", "a")
            self.assertIn("the binary before BOLT", done.stderr)
            self.assertNotIn("stale", done.stdout)

    def test_an_option_that_has_no_use_for_the_binary_says_so(self):
        for option in ("--dump", "--format=dot"):
            done = self.boltprof("show", option, "--binary", constructs.binary("fixed"), constructs.fdata_profile())
            self.assertIn("--binary is ignored", done.stderr)


class Lines(BinaryCase):
    def lines(self, binary):
        self.write("a", "0 [unknown] 0 1 inliner 0 0 7\n")
        return {line["line"]: line for line in self.json("--binary", binary, "a")["lines"]}

    def test_inlined_code_counts_for_its_own_line(self):
        for build in ("fixed", "pie", "clang", "aarch64"):
            with self.subTest(build):
                lines = self.lines(constructs.binary(build))
                self.assertEqual(lines[INLINED]["file"], str(constructs.SOURCE))
                self.assertIn(lines[INLINED]["count"], (7, 14, 21, 28))
                self.assertAlmostEqual(sum(line["share"] for line in lines.values()), 1)

    def test_the_summary(self):
        text = self.show("--binary", constructs.binary("fixed"), constructs.fdata_profile())
        hottest = constructs.line_of("int recursive")
        self.assertRegex(text, rf"instructions  line\n.*% +[\d,]+  constructs.cpp:{hottest} +APART")
        self.assertLessEqual(max(map(len, text.splitlines()[1:])), 120)
        self.assertIn("no debug information",
                      self.show("--binary", example_program.binary(), example_program.fdata_profile()))

    def test_a_separate_debug_file_must_be_of_this_build(self):
        objcopy, binary = tool("objcopy"), constructs.binary("fixed")
        self.command(objcopy, "--only-keep-debug", binary, "app.debug")
        self.command(objcopy, "--strip-debug", "--add-gnu-debuglink=app.debug", binary, "app")
        self.assertEqual(self.lines("app"), self.lines(binary))
        self.shell("mkdir .debug && mv app.debug .debug/")
        self.assertEqual(self.lines("app"), self.lines(binary))
        self.command(objcopy, "--only-keep-debug", constructs.binary("pie"), ".debug/app.debug")
        self.assertEqual(self.lines("app"), {})
        self.assertIn("debug file is missing, damaged or of another build", self.show("--binary=app", "a"))

    def test_compressed_debug_information_gives_the_same_lines(self):
        objcopy, binary = tool("objcopy"), constructs.binary("fixed")
        for method in ("zlib", "zlib-gnu", "zstd"):
            with self.subTest(method):
                self.command(objcopy, f"--compress-debug-sections={method}", binary, "app")
                self.assertEqual(self.lines("app"), self.lines(binary))
                self.command(objcopy, "--only-keep-debug", "app", "app.debug")
                self.command(objcopy, "--strip-debug", "--add-gnu-debuglink=app.debug", binary, "apart")
                self.assertEqual(self.lines("apart"), self.lines(binary))
        (self.dir / "app").write_bytes((self.dir / "app").read_bytes().replace(b"\x28\xb5\x2f\xfd", b"lost"))
        self.assertIn("debug information cannot be read", self.show("--binary=app", "a"))

    def test_source_text_stays_text(self):
        self.write("a.c", "\ufeffint main(void) {\treturn 0; } /* \x1b[31m\udcff */\r\n")
        self.command(tool("gcc"), "-g", "a.c")
        self.write("a", "0 [unknown] 0 1 main 0 0 1\n")
        for options in ([], ["--function=main"]):
            self.assertIn("a.c:1  int main(void) { return 0; } /* \\x1B[31m\\xFF */\n".lower(),
                          self.show("--binary=a.out", *options, "a").lower())
        (self.dir / "a.c").unlink()
        self.assertIn("a.c:1  in main\n", self.show("--binary=a.out", "a"))


class Pprof(BinaryCase):
    def export(self, profile):
        self.show("--format=pprof", "-o", "out", "--binary", constructs.binary("fixed"), profile)

    def test_addresses_lines_and_inlined_frames(self):
        self.export(constructs.fdata_profile())
        profile = fields(gzip.decompress((self.dir / "out").read_bytes()))
        strings = [string.decode() for string in profile[6]]
        self.assertEqual([strings[fields(entry)[1][0]] for entry in profile[1]], ["branches", "calls", "instructions"])
        names = {entry[1][0]: strings[entry[2][0]].split("(")[0] for entry in map(fields, profile[5])}
        locations = {entry[1][0]: entry for entry in map(fields, profile[4])}
        weight, runs = 0, Counter()
        for sample in map(fields, profile[2]):
            location = locations[sample[1][0]]
            weight += sample[2][0]
            if location[3]:
                runs[tuple((names[line[1][0]], *line[2]) for line in map(fields, location[4]))] += sample[2][2]
        self.assertEqual(weight, self.json(constructs.fdata_profile())["weight"])
        self.assertEqual(runs[("inlined", INLINED), ("inliner", INLINING)], 200)

    def test_the_real_pprof_lists_the_source(self):
        pprof = [shutil.which("pprof")] if shutil.which("pprof") else [tool("go"), "tool", "pprof"]
        self.export(constructs.yaml_profile())
        listing = self.command(*pprof, "-list=inlined", "out").stdout
        self.assertTrue(re.search(rf"200 +200 +{INLINED}: +return x \* sink", listing), listing)
