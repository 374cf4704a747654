"""An xlsx sheet to rows."""

import re
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from copy import copy
from datetime import date, time
from itertools import islice
from typing import IO, Any

import openpyxl

from consumers.files.header import HEADER_WITHIN_ROWS, Rows, find_header
from consumers.files.names import fold
from consumers.files.options import FileOptions
from consumers.files.stream import FileStream

# Rows stream, but every other part of a workbook, its table of strings above all, is held in memory.
MAX_HELD_BYTES = 512 << 20
ROWS_AT_ONCE = 2000
ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, SyntaxError, OSError)


def read_workbook(pieces: Iterable[bytes], options: FileOptions, stream: FileStream) -> Iterator[Rows]:
    # A zip file is read from its end, which a pipe or gzip doesn't allow.
    with tempfile.TemporaryFile() as file:
        file.writelines(pieces)
        try:
            with closing(open_workbook(file, stream)) as book:
                yield from read_sheet(choose_sheet(book, options, stream))
        except DAMAGED as error:
            raise stream.fault(f"not an xlsx workbook that can be read ({error}); save it again") from None


def open_workbook(file: IO[bytes], stream: FileStream) -> Any:
    parts = zipfile.ZipFile(file).infolist()
    held = (part for part in parts if not part.filename.startswith(("xl/worksheets/", "xl/media/")))
    if sum(part.file_size for part in held) > MAX_HELD_BYTES:
        raise stream.fault(
            f"the workbook's text is past the limit of {MAX_HELD_BYTES >> 20} MB; save it as CSV"
        )
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it drops
    return openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)


def choose_sheet(book: Any, options: FileOptions, stream: FileStream) -> Any:
    if options.sheet:
        for sheet in book.worksheets:
            if fold(sheet.title) == fold(options.sheet):
                return sheet
        raise stream.fault(f"--sheet: no sheet '{options.sheet}'; the sheets are {titles(book.worksheets)}")
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"] or book.worksheets
    with_posts = [
        sheet
        for sheet in visible
        if find_header(list(islice(cells_of(sheet), HEADER_WITHIN_ROWS)), options.columns)
    ]
    if len(with_posts) > 1:
        raise stream.fault(f"several sheets hold posts ({titles(with_posts)}); choose one with --sheet")
    return (with_posts or visible)[0]


def titles(sheets: list[Any]) -> str:
    return ", ".join(repr(sheet.title) for sheet in sheets)


def cells_of(sheet: Any) -> Iterator[list[str]]:
    # Some programs state a sheet's size wrongly, and rows past it would be lost.
    whole = copy(sheet)
    whole.reset_dimensions()
    return ([as_written(value) for value in row] for row in whole.iter_rows(values_only=True))


def read_sheet(sheet: Any) -> Iterator[Rows]:
    rows, done = cells_of(sheet), 0
    while cells := list(islice(rows, ROWS_AT_ONCE)):
        lines = list(range(done + 1, done + len(cells) + 1))
        done += len(cells)
        yield Rows(cells, lines, {}, min(done / sheet.max_row, 1.0) if sheet.max_row else None)


def as_written(value: object) -> str:
    if isinstance(value, str):
        text = ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value)
        return text.replace("\r\n", "\n")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)
