"""Makes recordings on a machine that cannot record branches: the branches of a program, and perf.data around them.

The tests use this too."""

import itertools
import random
import re
import struct
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Branch = tuple[int, int]

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK = (1 << bit for bit in range(12))
IDENTIFIER = 1 << 16
ANY_BRANCH, ANY_CALL, CALL_STACK, HARDWARE_INDEX = 1 << 3, 1 << 4, 1 << 11, 1 << 17
MISPREDICTED, PREDICTED = 1, 2
PAGE = 4096


def record(kind: int, body: bytes, misc: int = 2) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


END_OF_ROUND = record(68, b"")


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text: str) -> bytes:
    return text.encode().ljust(len(text.encode()) + 8 & ~7, b"\0")


@dataclass
class Event:
    """Each method makes one record of the event."""

    fields: int = IP | TID | TIME
    branch_type: int = 0
    id: int = 1
    config: int = 0  # cycles
    read_format: int = 0

    def attribute(self) -> bytes:
        flags = 1 << 5 | 1 << 6 | 1 << 8 | 1 << 9 | 1 << 18 | 1 << 23  # User mode, mappings, names, trailers.
        return struct.pack("<IIQQQQQ24xQ", 0, 128, self.config, 10007, self.fields, self.read_format, flags,
                           self.branch_type).ljust(128, b"\0")

    def chosen(self, *values: tuple[int, int]) -> bytes:
        return words(*(value for field, value in values if self.fields & field))

    def trailer(self, pid: int, time: int) -> bytes:
        return self.chosen((TID, pid << 32 | pid), (TIME, time), (ID, self.id), (STREAM_ID, 0), (CPU, 0),
                           (IDENTIFIER, self.id))

    def mapping(self, start: int, length: int, offset: int, path: str, pid: int = 7, time: int = 1) -> bytes:
        place = struct.pack("<IIQQQ24xII", pid, pid, start, length, offset, 5, 2)
        return record(10, place + padded(path) + self.trailer(pid, time))

    def mappings(self, binary: Path, base: int = 0, pid: int = 7, time: int = 1) -> bytes:
        return b"".join(self.mapping(base + address, length, offset, f"/opt/{binary.name}", pid, time)
                        for address, length, offset in mapped_pages(binary))

    def fork(self, child: int, parent: int, time: int) -> bytes:
        return record(7, struct.pack("<IIIIQ", child, parent, child, parent, time) + self.trailer(parent, time))

    def execute(self, pid: int, time: int) -> bytes:
        return record(3, struct.pack("<II", pid, pid) + padded("app") + self.trailer(pid, time), misc=1 << 13)

    def sample(self, ip: int, time: int = 2, pid: int = 7, data: int = 0, middle: bytes = b"",
               stack: Sequence[tuple[int, int, int]] = (), misc: int = 2) -> bytes:
        """`middle` is the counter values, the call chain and the raw data, if the event has them."""
        body = self.chosen((IDENTIFIER, self.id), (IP, ip), (TID, pid << 32 | pid), (TIME, time), (ADDR, data),
                           (ID, self.id), (STREAM_ID, 0), (CPU, 0), (PERIOD, 1)) + middle
        if self.fields & BRANCH_STACK:
            index = [0] if self.branch_type & HARDWARE_INDEX else []
            body += words(len(stack), *index, *itertools.chain.from_iterable(stack))
        return record(9, body, misc)


def file_form(events: Sequence[Event], records: bytes, features: dict[int, bytes] | None = None) -> bytes:
    features = dict(sorted((features or {}).items()))
    attributes_at = 104 + 8 * len(events)
    records_at = attributes_at + 144 * len(events)
    header = b"PERFILE2" + words(104, 144, attributes_at, 144 * len(events), records_at, len(records), 0, 0)
    header += sum(1 << feature for feature in features).to_bytes(32, "little")
    attributes = b"".join(event.attribute() + words(104 + 8 * i, 8) for i, event in enumerate(events))
    starts = itertools.accumulate(map(len, features.values()), initial=records_at + len(records) + 16 * len(features))
    places = b"".join(words(start, len(body)) for start, body in zip(starts, features.values()))
    return b"".join((header, words(*(event.id for event in events)), attributes, records, places, *features.values()))


