"""What kind of file this is: by its name where that says, else by its first lines."""

import csv
import re
from itertools import islice
from pathlib import Path

from consumers.files.delimited import find_delimiter
from consumers.files.options import FileOptions, Kind
from consumers.files.stream import ENCODING_ADVICE, FileStream

BY_SUFFIX = {
    ".csv": Kind.CSV,
    ".tsv": Kind.TSV,
    ".tab": Kind.TSV,
    ".json": Kind.JSON,
    ".jsonl": Kind.JSON,
    ".ndjson": Kind.JSON,
}
ZIP = b"PK\x03\x04"
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file; save it as plain .xlsx or as CSV",
    b"PAR1\x15": "a Parquet file; export it as CSV or JSON Lines",
    b"%PDF-": "a PDF file, not a file of posts",
    b"BZh91AY": "a bzip2 file; unpack it, or pipe it in",
    b"\xfd7zXZ": "an xz file; unpack it, or pipe it in",
    b"\x28\xb5\x2f\xfd": "a zstd file; unpack it, or pipe it in",
}
JSON_START = re.compile(rb'\s*(\{\s*("|$)|\[\s*(\{|\]|"[^"\n]*"\s*[,\]]|$))')
ROWS_COMPARED = 6


def refuse_other_formats(head: bytes, stream: FileStream) -> None:
    for signature, what in OTHER_FORMATS.items():
        if head.startswith(signature):
            raise stream.fault(f"this is {what}")


def kind_of_text(path: Path, head: bytes, options: FileOptions, stream: FileStream) -> Kind:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or head.count(0, 0, 1000) > min(len(head), 1000) / 4:
        raise stream.fault(f"not UTF-8 text; {ENCODING_ADVICE}", 1)
    kind = options.kind or BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if not options.kind and head.startswith(b"```"):
        raise stream.fault("the file begins with a code fence; remove the ``` lines", 1)
    if kind is Kind.JSON and head.startswith((b"//", b"/*")):
        raise stream.fault("JSON has no comments; remove this one", 1)
    if kind:
        return kind
    if JSON_START.match(head):
        return Kind.JSON
    if options.columns or options.header or looks_like_table(head):
        return Kind.CSV
    return Kind.JSON if b'\n{"' in head else Kind.TEXT


def looks_like_table(head: bytes) -> bool:
    """A line of prose may hold the word `message` between commas, so a header needs more than that."""
    lines = head[: 1 << 16].decode(errors="replace").split("\n")
    if lines[0].strip('" ').lower() in ("text", "tweet", "full_text") and any(lines[1:]):
        return True
    found = find_delimiter(lines, {}, ",")
    if not found:
        return False
    delimiter, header = found
    is_tight = not any(cell[:1].isspace() for cell in lines[header.row].split(delimiter))
    if len(header.columns) == 1 and (len(header.names) == 1 or not is_tight):
        return False
    if header.row == 0 and len(header.columns) > 1 and is_tight:
        return True
    below = filter(None, csv.reader(lines[header.row + 1 :], delimiter=delimiter, skipinitialspace=True))
    fitting = [len(row) == len(header.names) for row in islice(below, ROWS_COMPARED)]
    return 2 * sum(fitting) >= len(fitting) if fitting else header.row == 0
