"""boltprof-import on an ELF file of program headers alone, with the numbers of BOLT's own unit tests."""

import struct

from perf_text import ImportCase, event, perftext, stack

BASE = 0xABBEE30000
MAPPINGS = [event(7, 1, f"PERF_RECORD_MMAP2 7/7: [{place} 103:01 1 0]: r-xp /opt/app")
            for place in ("0xabc0000000(0x1000000) @ 0x11c0000", "0xabc2000000(0x8000000) @ 0x31d0000")]


def headers_only(second_offset):
    """A shared object with two executable segments."""
    segments = ((0x11CA000, 0x11DA000, 0x10F000, 0x10000), (second_offset, 0x31D0000, 0x51AC82C, 0x200000))
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 3, 62, 1, 0, 64, 0, 0, 64, 56, len(segments), 0, 0, 0)
    return header + b"".join(struct.pack("<IIQQQQQQ", 1, 5, offset, address, address, size, size, alignment)
                             for offset, address, size, alignment in segments)


class Segments(ImportCase):
    def test_segments_that_agree(self):
        binary, main = self.write("app", headers_only(0x31D0000)), stack([(BASE + 0x11DA010, BASE + 0x8000000)])
        for mmap in ("".join(MAPPINGS), "".join(MAPPINGS[::-1])):
            self.assertEqual(self.run_import(binary, perftext(MMAP=mmap, MAIN=main)).stdout, "B 11da010 8000000 1 0\n")

    def test_segments_with_different_bases(self):
        for mmap in ("".join(MAPPINGS), "".join(MAPPINGS[::-1])):
            message = self.refusal(self.write("app", headers_only(0x31D0FFF)), mmap + stack([(BASE, BASE)]))
            for part in ("perf.txt:2: ", "0xabbee30000", "0xabbee30fff"):
                self.assertIn(part, message)
