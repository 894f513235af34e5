"""Edits of a real profile, for asking both llvm-bolt and boltprof-check about the result.

Unless an edit says otherwise, the edited file states the same counts as the original. So a release
uses it whole exactly if it makes the same of both.
"""

import gzip
import re
from dataclasses import dataclass
from typing import Callable

LARGEST = 2**63 - 1


@dataclass
class Edit:
    name: str
    apply: Callable
    twin: Callable = None  # Gives the same counts in plain form, if they are not the original's.
    shows: str = None  # For counts with no plainer form: what BOLT's own output must then hold.


def sub(pattern, replacement, count=1):
    def apply(text):
        edited, done = re.subn(pattern, replacement, text, count=count, flags=re.M)
        assert done, f"{pattern} matches nothing"
        return edited

    return apply


def chain(*steps):
    def apply(text):
        for step in steps:
            text = step(text)
        return text

    return apply


def before(extra):
    return lambda text: extra + text


def after(extra):
    return lambda text: text + extra


def crlf(text):
    return text.replace("\n", "\r\n")


def compressed(text):
    return gzip.compress(text.encode(), mtime=0)


def reverse_lines(text):
    return "".join(reversed(text.splitlines(keepends=True)))


# The one call of fill_shelf, and a hot edge, both well inside the file.
RECORD = r"^(1 \S+ \S+ 1 fill_shelf 0) 0 (\d+)$"
EDGE = r"^(1 checksum \S+ 1 checksum \S+) 0 (\d{4,})$"
MEMORY = "4 checksum 28 3 [unknown] 7ffc0000 3\n"

FDATA = [
    Edit("unchanged", str),
    Edit("blank line", sub(RECORD, r"\n\g<0>")),
    Edit("comment", sub(RECORD, r"# host 7\n\g<0>")),
    Edit("leading space", sub(RECORD, r" \g<0>")),
    Edit("stray line", sub(RECORD, r"Killed\n\g<0>")),
    Edit("kind 7", sub(RECORD, lambda m: "7" + m[0][1:])),
    Edit("blank first line", before("\n")),
    Edit("comment first", before("# recorded on Monday\n")),
    Edit("space first", before(" ")),
    Edit("blank last line", after("\n")),
    Edit("comment last", after("# the end\n")),
    Edit("comment last, without newline", after("# the end")),
    Edit("comment after a record", sub(RECORD, r"\g<0> # once")),
    Edit("byte order mark", before("\ufeff")),
    Edit("CRLF", crlf),
    Edit("one CRLF", sub(RECORD, "\\g<0>\r")),
    Edit("no last newline", str.rstrip),
    Edit("compressed", compressed),
    Edit("tab", sub(RECORD, r"\1\t0 \2")),
    Edit("trailing tab", sub(RECORD, r"\g<0>\t")),
    Edit("several spaces", sub(RECORD, lambda m: m[0].replace(" ", "   "))),
    Edit("trailing spaces", sub(RECORD, r"\g<0>   ")),
    Edit("extra field", sub(RECORD, r"\g<0> 1")),
    Edit("missing field", sub(RECORD, r"\1 \2")),
    Edit("upper-case hex", sub(r"^(1 \S+ )(\S+)", lambda m: m[1] + m[2].upper(), 0)),
    Edit("leading zeros", sub(EDGE, r"\1 00 0\2")),
    Edit("0x", sub(r"^1 checksum ", "1 checksum 0x")),
    Edit("plus sign", sub(EDGE, r"\1 0 +\2")),
    Edit("kind 2", sub(r"^1 (partition/1)", r"2 \1", 0)),
    Edit("largest count", sub(EDGE, rf"\1 0 {LARGEST}"), shows=str(LARGEST)),
    Edit("count of 2^63", sub(EDGE, rf"\1 0 {LARGEST + 1}")),
    Edit("negative count", sub(EDGE, lambda m: f"{m[1]} 0 {int(m[2]) + 5}\n{m[1]} 0 -5")),
    Edit("zero count", sub(EDGE, r"\g<0>\n\1 0 0")),
    Edit("more mispredictions", sub(EDGE, r"\1 987654321 \2"), shows="mis: 987654321"),
    Edit("duplicate", sub(EDGE, lambda m: f"{m[1]} 0 {int(m[2]) - 5}\n{m[1]} 0 5")),
    Edit("duplicates that wrap", sub(EDGE, rf"\1 0 {LARGEST}\n" * 2 + r"\1 0 9"), shows=str(2 * LARGEST + 9)),
    Edit("reversed", reverse_lines),
    Edit("name with (*2)", sub("partition/1", "partition/1(*2)", 0)),
    Edit("memory last", after(MEMORY)),
    Edit("memory first", before(MEMORY)),
    Edit("memory after a blank line", after("\n" + MEMORY), shows="never read"),
    Edit("memory only", lambda text: MEMORY, twin=lambda text: MEMORY),
    Edit("mixed kinds", after("4 checksum 28 1 main 0 3\n")),
    Edit("empty", lambda text: ""),
    Edit("header only", lambda text: "boltedcollection\n"),
    Edit("boltedcollection", before("boltedcollection\n"), twin=before("boltedcollection\n")),
    Edit("boltedcollection and a space", before("boltedcollection \n")),
    Edit("boltedcollection twice", before("boltedcollection\n" * 2)),
    Edit("late header", sub(RECORD, r"boltedcollection\n\g<0>")),
    Edit("branches under no_lbr", before("no_lbr\n")),
    Edit("symbols", lambda text: "symbols\nmain\n"),
]

