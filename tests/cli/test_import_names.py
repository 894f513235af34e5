"""The function names of boltprof-import against those of perf2bolt."""

import shutil

import example_program
import perf_text as perf
from harness import tool
from perf_text import BASE, PIE, ImportCase, fdata_records


class Names(ImportCase):
    """A sample at every second byte of the code must get the name and offset that perf2bolt gives it."""

    OTHER = """
        #include <stdio.h>
        static int price[4] = {1};
        __attribute__((noipa)) static int partition(int i) { return price[i]++; }
        int first_name(int i) { return partition(i) + puts("x"); }
        int second_name(int i) __attribute__((alias("first_name")));
        __attribute__((weak)) void *weak_one(void) { return (void *)getchar; }
        static void *pick(void) { return (void *)first_name; }
        static int picked(int) __attribute__((ifunc("pick")));
        int calls_picked(int i) { return picked(i) + getchar(); }
    """

    def assert_same_names(self, binary, base):
        addresses = [base + a for s in perf.segments(binary) for a in range(s.address, s.address + s.size, 2)]
        mmap, main = perf.mapping(binary, base=base), "".join(map(perf.sample, addresses))
        expected = self.read_by_bolt(binary, mmap, main, "-nl")
        self.assertTrue(any("@PLT" in key for key, _ in expected))
        self.assertEqual(fdata_records(self.run_import(binary, mmap + main).stdout), expected)

    def test_linkers_and_kinds_of_binary(self):
        perf.need_x86()
        other = str(self.dir / self.write("other.c", self.OTHER))
        for flags in (("-no-pie",), PIE, ("-shared", "-fPIC"), (*PIE, "-fcf-protection", "-Wl,-z,ibtplt"),
                      (*PIE, "-Wl,-z,noseparate-code"), (*PIE, "-fuse-ld=lld"), ("-no-pie", "-fuse-ld=lld"),
                      ("-shared", "-fPIC", "-fuse-ld=lld", "-Wl,-z,max-page-size=65536")):
            with self.subTest(flags):
                if "-fuse-ld=lld" in flags:
                    tool("ld.lld")
                self.assert_same_names(example_program.binary(flags=(other, *flags)), 0 if "-no-pie" in flags else BASE)

    def test_aarch64(self):
        tool("ld.lld")
        self.write("arm.c", "int ext(int), more(int);"
                            "__attribute__((noinline)) static int own(int i) { return ext(i) + 1; }"
                            "int api(int i) { return own(i) + more(i); }")
        self.command(shutil.which("clang") or tool("clang-14"), "--target=aarch64-linux-gnu", "-O1", "-shared", "-fPIC",
                     "-nostdlib", "-fuse-ld=lld", "arm.c", "-o", "libarm.so")
        self.assert_same_names(self.dir / "libarm.so", BASE)
