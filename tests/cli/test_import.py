"""boltprof-import on made-up perf text: layouts, processes, identities and faults."""

import gzip
import itertools
import random
import re
import shutil

import example_program
import perf_text as perf
from harness import tool
from perf_text import BASE, KERNEL, LIBRARY, ONE_SAMPLE, PieCase, execute, fork, perftext, sample, stack

OTHER_BASE = 0x561122330000


class PlainSamples(PieCase):
    def test_names_and_summary(self):
        done = self.run_import(self.binary, self.mmap + sample(self.price) * 2 + sample(BASE + self.at["partition"])
                               + sample(KERNEL) + sample(LIBRARY) * 2 + sample(self.price, pid=8) * 3)
        self.assertEqual(done.stdout, "no_lbr cycles:u:\n1 partition/1 0 1\n1 price 4 2\n")
        self.assertEqual(done.stderr.replace("boltprof-import: ", "").splitlines()[:-1], [
            "samples: 9 read, 3 used, 6 dropped", "  dropped 3 in a process with no mapping of the binary",
            "  dropped 1 in the kernel", "  dropped 2 in code outside the binary"])
        self.assertEqual(self.run_import(self.binary, self.mmap + sample(self.price), "-q").stderr, "")

    def test_layouts(self):
        for line in ("7 cycles:u: {ip:x}", "\t7\tcycles:u:\t{ip:X}  ", "7/9 [003] 1000 cycles:u: {ip:x}",
                     "7 cycles:u: 0 {ip:x}", "shelf 7 12.5: 1000 cycles:u: {ip:x} price+0x4 (/opt/shelf)",
                     "worker 12 7 [001] 12.000001: 1 cycles:u: {ip:x} f(int, char (*)())+0x4 (/opt/shelf)",
                     "tmux: 1 7/9 U 12.000000001: cycles:u: {ip:x} face ([unknown])", "7 cycles:u: {ip:x} add+0x4"):
            with self.subTest(line):
                self.assertEqual(self.profile(self.mmap + line.format(ip=self.price) + "\n"), ONE_SAMPLE)

    def test_thread_names_with_and_without_a_time(self):
        names = ("#1 worker", "#", "# 2", "pool 12", "12", "7 x:", "1 2.5:", "0x1/0x2", "PERF_RECORD_X", "/bin/x",
                 "add [x]", "", "a (/b)")
        for name, start in itertools.product(names, (
                "{:>16}     7     5.000001:     250000", "{:>16}     7     250000", "{:>16}       7     250000",
                "{:>16}     7/9     [001]", "{:>16}     7", "{}     7     5.000001:     250000")):
            timed = "5.0" in start
            if (not timed and name in ("7 x:", "1 2.5:", "PERF_RECORD_X")) or (start[:2] == "{}" and name == "#"):
                continue  # Nothing tells these from other fields, or from a comment.
            line = f"{start.format(name)} cycles:u:  {self.price:16x} price+0x4 (/opt/shelf)\n"
            with self.subTest(line):
                self.assertEqual(self.profile(self.mmap + line), ONE_SAMPLE)

    def test_lines_commented_out(self):
        line = perf.event(7, 2, f"1 cycles:u: {self.price:x} price+0x4 (/opt/shelf)")
        comments = "".join(mark + text for mark in ("#", "# ", "  # ") for text in (line, sample(self.price)))
        self.assertEqual(self.profile(self.mmap + line + comments), ONE_SAMPLE)

    def test_fields_beside_the_address(self):
        own = f"{self.price:x} price+0x4 (/opt/shelf)"
        for fields in (f"7ffd00001000 [unknown] ([stack]) {own}", own.replace("shelf", "shelf+0x1234"),
                       f"{own} => 7f0011223344 puts+0x0 (/lib/libc.so.6)", f"{own} insn: 48 89 e5"):
            self.assertEqual(self.profile(f"{self.mmap}7 cycles:u: {fields}\n"), ONE_SAMPLE)
        self.assertIn("hides the address", self.refused(f"{self.mmap}7 cycles:u: 7ffd00001000 31 {own}\n"))
        self.assertIn("-F pid,brstack", self.refused(f"{self.mmap}7 cycles:u: {own} f+0x1/g+0x0/P/-/-/0\n"))

    def test_no_option_is_ignored_silently(self):
        self.assertIn("--event has no effect",
                      self.run_import(self.binary, self.mmap + f"7 {self.price:x}\n", "--event=cycles").stderr)
        text = self.mapping(origin=f"<{perf.build_id(self.binary)}>") + sample(self.price)
        self.assertIn("no mapping has the name 'x'", self.run_import(self.binary, text, "--mapped-as=x").stderr)
        self.assertIn("absent", self.refused(text, "--binary=absent"))

    def test_files_as_people_save_them(self):
        plain, whole = self.mmap + sample(self.price), perftext(MMAP=self.mmap, MAIN=sample(self.price))
        for text in ("# header\n\n" + plain.replace("\n", "\n\n"), whole + "\n",
                     *(change(text) for text in (plain, whole) for change in (
                         lambda t: "\ufeff" + t.replace("\n", "\r\n"), lambda t: gzip.compress(t.encode())))):
            self.assertEqual(self.profile(text), ONE_SAMPLE)
        self.assertEqual(self.boltprof("import", "--binary", self.binary, stdin=whole).stdout, ONE_SAMPLE)
        self.assertEqual(self.profile(whole * 2), ONE_SAMPLE.replace("4 1", "4 2"))

    def test_lengths_that_count_carriage_returns(self):
        mmap, main = (text.replace("\n", "\r\n") for text in (self.mmap, sample(self.price) * 3))
        for end in ("\n", "\r\n"):
            text = perftext(MMAP=mmap, MAIN=main).replace("\n", end, 1)
            self.assertEqual(self.profile(text), ONE_SAMPLE.replace("4 1", "4 3"))
        one_uncounted = perftext(MMAP=self.mmap, MAIN=sample(self.price))[:-1] + "\r\n"
        self.assertEqual(self.profile(one_uncounted), ONE_SAMPLE)

    def test_spacing_changes_neither_result_nor_summary(self):
        chooser = random.Random(1)
        lines = [sample(chooser.choice((KERNEL, LIBRARY, self.price, self.price + 1)), chooser.choice((7, 7, 8, 99999)),
                        chooser.choice(("cycles:u:", "cycles:u:", "cycles:", "cycles:u:u:", "faults:")))
                 for _ in range(20000)]
        results = {(done.stdout, done.stderr) for main in ("".join(lines), "".join(lines).replace(" ", "\t"))
                   for text in (self.mmap + fork(8, 7) + main, perftext(MMAP=self.mmap, MAIN=main, TASK=fork(8, 7)))
                   for done in [self.run_import(self.binary, text, "--event=cycles")]}
        self.assertEqual(len(results), 1)
        self.assertIn("perf.txt:20002: ", self.refused(self.mmap + "".join(lines) + "bad\n"))

    def test_a_directory(self):
        for name in ("hosts/a", "hosts/b"):
            self.write(name, self.mmap + sample(self.price))
        done = self.boltprof("import", "--binary", self.binary, "hosts")
        self.assertEqual(done.stdout, ONE_SAMPLE.replace("4 1", "4 2"))

    def test_events(self):
        text = self.mmap + sample(self.price) + sample(self.price + 1, name="instructions:")
        self.assertIn("different events do not add up, so choose one with --event", self.refused(text))
        self.assertEqual(self.profile(text + "a 7 1.0: sched:sched_switch: prev=1\n", "--event=cycles"), ONE_SAMPLE)
        hybrid = sample(self.price, name="cpu_core/cycles/:") + sample(self.price, name="cpu_atom/cycles/:")
        self.assertRegex(self.profile(self.mmap + hybrid), r"^no_lbr .*/cycles/:\n1 price 4 2\n$")

    def test_as_preaggregated_text(self):
        text = self.mmap + sample(self.price)
        self.assertEqual(self.profile(text, "--format=preaggregated"), f"E cycles:u:\nS {self.price - BASE:x} 1\n")
        self.assertIn("BOLT 19 does not read", self.refused(text, "--format=preaggregated", "--for-bolt=19"))
        self.assertIn("--for-bolt: ", self.refused(text, "--for-bolt=3"))

    def test_memory_samples(self):
        load = "cpu/mem-loads,ldlat=30/P:"
        loads = "".join(f"7 {load} {data:x} {self.price:x}\n" for data in (BASE + self.at["shelf"] + 8, LIBRARY))
        main = sample(self.price) + sample(self.price, name=load) * 2
        for text in (perftext(MMAP=self.mmap, MAIN=main, MEM=f"7 cycles:u: 0 {self.price:x}\n" + loads),
                     self.mmap + sample(self.price) + loads):
            done = self.run_import(self.binary, text)
            self.assertEqual(done.stdout, ONE_SAMPLE + "4 price 4 4 shelf/1 8 1\n")
            self.assertIn("memory samples: 2 read, 1 used", done.stderr)
            self.assertIn("dropped 1 of data outside every symbol", done.stderr)
        self.assertEqual(self.profile(perftext(MMAP=self.mmap, MAIN="", MEM=loads)), "4 price 4 4 shelf/1 8 1\n")
        text = perftext(MMAP=self.mmap, MAIN=stack([(self.price, LIBRARY)]), MEM=loads)
        self.assertIn("dropped 2 that pre-aggregated text cannot hold", self.run_import(self.binary, text).stderr)

    def test_each_file_is_a_host_of_its_own(self):
        names = [self.write(f"{i}.txt", self.mapping(BASE + (i << 24)) + sample(self.price + (i << 24)) * i
                            + sample(self.price)) for i in range(1, 6)]
        for threads, order in ((1, names), (4, names[::-1])):
            done = self.boltprof("import", "--binary", self.binary, "-j", threads, *order)
            self.assertEqual(done.stdout, ONE_SAMPLE.replace("4 1", "4 15"))
        self.write("2.txt", "bad\n"), self.write("4.txt", "bad\n")
        self.assertIn(": 2.txt:1: ", self.boltprof("import", "--binary", self.binary, "-j4", *names, status=2).stderr)