HEADER = r"\Ano_lbr.*\n"

SAMPLES = [
    Edit("unchanged", str),
    Edit("no header", sub(HEADER, "")),
    Edit("no event", sub(HEADER, "no_lbr\n")),
    Edit("two events", sub(HEADER, "no_lbr cpu-clock: task-clock:\n")),
    Edit("event without a space", sub(HEADER, "no_lbrcpu-clock\n")),
    Edit("one trailing space", sub(HEADER, "no_lbr cpu-clock: \n")),
    Edit("two trailing spaces", sub(HEADER, "no_lbr cpu-clock:  \n")),
    Edit("two spaces", sub(HEADER, "no_lbr  cpu-clock:\n")),
    Edit("two spaces between events", sub(HEADER, "no_lbr cpu-clock:  task-clock:\n")),
    Edit("tab in the header", sub(HEADER, "no_lbr\tcpu-clock:\n")),
    Edit("comment after the header", sub(HEADER, "no_lbr cpu-clock: # Monday\n")),
    Edit("indented header", before(" ")),
    Edit("blank line after the header", sub(HEADER, r"\g<0>\n")),
    Edit("headers in llvm-bolt's order", sub(HEADER, r"\g<0>boltedcollection\n")),
    Edit("headers in perf2bolt's order", before("boltedcollection\n")),
    Edit("header again", sub(r"^1 price", r"no_lbr cpu-clock:\n\g<0>")),
    Edit("header again, last", after("no_lbr cpu-clock:\n")),
    Edit("memory after samples", after(MEMORY)),
]


def split_functions(text):
    head, *functions = text.removesuffix("...\n").split("  - name:")
    return head, ["  - name:" + function for function in functions]


def two_documents(text):
    head, functions = split_functions(text)
    return "".join([head, *functions[:9], "...\n", head, *functions[9:], "...\n"])


def header_last(text):
    header, functions = text.removeprefix("---\n").removesuffix("...\n").split("functions:\n")
    return f"---\nfunctions:\n{functions}{header}...\n"


def function_in_halves(text):
    """Gives the last block of checksum an entry of its own."""
    head, functions = split_functions(text)
    whole = next(function for function in functions if " checksum\n" in function)
    top, first, *blocks = whole.split("      - bid:")
    halves = top + "      - bid:" + first, "      - bid:".join([re.sub(r"fid: +\d+", "fid: 999", top), *blocks])
    return text.replace(whole, "".join(halves))


def in_header(line):
    return sub(r"^functions:", f"  {line}\nfunctions:")


