"""Exact profiles for either processor, from qemu's log of every instruction that a run executes."""

import re
import subprocess
import tempfile
from collections import Counter

BRANCH = re.compile(r"^ *([0-9a-f]+):\t(?:bnd |notrack |addr32 |repz )?"
                    r"(?:j\w+|call\w*|ret\w*|b|b\.\w+|bl|blr|br|[ct]bn?z)\b", re.M)


def preaggregated(machine, binary, *arguments):
    """The run's taken branches, and the stretches between them. `machine` is "x86_64" or "aarch64"."""
    listing = subprocess.run([f"{machine}-linux-gnu-objdump", "-d", "--no-show-raw-insn", binary],
                             check=True, capture_output=True, text=True).stdout
    starts = [int(address, 16) for address in re.findall(r"(?m)^ *([0-9a-f]+):\t", listing)]
    following = dict(zip(starts, starts[1:]))
    branches = {int(address, 16) for address in BRANCH.findall(listing)}
    counts = Counter()
    with tempfile.NamedTemporaryFile("r") as log:
        subprocess.run([f"qemu-{machine}", "-singlestep", "-d", "exec,nochain", "-D", log.name, binary, *arguments],
                       check=True, stdout=subprocess.DEVNULL)
        addresses = (int(line.split("/")[1], 16) for line in log if line.startswith("Trace"))
        start = last = next(address for address in addresses if address in following)  # After the loader.
        for address in addresses:
            if last in branches and address != following.get(last):
                counts[f"F {start:x} {last:x} {{}}\n"] += 1
                counts[f"B {last:x} {address:x} {{}} 0\n"] += 1
                start = address
            last = address
    return "".join(line.format(count) for line, count in counts.items())
