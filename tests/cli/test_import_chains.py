"""boltprof-import on samples that were recorded with -g, whose address is the first frame of a call chain."""

import example_program
import perf_text as perf
from perf_text import BASE, KERNEL, LIBRARY, ONE_SAMPLE, ImportCase, PieCase, fork, perftext, stack


def chain(*frames, pid=7, name="cycles:u:"):
    """Each frame is an address and the text after it."""
    lines = "".join(f"\t{address:16x} {place}".rstrip() + "\n" for address, place in frames)
    return f"shelf {pid} 5.000001: 1 {name} \n{lines}\n"


class Chains(PieCase):
    def setUp(self):
        super().setUp()
        segment = perf.segments(self.binary)[0]
        self.offset = self.price - BASE - segment.address + segment.offset
        self.caller = (self.offset + 64, "main+0x9 (/opt/shelf)")

    def test_addresses_and_offsets(self):
        for frame in ((self.price, "price+0x4 (/opt/shelf)"), (self.offset, "price+0x4 (/opt/shelf)"),
                      (self.offset, "(/opt/shelf)"), (self.price, ""), (self.price, "price"),
                      (self.price, "[unknown] (/tmp/perf-7.map)")):
            with self.subTest(frame):
                self.assertEqual(self.profile(self.mmap + chain(frame, self.caller)), ONE_SAMPLE)
        unpadded = f"shelf 7 5.1: cycles:u:\n\t{self.price:x} price+0x4 (/opt/shelf)\n"
        self.assertEqual(self.profile(self.mmap + unpadded), ONE_SAMPLE)

    def test_only_the_first_frame_counts(self):
        own = (self.offset, "price+0x4 (/opt/shelf)")
        done = self.run_import(self.binary, self.mmap + chain(own, self.caller) + chain()
                               + chain((self.offset, "qsort+0x4 (/lib/libc.so.6)"), own)
                               + chain((LIBRARY, "[unknown] ([unknown])"), own)
                               + chain((KERNEL, "schedule+0x1 ([kernel.kallsyms])"), own)
                               + chain(own, name="instructions:"), "--event=cycles")
        self.assertEqual(done.stdout, ONE_SAMPLE)
        for part in ("6 read, 1 used", "1 of another event", "1 in the kernel", "2 in code outside", "1 without an"):
            self.assertIn(part, done.stderr)

    def test_frames_wait_with_their_sample(self):
        main = "".join(chain((self.price, ""), self.caller, pid=pid) for pid in (8, 7, 8, 9))
        self.assertEqual(self.profile(perftext(MMAP=self.mmap, MAIN=main, TASK=fork(8, 7))),
                         ONE_SAMPLE.replace("4 1", "4 3"))

    def test_a_branch_stack_after_the_chain(self):
        line = stack([(self.price, LIBRARY), (LIBRARY, self.price - 4)])
        text = chain((self.price, ""), self.caller) + line.replace("7", " ", 1)
        self.assertEqual(self.profile(self.mmap + text), self.profile(self.mmap + line))

    def test_an_offset_without_its_file_is_refused(self):
        for place in ("", "price", "cost+0x4 (inlined)"):
            self.assertRegex(self.refused(self.mmap + chain((self.offset, place))), "perf.txt:3: .* with -G")

    def test_inlined_frames(self):
        inlined, own = (self.offset, "cost+0x4 (inlined)"), (self.offset, "price+0x4 (/opt/shelf)")
        for frames in ((inlined, inlined, own, self.caller), ((self.offset, "price+0x4 (inlined)"), self.caller)):
            self.assertEqual(self.profile(self.mmap + chain(*frames)), ONE_SAMPLE)
        for frames in ((inlined, (self.offset, "qsort+0x4 (/lib/libc.so.6)")), ((self.offset, "qsort+0x9 (inlined)"),)):
            self.assertEqual(self.profile(self.mmap + chain(own) + chain(*frames, self.caller)), ONE_SAMPLE)


class LargeFixedExecutable(ImportCase):
    def test_the_symbol_tells_an_offset_from_an_address(self):
        far = self.write("far.s", ".text\n.globl wide\n.type wide,@function\nwide: .fill 0x20000\n.size wide,.-wide\n"
                                  '.section .note.GNU-stack,""\n')
        binary = example_program.binary(flags=(str(self.dir / far), "-no-pie", "-Wl,-Ttext-segment=0x10000"))
        mmap, address = perf.mapping(binary), perf.symbols(binary)["wide"] + 0x10008
        for shown in (address, address - 0x10000):
            text = mmap + chain((shown, "wide+0x10008 (/opt/shelf)")) + chain((shown, "(/opt/shelf)"))
            self.assertEqual(self.run_import(binary, text).stdout, "no_lbr cycles:u:\n1 wide 10008 2\n")
        for place in ("(/opt/shelf)", ""):
            self.assertIn("an address or a file offset", self.refusal(binary, mmap + chain((address, place))))
        offset = address - 0x10000
        text = mmap + chain((offset, "part+0x10008 (inlined)"), (offset, "wide+0x10008 (/opt/shelf)"))
        text += chain((address, "other+0x1 (/lib/libbig.so (deleted))"))
        self.assertEqual(self.run_import(binary, text).stdout, "no_lbr cycles:u:\n1 wide 10008 1\n")