def in_checksum(line):
    return sub(r"^  - name: +checksum\n", rf"\g<0>    {line}\n")


def in_block(line):
    return sub(r"^        insns:.*\n", rf"\g<0>        {line}\n")


def header_value(key, value):
    return chain(lambda text: re.sub(rf"^  {key}:.*\n", "", text, flags=re.M), in_header(f"{key}: {value}"))


def without(key):
    return lambda text: re.sub(rf"^ +{key}:.*\n", "", text, flags=re.M)


COUNT = r"cnt: (\d{4,})"
EXEC = r"^(    exec: +)(\d{4,})$"
CHECKSUM = r"(^  - name: +checksum\n(?:    \w.*\n)+)"
TABLE = "pseudo_probe_desc: { gs: [ 0x1 ], gh: [ 0 ], hs: [ 0x2 ] }\n...\n"

YAML = [
    Edit("unchanged", str),
    Edit("comment first", before("# checked in\n")),
    Edit("blank first line", before("\n")),
    Edit("directive", before("%YAML 1.2\n")),
    Edit("space after the dashes", sub(r"\A---", "--- ")),
    Edit("no dashes", sub(r"\A---\n", "")),
    Edit("byte order mark", before("\ufeff")),
    Edit("CRLF", crlf),
    Edit("CRLF after line 1", lambda text: "---\n" + crlf(text[4:])),
    Edit("CR after line 1", lambda text: "---\n" + text[4:].replace("\n", "\r")),
    Edit("compressed", compressed),
    Edit("comments and blank lines", sub(r"^  - name:", r"\n# next\n\g<0>", 0)),
    Edit("comment after a value", sub(EXEC, r"\g<0> # hot")),
    Edit("tab before a value", sub(EXEC, r"    exec:\t\2")),
    Edit("tab for indentation", sub(EXEC, r"\texec: \2")),
    Edit("no end marker", sub(r"^\.\.\.\n", "")),
    Edit("no last newline", str.rstrip),
    Edit("no end marker or last newline", sub(r"\n\.\.\.\n", "")),
    Edit("cut in a list", lambda text: text[:text.rindex("cnt:")] + "\n"),
    Edit("second document", two_documents),
    Edit("header last", header_last),
    Edit("keys reordered", sub(r"\{ (bid: \d+), (cnt: \d+) \}", r"{ \2, \1 }", 0)),
    Edit("block style", sub(r"succ: +\[ \{ (bid: \d+), (cnt: \d+) \} \]", r"succ:\n          - \1\n            \2", 0)),
    Edit("wrapped lists", sub(r"\}, \{", "},\n                           {", 0)),
    Edit("trailing comma", sub(r"\} \]", "}, ]")),
    Edit("quoted key", sub(EXEC, r"    'exec': \2")),
    Edit("explicit key", sub(EXEC, r"    ? exec\n    : \2")),
    Edit("tag", sub(COUNT, r"cnt: !!int \1")),
    Edit("double quotes", sub(r"name: +checksum", r'name: "check\\x73um"')),
    Edit("hex count", sub(COUNT, lambda m: f"cnt: {int(m[1]):#x}")),
    Edit("octal count", sub(COUNT, lambda m: f"cnt: 0{int(m[1]):o}")),
    Edit("0o count", sub(COUNT, lambda m: f"cnt: {int(m[1]):#o}")),
    Edit("binary count", sub(COUNT, lambda m: f"cnt: {int(m[1]):#b}")),
    Edit("0X", sub("0x", "0X", 0)),
    Edit("quoted count", sub(COUNT, r"cnt: '\1'")),
    Edit("plus sign", sub(COUNT, r"cnt: +\1")),
    Edit("fraction", sub(COUNT, r"cnt: \1.0")),
    Edit("decimal hash", sub(r"(hash: +)(0x\w+)", lambda m: m[1] + str(int(m[2], 16)), 0)),
    Edit("hash without 0x", sub(r"(hash: +)0x\w+", r"\1A4597C63")),
    Edit("negative count", sub(COUNT, r"cnt: -\1")),
    Edit("count of 2^63", sub(EXEC, rf"\g<1>{2**63}"), shows=str(2**63)),
    Edit("count of 2^64", sub(COUNT, f"cnt: {2**64}")),
    Edit("exec of 2^64-1", sub(EXEC, rf"\g<1>{2**64 - 1}"), shows=str(2**64 - 1)),
    Edit("fid of 2^32", sub(r"^(    fid: +)\d+", rf"\g<1>{2**32}")),
    Edit("anchor", sub(COUNT, r"cnt: &hot \1")),
    Edit("alias", chain(sub("binary-name: +", r"\g<0>&name "), header_value("profile-origin", "*name"))),
    Edit("key twice", sub(EXEC, r"\g<0>\n\g<0>")),
    Edit("key twice, with two values", sub(EXEC, r"\g<0>\n\g<1>0")),
    Edit("header key twice", in_header("binary-name: other")),
    Edit("version 2", header_value("profile-version", 2)),
    Edit("no version", without("profile-version")),
    Edit("no binary-name", without("binary-name")),
    Edit("empty binary-name", header_value("binary-name", "")),
    Edit("empty origin", header_value("profile-origin", "")),
    Edit("no optional strings", chain(*map(without, ["binary-build-id", "profile-origin", "profile-events"]))),
    Edit("no flags", without("profile-flags")),
    Edit("empty flags", header_value("profile-flags", "[  ]"), shows="events:"),  # BOLT then writes each block's count.
    Edit("flag memevent", header_value("profile-flags", "[ lbr, memevent ]")),
    Edit("flag brstack", header_value("profile-flags", "[ brstack ]")),
    Edit("flag twice", header_value("profile-flags", "[ lbr, lbr ]")),
    Edit("flag sample", header_value("profile-flags", "[ lbr, sample ]")),
    Edit("flag without a list", header_value("profile-flags", "lbr")),
    Edit("one event", header_value("profile-events", "'cycles:u'")),
    Edit("two events", header_value("profile-events", "'cycles,branches'")),
    Edit("comma in an event", header_value("profile-events", "'cpu/event=0x3c,umask=1/'")),
    Edit("dfs-order false", header_value("dfs-order", "false")),
    Edit("dfs-order no", header_value("dfs-order", "no")),
    Edit("dfs-order FALSE", header_value("dfs-order", "FALSE")),
    Edit("dfs-order fAlse", header_value("dfs-order", "fAlse")),
    Edit("dfs-order 0", header_value("dfs-order", "0")),
    Edit("dfs-order true", header_value("dfs-order", "true")),
    Edit("no dfs-order", without("dfs-order")),
    Edit("std-hash", header_value("hash-func", "std-hash")),
    Edit("hash-func md5", header_value("hash-func", "md5")),
    Edit("no hash-func", without("hash-func")),
    Edit("no functions", lambda text: split_functions(text)[0].replace("functions:\n", "...\n")),
    Edit("functions without a value", lambda text: split_functions(text)[0] + "...\n", shows="functions:       []"),
    Edit("unknown top key", sub(r"^\.\.\.", "region: west\n...")),
    Edit("unknown header key", in_header("host: web-7")),
    Edit("unknown function key", in_checksum("owner: { team: [ a, b ] }")),
    Edit("unknown block key", in_block("cycles: 7")),
    Edit("unknown successor key", sub(COUNT, r"\g<0>, stalls: 3")),
    Edit("misspelt nblocks", sub("nblocks:", "nblock:")),
    Edit("no insns", sub(r"^        insns:.*\n", "")),
    Edit("no cnt", sub(", " + COUNT, "")),
    Edit("extern", in_checksum("extern: 0")),
    Edit("no block hashes", sub(r"^(        insns:.*\n)(?:        hash:.*\n)?", r"\1", 0)),
    Edit("disc", sub(r"(off: \w+, fid: \d+)", r"\1, disc: 0")),
    Edit("empty calls", in_block("calls: []")),
    Edit("calls without a value", in_block("calls:")),
    Edit("calls null", in_block("calls: null")),
    Edit("calls nUll", in_block("calls: nUll")),
    Edit("probes of 19", chain(in_checksum("guid: 0x1"), in_block("pseudo_probes: [ { guid: 0x1, id: 1, type: 0 } ]"))),
    Edit("probes of 20", chain(in_checksum("inline_tree: [ { g: 0 } ]"), in_block("probes: [ { blx: 1 } ]"),
                               sub(r"^\.\.\.\n", TABLE))),
    Edit("probes of 22", chain(in_checksum("inline_tree: [ { g: 0 } ]"), in_block("probes: [ { ids: [ 0 ] } ]"),
                               sub(r"^\.\.\.\n", TABLE))),
    Edit("probes without a table", in_checksum("inline_tree: [ { g: 0 } ]")),
    Edit("tree beyond its table", chain(in_checksum("inline_tree: [ { g: 5 } ]"), sub(r"^\.\.\.\n", TABLE))),
    Edit("more mispredictions", sub(r"bid: \d+, " + COUNT, r"\g<0>, mis: 987654321"), shows="mis: 987654321"),
    Edit("successor twice",
         sub(r"(bid: \d+), " + COUNT, lambda m: f"{m[1]}, cnt: {int(m[2]) - 5} }}, {{ {m[1]}, cnt: 5")),
    Edit("block twice", sub(CHECKSUM, r"\1      - { bid: 0, insns: 0 }\n")),
    Edit("block twice, losing its exec", sub(r"^  - name: +'run_sort", r"      - { bid: 0, insns: 0, exec: 1 }\n\g<0>"),
         twin=sub(CHECKSUM + r"((?:.*\n)+?        exec: +)(\d+)", lambda m: m[1] + m[2] + str(int(m[3]) + 1))),
    Edit("block beyond nblocks", sub(CHECKSUM, r"\1      - { bid: 500, insns: 1, exec: 1 }\n")),
    Edit("successor beyond nblocks", sub(r"bid: \d+, (" + COUNT + ")", r"bid: 500, \1")),
    Edit("events among branches", in_block("events: 987654321"), shows="987654321"),
    Edit("name twice", function_in_halves),
    Edit("fid twice", sub(r"^(  - name: +checksum\n    fid: +)\d+", r"\g<1>2")),
    Edit("fid 0", sub(r"^(  - name: +main\n    fid: +)\d+", r"\g<1>0")),
]

