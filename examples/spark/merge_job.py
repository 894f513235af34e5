"""Merges profiles on a Spark cluster: boltprof-merge on each partition, then a tree of merges.

Every executor needs boltprof-merge on its PATH, and must see the inputs under the same names.
A task only returns bytes, so Spark may retry it or run it twice without counting a host twice.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from pyspark import SparkContext  # type: ignore[import]


def merge_files(paths: Iterable[str], scratch: str) -> bytes:
    """Returns the merge compressed, since it crosses the network."""
    output = Path(scratch, "merged.zst")
    listing = "".join(f"1,{path}\n" for path in paths)
    done = subprocess.run(["boltprof-merge", "-j1", "-f", "-", "-o", output], input=listing, text=True,
                          stderr=subprocess.PIPE, errors="surrogateescape")
    if done.returncode:
        raise RuntimeError(done.stderr)
    return output.read_bytes()


def merge_partition(paths: Iterable[str]) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        yield merge_files(paths, scratch)


def merge_pair(left: bytes, right: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        parts = {Path(scratch, "left"): left, Path(scratch, "right"): right}
        for path, data in parts.items():
            path.write_bytes(data)
        return merge_files(map(str, parts), scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", dest="output", required=True, help="the merged profile")
    parser.add_argument("--partitions", type=int, default=8)
    parser.add_argument("inputs", nargs="+", type=Path, help="profiles, or folders of them")
    options = parser.parse_args()
    paths = [str(path.absolute()) for top in options.inputs
             for path in (sorted(top.rglob("*")) if top.is_dir() else [top]) if not path.is_dir()]
    if not paths:
        parser.error("no input files")
    with SparkContext(appName="boltprof-merge") as spark:
        hosts = spark.parallelize(paths, min(options.partitions, len(paths)))
        merged = hosts.mapPartitions(merge_partition).treeReduce(merge_pair)
    subprocess.run(["boltprof-merge", "-o", options.output, "-"], input=merged, check=True)


if __name__ == "__main__":
    main()