class Stacks(PieCase):
    def setUp(self):
        super().setUp()
        self.f, self.g = self.at["sort_range"], self.at["partition"]
        f, g = BASE + self.f, BASE + self.g
        self.branches = [(g + 30, LIBRARY), (KERNEL, g + 20), (g + 8, g + 16, "M"), (f + 9, g), (LIBRARY, f + 2, "-"),
                         (LIBRARY, LIBRARY)]
        f, g = self.f, self.g
        self.expected = {f"B {g + 30:x} 0 1 0", f"B {g + 8:x} {g + 16:x} 1 1", f"B {f + 9:x} {g:x} 1 0",
                         f"B 0 {f + 2:x} 1 0", f"F {g + 16:x} {g + 30:x} 1", f"f {g:x} {g + 8:x} 1",
                         f"f {f + 2:x} {f + 9:x} 1"}

    def test_layouts(self):
        line = stack(self.branches)
        entries = line.split(maxsplit=1)[1]
        for text in (line, stack(self.branches, ip=self.price), line.upper(), line.replace("  ", " "),
                     line.replace("/0 ", "/3/COND/NON_SPEC_CORRECT_PATH "), line.replace("/P/", "/PN/"),
                     f"shelf 7 1.5: 99 cycles:u: {self.price:x} price+0x4 (/opt/shelf) "
                     + entries.replace("/0x", "(/o pt/shelf)/0x").replace("/P/", "([unknown])/P/"),
                     f"shelf 7 1.5: 99 cycles:u: {self.price:x} price+0x4 (/opt/shelf) "
                     + re.sub(r"(0x\w+)/", r"\1 (/o (p)/t+0x10)/", entries),
                     "7 " + re.sub(r"(0x\w+)/", r"\1 ([unknown])/", entries)):
            with self.subTest(text):
                self.assertEqual(set(self.profile(self.mmap + text).splitlines()), self.expected)

    def test_summary(self):
        done = self.run_import(self.binary, self.mmap + stack([]) + stack(self.branches) + stack([(KERNEL, KERNEL)])
                               + stack([(LIBRARY, LIBRARY)]) + stack(self.branches, pid=8))
        for part in ("branch stacks: 5 read, 1 used, 4 dropped", "1 without a branch stack", "1 in the kernel",
                     "1 in code outside", "1 in a process with no mapping"):
            self.assertIn(part, done.stderr)

    def test_a_stack_cut_inside_its_first_address(self):
        for ip in (None, self.price):
            line = stack(self.branches, ip=ip)
            message = self.refused(self.mmap + line * 3 + line[:line.index("/")] + "\n" + line)
            self.assertIn("perf.txt:5: expected a branch stack", message)

    def test_spacing_changes_neither_result_nor_summary(self):
        main = "".join(stack(self.branches[:i % 7], pid=8 if i % 11 == 0 else 7) for i in range(5000))
        results = {(done.stdout, done.stderr) for lines in (main, main.replace("7 ", "7\t"))
                   for text in (self.mmap + lines, perftext(MMAP=self.mmap, MAIN=lines, TASK=execute(9)))
                   for done in [self.run_import(self.binary, text)]}
        self.assertEqual(len(results), 1)

    def test_errors_of_a_trace_decoder_and_losses_are_counted(self):
        error = " instruction trace error type 1 time 5.1 cpu 0 pid 7 tid 7 ip 0x1 code 6: Trace doesn't match\n"
        line = stack(self.branches)
        done = self.run_import(self.binary, self.mmap + error + line + error + "7 PERF_RECORD_LOST lost 12\n")
        self.assertEqual(set(done.stdout.splitlines()), self.expected)
        self.assertRegex(done.stderr, r"(?s)lost records: 12;.*decoder: 2\n")

    def test_after_mappings_in_the_default_layout(self):
        text = self.mmap + perf.event(7, 2, f"1 cycles: {self.price:x} price+0x4 (/opt/shelf)") + stack([])
        self.assertEqual(set(self.profile(text + stack(self.branches)).splitlines()), self.expected)

    def test_their_addresses_as_fdata(self):
        text = self.mmap + stack(self.branches, ip=self.price)
        self.assertEqual(self.profile(text, "--ignore-branches"), "no_lbr\n1 price 4 1\n")
        self.assertIn("1 without an address", self.refused(self.mmap + stack(self.branches), "--ignore-branches"))

    def test_do_not_add_to_plain_samples(self):
        other = self.write("plain.txt", self.mmap + sample(self.price))
        self.assertIn("perf.txt has branch stacks but plain.txt has plain samples",
                      self.refused(self.mmap + stack(self.branches), other))

    def test_a_library_has_its_build_id_before_each_address(self):
        library = example_program.binary(flags=("-shared", "-fPIC"))
        price = perf.symbols(library)["price"]
        done = self.run_import(library, perf.mapping(library, base=BASE) + stack([(BASE + price, LIBRARY)]))
        self.assertEqual(done.stdout, f"B {perf.build_id(library)}:{price:x} 0 1 0\n")

    def test_stripped_binary(self):
        text = self.mmap + stack(self.branches)
        self.command(tool("strip"), self.binary, "-o", "shelf")
        self.assertEqual(set(self.run_import("shelf", text).stdout.splitlines()), self.expected)
        self.assertIn("no symbol table", self.refusal("shelf", self.mmap + sample(self.price)))
        self.assertEqual(self.run_import("shelf", text, "--for-bolt=22").stdout, self.profile(text, "--for-bolt=22"))