LINE = r"^B (\w+) (\w+) (\d{4,}) 0$"

PREAGGREGATED = [
    Edit("unchanged", str),
    Edit("leading spaces", sub(LINE, r"  \g<0>")),
    Edit("several spaces", sub(LINE, r"B  \1   \2  \3  0")),
    Edit("one trailing space", sub(LINE, r"\g<0> ")),
    Edit("two trailing spaces", sub(LINE, r"\g<0>  ")),
    Edit("tab", sub(LINE, r"B \1\t\2 \3 0")),
    Edit("blank line", sub(LINE, r"\n\g<0>")),
    Edit("blank last line", after("\n")),
    Edit("comment", before("# Monday\n")),
    Edit("byte order mark", before("\ufeff")),
    Edit("CRLF", crlf),
    Edit("no last newline", str.rstrip),
    Edit("0x", sub(LINE, r"B 0x\1 \2 \3 0")),
    Edit("missing field", sub(LINE, r"B \1 \2 \3")),
    Edit("duplicate", sub(LINE, lambda m: f"B {m[1]} {m[2]} {int(m[3]) - 5} 0\nB {m[1]} {m[2]} 5 0")),
    Edit("prefix", sub(LINE, r"B X:\1 \2 \3 0")),
    Edit("event", before("E cycles\n")),
    Edit("trace", sub(LINE, r"T \1 \2 ffffffffffffffff \3")),
    Edit("trace with -1", sub(LINE, r"T \1 \2 -1 \3")),
    Edit("trace with mispredictions", sub(LINE, r"T \1 \2 ffffffffffffffff \3 0")),
    Edit("sample among branches", sub(LINE, r"\g<0>\nS \1 987654321"), shows="987654321"),
]
