"""boltprof-import on made-up perf.data: its forms, fields, order and faults."""

import gzip
import itertools
import random
import resource
import struct

import example_program
import perf_data as data
import perf_text as perf
from harness import SANITIZED, tool
from perf_data import BRANCH_STACK, END_OF_ROUND, IDENTIFIER, IP, TID, TIME, Event, file_form, pipe_form, record, words
from perf_text import BASE, LIBRARY, ONE_SAMPLE, ImportCase, PieCase


def times(count):
    return ONE_SAMPLE.replace("4 1", f"4 {count}")


def build_ids(*pairs):
    return b"".join(record(67, struct.pack("<i20sB3x", -1, bytes.fromhex(hex_id), len(hex_id) // 2) + data.padded(path),
                           misc=1 << 15 | 2) for hex_id, path in pairs)


def names(*pairs):
    rows = (event.attribute() + struct.pack("<II", 1, len(data.padded(name))) + data.padded(name) + words(event.id)
            for event, name in pairs)
    return struct.pack("<II", len(pairs), 128) + b"".join(rows)


class DataCase(PieCase):
    def setUp(self):
        super().setUp()
        self.event = Event()
        self.mapped = self.event.mappings(self.binary, BASE)
        self.one = self.mapped + self.event.sample(self.price)

    def file(self, records, **more):
        return file_form([self.event], records, **more)

    def compressed(self, records, padded=False, size=50):
        """One zstd stream, cut without regard to the records in it."""
        self.command(tool("zstd"), "-qf", self.write("plain", records))
        stream = (self.dir / "plain.zst").read_bytes()
        pieces = [stream[at:at + size] for at in range(0, len(stream), size)]
        return b"".join(record(83, words(len(p)) + p + bytes(-len(p) % 8)) if padded else record(81, p) for p in pieces)


class Forms(DataCase):
    def test_file_pipe_and_compressed(self):
        records = self.mapped + self.event.sample(self.price) * 20000
        for body in (records, self.compressed(records), self.compressed(records, padded=True)):
            for whole in (self.file(body), pipe_form([self.event], body)):
                self.assertEqual(self.profile(whole), times(20000))
                self.assertEqual(self.profile(gzip.compress(whole, 1)), times(20000))
                self.assertEqual(self.boltprof("import", "--binary", self.binary, stdin=whole).stdout, times(20000))

    def test_unknown_records_and_features(self):
        odd = record(40, bytes(24)) + record(99, b"\xff" * 16) + record(66, words(24)) + b"\xff" * 24
        self.assertEqual(self.profile(self.file(odd + self.one, features={1: b"x", 200: b"\xff" * 9})), ONE_SAMPLE)
        self.assertEqual(self.profile(pipe_form([self.event], record(80, words(200, 1)) + odd + self.one)), ONE_SAMPLE)

    def test_every_field_before_a_branch_stack(self):
        expected = self.profile(self.mmap + perf.stack([(self.price, LIBRARY, "M"), (LIBRARY, self.price - 4)]))
        stack = [(self.price, LIBRARY, data.MISPREDICTED), (LIBRARY, self.price - 4, data.PREDICTED | 9 << 4)]
        chooser = random.Random(1)
        optional = (IP, TIME, data.ADDR, data.READ, data.CALLCHAIN, data.ID, data.CPU, data.PERIOD, data.STREAM_ID,
                    data.RAW, IDENTIFIER)
        for _ in range(40):
            fields = TID | BRANCH_STACK | sum(field for field in optional if chooser.random() < 0.5)
            read_format, values = chooser.choice(((0, [1]), (7, [1, 2, 3, 4]), (8 | 1 | 4 | 16, [2, *range(7)])))
            event = Event(fields, data.ANY_BRANCH | chooser.choice((0, data.HARDWARE_INDEX)), read_format=read_format)
            middle = b"".join(part for field, part in ((data.READ, words(*values)), (data.CALLCHAIN, words(2, 5, 6)),
                                                       (data.RAW, struct.pack("<I12x", 12))) if fields & field)
            records = event.mappings(self.binary, BASE) + event.sample(1, middle=middle, stack=stack)
            self.assertEqual(self.profile(file_form([event], records)), expected, fields)

    def test_stacks_of_other_kinds(self):
        def recording(kind):
            event = Event(IP | TID | TIME | BRANCH_STACK, kind)
            return file_form([event], self.mapped + event.sample(self.price, stack=[(self.price, LIBRARY, 0)]))

        self.assertEqual(self.profile(recording(data.CALL_STACK)), ONE_SAMPLE)
        self.assertIn("record with -j any", self.refused(recording(data.ANY_CALL)))
        self.assertEqual(self.profile(recording(data.ANY_CALL), "--ignore-branches"), ONE_SAMPLE)

    def test_several_events_with_memory_samples(self):
        fields = IDENTIFIER | IP | TID | TIME
        cycles, other, loads = Event(fields), Event(fields | data.CPU, id=2, config=1), Event(fields | data.ADDR, id=3)
        records = (other.mappings(self.binary, BASE) + cycles.sample(self.price) + other.sample(self.price + 1)
                   + loads.sample(self.price, data=BASE + self.at["shelf"] + 8))
        described = names((cycles, "cycles:u"), (other, "my event"), (loads, "cpu/mem-loads/P"))
        events = [cycles, other, loads]
        for whole in (file_form(events, records, {12: described}),
                      pipe_form(events, record(80, words(12) + described) + records)):
            self.assertEqual(self.profile(whole, "--event=cycles"), ONE_SAMPLE + "4 price 4 4 shelf/1 8 1\n")
            self.assertIn("'my_event:'", self.refused(whole))
        self.assertIn("does not describe", self.refused(file_form(events, Event(fields, id=9).sample(1))))

    def test_build_ids(self):
        ours = perf.build_id(self.binary)
        renamed = self.one.replace(b"/opt/shelf", b"/opt/other")
        self.assertEqual(self.profile(self.file(renamed, features={2: build_ids((ours, "/opt/other"))})), ONE_SAMPLE)
        wrong = build_ids(("ab" * 8, "/opt/shelf"))
        for whole in (self.file(self.one, features={2: wrong}), pipe_form([self.event], self.one + wrong)):
            self.assertIn(f"perf.txt: /opt/shelf has the build-id {'ab' * 8} but", self.refused(whole))
            self.assertEqual(self.profile(whole, "--ignore-build-id"), ONE_SAMPLE)

    def test_losses_and_guests(self):
        trailer = self.event.trailer(7, 3)
        lost = record(2, words(1, 5) + trailer) + record(2, words(1, 2) + trailer) + record(13, words(7) + trailer)
        done = self.run_import(self.binary, self.file(self.one + lost + self.event.sample(self.price, misc=5)))
        self.assertEqual(done.stdout, ONE_SAMPLE)
        self.assertIn("lost records: 7;", done.stderr)
        self.assertIn("perf lost its mapping", self.refused(self.file(lost + self.event.sample(self.price))))


class Order(DataCase):
    def test_records_of_two_rounds_in_any_order(self):
        event = self.event
        records = (event.mappings(self.binary, BASE, time=10), event.fork(8, 7, 20), event.sample(self.price, 30, 8),
                   event.execute(8, 40), event.sample(self.price + 1, 50, 8))
        for order in random.Random(1).sample(list(itertools.permutations(records)), 30):
            rounds = b"".join((*order[:2], END_OF_ROUND, *order[2:], END_OF_ROUND))
            self.assertEqual(self.profile(self.file(rounds)), ONE_SAMPLE)

    def test_a_mapping_after_a_megabyte_of_its_samples(self):
        samples = b"".join(self.event.sample(self.price, time) for time in range(10, 40010))
        self.assertEqual(self.profile(self.file(samples + END_OF_ROUND + self.mapped)), times(40000))

    def test_a_long_file_without_rounds(self):
        self.assertEqual(self.profile(self.file(self.mapped + self.event.sample(self.price) * 400000)), times(400000))


class Faults(DataCase):
    def test_cut_anywhere(self):
        whole = self.file(self.one, features={12: names((self.event, "cycles:u")), 20: bytes(40)})
        for length in range(8, len(whole), 19):
            self.assertIn("cut off", self.refused(whole[:length]), length)
        for records in (self.one[:-4], self.compressed(self.one[:-4]), record(82, b"") + self.one,
                        record(82, b"") + self.one + END_OF_ROUND + self.event.sample(self.price)):
            self.assertIn("cut off", self.refused(pipe_form([self.event], records)))

    def test_killed(self):
        self.assertIn("perf record was killed", self.refused(self.file(b"") + self.one))

    def test_hardware_traces_and_folders(self):
        self.assertIn("--itrace", self.refused(self.file(record(71, bytes(40)))))
        self.write("folder/data", self.file(self.mapped, features={24: words(1)}))
        for thread in range(8):
            self.write(f"folder/data.{thread}", self.event.sample(self.price))
        self.assertIn("--threads", self.boltprof("import", "--binary", self.binary, "folder", status=2).stderr)

    def test_absurd_sizes(self):
        def capped():
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

        event = Event(IP | TID | TIME | BRANCH_STACK, data.ANY_BRANCH)
        whole = file_form([event], self.mapped + event.sample(self.price, stack=[(self.price, LIBRARY, 0)]), {2: b""})
        stack_size = whole.index(words(self.price, LIBRARY)) - 8
        for at, value in itertools.product((16, 24, 32, 40, 48, 240, 248, stack_size, len(whole) - 8),
                                           (1 << 33, (1 << 61) + 1, (1 << 64) - 1)):
            self.write("bad", whole[:at] + words(value) + whole[at + 8:])
            done = self.boltprof("import", "--binary", self.binary, "bad", status=2, preexec_fn=capped)
            self.assertRegex(done.stderr, "bad: .*(damaged|cut off)", at)
        for records in (bytes(8), record(9, bytes(8)), record(10, bytes(16)), record(81, b"no zstd!")):
            self.assertIn("damaged", self.refused(self.file(self.one + records)))


class Choices(DataCase):
    def test_pids(self):
        records = self.mapped + b"".join(self.event.fork(pid, 7, 2) for pid in (8, 9))
        records += b"".join(self.event.sample(self.price, 3, pid) * count for pid, count in ((7, 1), (8, 2), (9, 4)))
        for options, count in ((["--pid=8"], 2), (["--pid=7,9"], 5), (["--pid=7", "--pid=8"], 3)):
            done = self.run_import(self.binary, self.file(records), *options)
            self.assertEqual(done.stdout, times(count))
            self.assertIn(f"dropped {7 - count} of another process", done.stderr)
        text = self.mmap + perf.fork(7, 7, thread=8) + perf.sample(self.price, 8)
        self.assertEqual(self.profile(text, "--pid=7"), ONE_SAMPLE)
        self.assertIn("--pid 99 has no sample", self.run_import(self.binary, text, "--pid=7,99").stderr)
        for value in ("", "7,", "x", "-1"):
            self.assertIn("--pid: ", self.refused(text, f"--pid={value}"))

    def test_several_binaries(self):
        library = self.dir / "libshelf.so"
        library.write_bytes(example_program.binary(flags=("-shared", "-fPIC")).read_bytes())
        base = 0x7F0000000000
        records = (self.one + self.event.mappings(library, base)
                   + self.event.sample(base + perf.symbols(library)["price"] + 4, 3) * 2)
        done = self.run_import(self.binary, self.file(records), "--binary", library, "-o", "out")
        self.assertEqual((self.read("out/shelf.fdata"), self.read("out/libshelf.so.fdata")), (ONE_SAMPLE, times(2)))
        self.assertRegex(done.stderr, r"(?s)/shelf:\n.*3 read, 1 used.*/libshelf.so:\n.*3 read, 2 used")
        self.assertIn("name a folder", self.refused(self.file(records), "--binary", library))
        self.run_import(self.binary, self.file(self.one), "--binary", library, "-o", "none", status=2)
        self.assertFalse((self.dir / "none").exists())
        done = self.run_import(self.binary, self.file(self.one), "--binary", self.binary, "-o", "out", status=2)
        self.assertIn("one name", done.stderr)


class Kernel(ImportCase):
    START = 0xFFFFFFFF81000000

    def setUp(self):
        super().setUp()
        perf.need_x86()
        self.write("k.s", ".globl _text, tick\n.type tick,@function\n_text: nop\n.p2align 4\n"
                          "tick: test %ecx,%ecx; jz 1f; inc %eax\n1: jmp tick\n.size tick,.-tick\n")
        self.command(tool("gcc"), "-nostdlib", "-static", "-no-pie", f"-Wl,-Ttext={self.START:#x},-e,tick", "k.s",
                     "-o", "vmlinux")

    def recording(self, event, shift, sample, hidden=False):
        start = 0 if hidden else self.START + shift
        mapping = struct.pack("<iIQQQ", -1, 0, start, 1 << 24, start) + data.padded("[kernel.kallsyms]_text")
        return file_form([event], record(1, mapping + event.trailer(0, 0), misc=1) + sample)

    def test_samples_and_stacks_wherever_it_was_loaded(self):
        plain, stacks = Event(), Event(IP | TID | TIME | BRANCH_STACK, data.ANY_BRANCH)
        for shift in (0, 0x1C00000):
            tick = self.START + shift + 16
            samples = plain.sample(tick + 2, pid=0) + plain.sample(tick + 2, pid=5) + plain.sample(0x401000)
            self.assertEqual(self.run_import("vmlinux", self.recording(plain, shift, samples)).stdout,
                             "no_lbr cycles:u:\n1 tick 2 2\n")
            sample = stacks.sample(tick, stack=[(tick + 6, tick, 0), (0x401000, tick, 0)])
            done = self.run_import("vmlinux", self.recording(stacks, shift, sample), "--format=fdata")
            self.assertEqual(set(done.stdout.splitlines()), {"0 [unknown] 0 1 tick 0 0 1", "1 tick 2 1 tick 4 0 1",
                                                             "1 tick 4 1 tick 6 0 1", "1 tick 6 1 tick 0 0 1"})

    def test_an_address_that_is_hidden_or_wrong(self):
        sample = Event().sample(self.START + 18)
        self.assertIn("kptr_restrict", self.refusal("vmlinux", self.recording(Event(), 0, sample, hidden=True)))
        self.assertIn("does not fit", self.refusal("vmlinux", self.recording(Event(), 0x123, sample)))