class Processes(PieCase):
    def used(self, text):
        return int(self.profile(text).split()[-1])

    def test_events_in_order(self):
        child, moved = sample(self.price, 8), self.price - BASE + OTHER_BASE
        vdso = self.mapping(OTHER_BASE, path="[vdso]")
        over = self.mapping(path="/bin/other", time=3)
        for name, count, text in (
                ("fork", 1, fork(8, 7) + child),
                ("grandchild", 1, fork(9, 7) + fork(8, 9) + child),
                ("made-up fork", 0, fork(8, 7, time=0) + child),
                ("thread", 1, fork(7, 7, thread=8) + child),
                ("samples before an exec stay", 1, fork(8, 7) + child + execute(8) + child),
                ("exec", 0, execute(7) + sample(self.price)),
                ("exec of the same binary", 1, execute(7) + self.mapping(OTHER_BASE, time=4) + sample(moved)),
                ("exec that is not shown", 1, self.mapping(OTHER_BASE, time=4) + sample(moved)),
                ("exec from before the mapping", 1, execute(7, time=0.5) + sample(self.price)),
                ("id used again", 0, fork(8, 7) + fork(8, 99, time=5) + child),
                ("another file in its place", 0, over + sample(self.price)),
                ("huge pages in its place", 1, self.mapping(path="//anon") + sample(self.price)),
                ("a file of huge pages", 1, self.mapping(path="/mnt/huge/text") + sample(self.price)),
                ("a copy, listed before the vdso", 1, self.mapping(path="//anon") + vdso + sample(self.price)),
                ("no copy but an exec", 0, vdso + self.mapping(path="/bin/huge") + vdso + sample(self.price)),
                ("thread known by its file", 1, perf.event(8, 5, f"cycles:u: {self.price:x} price (/opt/shelf)")),
                ("thread of another file", 0, perf.event(8, 5, f"cycles:u: {self.price:x} price (/opt/other)"))):
            with self.subTest(name):
                self.assertEqual(self.used(self.mmap + sample(self.price) + text) - 1, count)

    def test_sections_in_any_order(self):
        sections = {"BUILDIDS": f"{perf.build_id(self.binary)} /opt/renamed\n",
                    "TASK": fork(8, 7) + fork(9, 7) + execute(9),
                    "MMAP": self.mapping(path="/opt/renamed") + perf.event(7, 2, "1 cycles: 1 skipped (/x)"),
                    "MAIN": sample(self.price) + sample(self.price, 8) * 2 + sample(self.price, 9) * 4}
        for order in itertools.permutations(sections):
            self.assertEqual(self.used(perftext(**{name: sections[name] for name in order})), 3, order)

    def test_many_processes(self):
        text = "".join(self.mapping(BASE + (pid << 20), pid=pid) for pid in range(1, 3001))
        text += "".join(sample(self.price + (pid << 20), pid) for pid in range(1, 3001))
        self.assertEqual(self.used(text), 3000)

    def test_threads_of_processes_whose_images_overlap(self):
        text = self.mmap + self.mapping(BASE + 16, pid=20) + sample(self.price)
        for location, count in (("price+0x4 ", 2), ("", 1)):
            thread = perf.event(8, 5, f"cycles:u: {self.price:x} {location}(/opt/shelf)")
            self.assertEqual(self.profile(text + thread), ONE_SAMPLE.replace("4 1", f"4 {count}"))

    def test_only_executable_mappings_count(self):
        self.assertEqual(self.used(self.mmap + self.mapping(BASE - 4096, protection="r--p") + sample(self.price)), 1)
        self.assertIn("no mapping of 'shelf'", self.refused(self.mapping(protection="r--p") + sample(self.price)))

    def test_two_segments_in_either_order(self):
        far = self.write("far.c", '__attribute__((section(".far"))) int far(int i) { return i * 3; }')
        for linker in ("bfd", "lld"):
            with self.subTest(linker):
                tool(f"ld.{linker}")
                binary = example_program.binary(flags=(str(self.dir / far), "-fPIE", "-pie", f"-fuse-ld={linker}",
                                                       "-Wl,--section-start=.far=0x800000"))
                at = perf.symbols(binary)
                self.assertEqual(len(perf.segments(binary)), 2)
                samples = sample(BASE + at["far"] + 1) + sample(BASE + at["price"])
                for order in (1, -1):
                    done = self.run_import(binary, perf.mapping(binary, base=BASE, order=order) + samples)
                    self.assertEqual(done.stdout, "no_lbr cycles:u:\n1 far 1 1\n1 price 0 1\n")
                lines = [perf.mapping(binary, base=base).splitlines(True)[i]
                         for i, base in enumerate((BASE, OTHER_BASE))]
                self.assertIn(f"perf.txt:2: this segment puts the binary at base {OTHER_BASE:#x} but the one on line 1 "
                              f"at {BASE:#x}", self.refusal(binary, "".join(lines) + samples))