def pipe_form(events: Sequence[Event], records: bytes) -> bytes:
    return b"PERFILE2" + words(16) + b"".join(record(64, e.attribute() + words(e.id)) for e in events) + records


def mapped_pages(binary: Path) -> Iterator[tuple[int, int, int]]:
    """The address, length and file offset of each executable mapping."""
    headers = subprocess.check_output(["readelf", "-lW", binary], text=True)
    for row in re.findall(r"LOAD +(\S+) (\S+) \S+ \S+ (\S+) [R ][W ]E", headers):
        offset, address, size = (int(field, 16) for field in row)
        lead = address % PAGE
        yield address - lead, -(-(lead + size) // PAGE) * PAGE, offset - lead


def traced(*command: str | Path, instructions: int) -> list[Branch]:
    """The first branches that a program really takes under valgrind, oldest first."""
    tracer = ["valgrind", "--tool=lackey", "--trace-mem=yes", "--vex-guest-chase=no"]
    with subprocess.Popen([*tracer, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        assert run.stderr
        executed = (line[3:].partition(b",") for line in run.stderr if line[:2] == b"I ")
        steps = ((int(at, 16), int(size)) for at, _, size in itertools.islice(executed, instructions))
        branches = [(at, then) for (at, size), (then, _) in itertools.pairwise(steps) if then not in (at, at + size)]
        run.kill()
    return branches


def walked(objdump: str | Path, binary: Path, count: int) -> list[Branch]:
    """Branches that x86-64 or AArch64 code could take, chosen at random, for a binary that cannot run here.

    Where the way on is unknown, the walk leaves the binary and comes back to the start of a function."""
    listing = subprocess.check_output([objdump, "-d", "--no-show-raw-insn", binary], text=True)
    starts = [int(address, 16) for address in re.findall(r"^(\w+) <[^$].*>:$", listing, re.MULTILINE)]
    rows = re.findall(r"^ *([0-9a-f]+): +\t(?:(?:rep|repz|bnd|notrack)\s+)?(\S+)(.*)", listing, re.MULTILINE)
    code = {int(row[0], 16): (row[1], row[2], int(after[0], 16)) for row, after in itertools.pairwise(rows)}
    chooser, outside = random.Random(1), 0x7000_0000_0000
    branches: list[Branch] = []
    returns: list[int] = []
    at = outside
    while len(branches) < count:
        if at not in code or chooser.random() < 0.002:
            at, returns = chooser.choice(starts), []
            branches += [(outside, outside), (outside, at)]
            continue
        name, operands, following = code[at]
        is_call, is_return = name.startswith(("call", "blr")) or name == "bl", name.startswith("ret")
        is_jump = name.startswith("jmp") or name in ("b", "br")
        is_branch = not is_jump and re.match(r"j|b\.|[ct]bn?z", name) is not None
        if not (is_call or is_return or is_jump or (is_branch and chooser.random() < 0.5)):
            at = outside if name in ("ud2", "hlt", "brk", "udf") else following
            continue
        direct = re.search(r"0x(\w+) <", operands) if "*" not in operands else None
        if is_call:
            returns.append(following)
        target = int(direct[1], 16) if direct else returns.pop() if is_return and returns else outside
        branches.append((at, target))
        at = target
        if at == outside and returns:
            at = returns.pop()
            branches.append((outside, at))
    return branches


def stacks(branches: Sequence[Branch], depth: int = 16, period: int = 23) -> Iterator[list[tuple[int, int, int]]]:
    """The last `depth` branches, newest first, after every `period` of them."""
    marked = [(a, b, PREDICTED if i % 11 else MISPREDICTED) for i, (a, b) in enumerate(branches)]
    return (marked[end - depth:end][::-1] for end in range(depth, len(marked), period))


def with_rounds(samples: Iterable[bytes], size: int) -> bytes:
    return b"".join(sample if (i + 1) % size else sample + END_OF_ROUND for i, sample in enumerate(samples))


def of_stacks(binary: Path, base: int, samples: Iterable[Sequence[tuple[int, int, int]]]) -> bytes:
    """perf.data of one process that has `binary` at `base`."""
    event = Event(IP | TID | TIME | BRANCH_STACK, ANY_BRANCH)
    records = (event.sample(stack[0][1], time, stack=stack) for time, stack in enumerate(samples, 2))
    return file_form([event], event.mappings(binary, base) + with_rounds(records, 256))