class Identity(PieCase):
    def test_build_ids(self):
        ours, other, line = perf.build_id(self.binary), "ab" * 20, sample(self.price)
        for text in (self.mapping(origin=f"<{ours.upper()}>", path="/x/renamed (deleted)") + line,
                     f"{other} /lib/libc.so.6\n{ours} /opt/shelf\n" + self.mmap + line):
            self.assertEqual(self.profile(text), ONE_SAMPLE)
        for number, text in ((1, self.mapping(origin=f"<{other}>") + line),
                             (2, perftext(BUILDIDS=f"{other} /opt/shelf\n", MMAP=self.mmap, MAIN=line))):
            self.assertRegex(self.refused(text), rf"perf.txt:{number}: /opt/shelf has the build-id {other} .* {ours}")
            self.assertEqual(self.profile(text, "--ignore-build-id"), ONE_SAMPLE)
        self.assertIn("perf.txt:1: the list of build-ids lacks", self.refused(f"{other} /bin/sh\n" + self.mmap + line))

    def test_lists_with_short_and_missing_build_ids(self):
        binary = example_program.binary(flags=(*perf.PIE, "-Wl,--build-id=0x12345678"))
        text = perf.mapping(binary, base=BASE) + sample(BASE + perf.symbols(binary)["price"] + 4)
        for listed in (f"{'':40} /lib/a b.so\n{'12345678':40} /opt/shelf\n{'':40} [vdso]\n",
                       "/lib/a.so\n12345678 /opt/shelf\n"):
            self.assertEqual(self.run_import(binary, listed + text).stdout, ONE_SAMPLE)
            self.assertIn("has the build-id 12345679", self.refusal(binary, listed.replace("78", "79") + text))

    def test_symbols_tell_another_build(self):
        for symbol in ("price+0x8", "partition+0x4", "partition", "ns::price(int)+0x8"):
            text = f"{self.mmap}7 cycles:u: {self.price:x} {symbol} (/opt/shelf)\n"
            self.assertRegex(self.refused(text), r"perf.txt:2: perf places this sample .*\(price\+0x4\)")
            self.assertEqual(self.profile(text, "--ignore-build-id"), ONE_SAMPLE)
            self.assertEqual(self.profile(f"{perf.build_id(self.binary)} /opt/shelf\n{text}"), ONE_SAMPLE)

    def test_aliases_and_labels_are_no_other_build(self):
        perf.need_x86()
        self.write("a.s", ".globl a, b\n.type a,@function\n.type b,@function\na: b: nop\ninner: nop; ret\n.size a,3\n")
        self.command(tool("gcc"), "-nostdlib", "-no-pie", "-Wl,-e,a", "a.s", "-o", "app")
        address = perf.symbols(self.dir / "app")["inner"]
        lines = (f"7 cycles: {address:x} {symbol} (/opt/app)\n" for symbol in ("a+0x1", "b+0x1", "inner+0x0", "b"))
        self.assertRegex(self.run_import("app", perf.mapping(self.dir / "app") + "".join(lines)).stdout, " 1 4\n")

    def test_two_builds_on_one_host(self):
        text = self.mmap + self.mapping(pid=8, path="/old/shelf") + sample(self.price) + sample(self.price + 1, 8)
        done = self.run_import(self.binary, f"{'ab' * 20} /old/shelf\n{perf.build_id(self.binary)} /opt/shelf\n" + text)
        self.assertEqual(done.stdout, ONE_SAMPLE)
        self.assertIn("perf.txt:1: warning: a namesake of the binary is left out", done.stderr)
        self.assertIn("perf.txt: warning: both /opt/shelf and /old/shelf", self.run_import(self.binary, text).stderr)
        self.assertEqual(self.profile(text, "--mapped-as=/opt/shelf"), ONE_SAMPLE)

    def test_names(self):
        line = sample(self.price)
        shutil.copy(self.binary, self.dir / "my shelf")
        (self.dir / "link").symlink_to("my shelf")
        self.assertEqual(self.run_import("link", self.mapping(path="/a b/my shelf") + line).stdout, ONE_SAMPLE)
        self.assertIn("perf.txt:2: no mapping of 'shelf'", self.refused(self.mapping(path="/opt/bookshelf") + line))
        deleted = self.mapping(path="/opt/shelf (deleted)") + line
        self.assertIn("perf.txt:1: '/opt/shelf (deleted)' was replaced", self.refused(deleted))
        self.assertEqual(self.profile(deleted, "--mapped-as", "shelf (deleted)"), ONE_SAMPLE)

    def test_mapping_of_another_binary(self):
        message = self.refusal(example_program.binary(), self.mmap + sample(self.price))
        self.assertRegex(message, "perf.txt:1: .* fits no executable segment")


class Faults(PieCase):
    def test_malformed_lines(self):
        for line, reason in (("garbage", "expected a line of perf script"), ("7 cycles:u: 40zz", "found '40zz'"),
                             ("7 cycles:u:", "found 0 addresses"), ("7 cycles:u: 401 402", "found 2 addresses"),
                             ("7 cycles:u: 401 extra", "found 'extra'"), ("7 401000", "expected an event's name"),
                             ("7", "expected an event's name"),
                             ("7 cycles:u: 12345678123456781", "expected an address"),
                             ("7 0x1/0x2/P/-/", "expected a branch"), ("7 0x1/0x2/Q/-/-/0", "expected a branch"),
                             ("7 0x1/2/P/-/-/0", "expected a branch"), ("99 0x1/0x2/P/-/-/0 7", "found '7'"),
                             ("7 0x12345678123456781/0x2/P/-/-/0", "expected a branch"), ("\0\0\0", "expected a line"),
                             ("7 " + "0x1/0x2/P/-/-/0 " * 300000, "limit of 4 MiB"),
                             ("7 PERF_RECORD_MMAP2 7/7: [0x1000(0x", "expected 'PID/TID"),
                             ("7 PERF_RECORD_FORK(8:8):(7", "expected '(PID:TID)"),
                             ("7 PERF_RECORD_COMM exec: a:", "expected 'NAME:PID/TID'"),
                             (f"\t{0x1234:16x} main+0x4 (/opt/shelf)", "with -G")):
            with self.subTest(line[:40]):
                message = self.refused(self.mmap + sample(self.price) + line + "\n" + sample(self.price))
                self.assertIn("perf.txt:3: ", message)
                self.assertIn(reason, message)

    def test_a_line_that_waited_keeps_its_number(self):
        text = perftext(MMAP=self.mmap, MAIN=sample(self.price) + "8 cycles:u: 40zz\n", TASK=fork(8, 7))
        self.assertIn("perf.txt:4: ", self.refused(text))
        self.assertIn("set TMPDIR", self.run_import(self.binary, text, env={"TMPDIR": "absent"}, status=2).stderr)

    def test_headers(self):
        main = sample(self.price)
        m, s = len(self.mmap), len(main)
        for header, reason in ((f"PERFTEXT;MMAP={m:x};", ":1: the header lacks the section MAIN"),
                               (f"PERFTEXT;MAIN={s:x};", ":1: the header lacks the section MMAP"),
                               ("PERFTEXTS;MMAP=1;", ":1: expected 'PERFTEXT;'"),
                               ("PERFTEXT;MMAP;", ":1: expected SECTION=LENGTH"),
                               ("PERFTEXT;MMAP=1;MAIN=1;MORE=0;", ":1: the header names the unknown section 'MORE'"),
                               ("PERFTEXT;MMAP=1;MMAP=1;", ":1: the header names the section MMAP twice"),
                               ("PERFTEXT;MMAP=xyz;", ":1: expected the length of MMAP"),
                               (f"PERFTEXT;MMAP={m - 1:x};MAIN={s + 1:x};", ":2: the section MMAP ends inside"),
                               (f"PERFTEXT;MMAP={m:x};MAIN={'f' * 16};", ":3: the file ends"),
                               (f"PERFTEXT;MMAP={m:x};MAIN=0;", ":3: text follows the last section"),
                               (f"PERFTEXT;MMAP=0;MAIN={m + s:x};", ":2: expected a sample")):
            with self.subTest(header):
                self.assertIn("perf.txt" + reason, self.refused(f"{header}\n{self.mmap}{main}"))

    def test_cut_anywhere(self):
        text = perftext(MMAP=self.mmap, MAIN=sample(self.price) * 2, TASK=fork(8, 7))
        for length in {*range(0, len(text), 13), *(i + 1 for i in range(len(text) - 1) if text[i] == "\n")}:
            self.assertRegex(self.refused(text[:length]), r"perf.txt:\d+: ", length)
        self.assertIn("perf.txt:2: the last line has no newline", self.refused(self.mmap + sample(self.price)[:-2]))

    def test_never_an_empty_profile(self):
        self.assertIn("the file is empty", self.refused("\n"))
        for text in (self.mmap, self.mmap + sample(LIBRARY), self.mmap + stack([])):
            self.assertIn("no profile to write", self.refused(text))

    def test_bad_binaries(self):
        whole = self.binary.read_bytes()
        self.command(tool("objcopy"), "--only-keep-debug", self.binary, "debug")
        for name, reason in (("absent", "No such file"), (self.write("text", "hello\n"), "not an ELF file"),
                             (self.write("cut", whole[:len(whole) // 2]), "cut off"), ("debug", "debug file")):
            self.assertRegex(self.refusal(name, self.mmap), f"{name}: .*{reason}")
        self.assertIn("--binary", self.boltprof("import", "-", status=2).stderr)
