"""CSV and TSV to rows. A stray quote spoils its own row and no other."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from consumers.files.header import HEADER_WITHIN_ROWS, Header, Rows, find_header
from consumers.files.lines import Lines, as_text
from consumers.files.options import FileOptions, Kind
from consumers.files.stream import FileStream
from consumers.formats.limits import MAX_RECORD_BYTES, RECORD_TOO_LONG

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"
csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))


def split_loosely(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[: 1 << 16]], delimiter=delimiter, skipinitialspace=True), [])


def find_delimiter(lines: list[str], named: Mapping[str, str], usual: str) -> tuple[str, Header] | None:
    """The delimiter that gives the best header."""
    found = []
    for delimiter in dict.fromkeys(usual + DELIMITERS):
        rows = [split_loosely(line, delimiter) for line in lines[:HEADER_WITHIN_ROWS]]
        if header := find_header(rows, named):
            found.append((delimiter, header))
    return max(found, key=lambda pair: (pair[1].merit, len(pair[1].names)), default=None)


def choose_delimiter(lines: list[str], options: FileOptions, usual: str) -> str:
    if not options.header and (found := find_delimiter(lines, options.columns, usual)):
        delimiter, header = found
        # With one column there is nothing to separate, and its texts often hold commas with no quotes around.
        return delimiter if len(header.names) > 1 else NO_DELIMITER
    start = lines[:HEADER_WITHIN_ROWS]
    return max(usual + DELIMITERS, key=lambda mark: sum(len(split_loosely(line, mark)) > 1 for line in start))


def read_delimited(
    blocks: Iterator[Lines], kind: Kind, options: FileOptions, stream: FileStream
) -> Iterator[Rows]:
    usual = "\t" if kind is Kind.TSV else ","
    start: list[str] = []
    for block in blocks:
        start += as_text(block, stream)
        if options.header or len(start) >= HEADER_WITHIN_ROWS:
            break
        # Only the line below shows whether this is the header, or a title that looks like one.
        if (found := find_delimiter(start, options.columns, usual)) and any(start[found[1].row + 1 :]):
            break
    parser = Parser(choose_delimiter(start, options, usual))
    for lines in chain([start], (as_text(block, stream) for block in blocks)):
        yield parser.feed(lines, stream.progress)
    yield parser.feed([], stream.progress, is_last=True)


class Parser:
    """Holds back the lines of a row whose quoted cell is still open."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self.held: list[str] = []
        self.number = 1  # of the first line held

    def reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)

    def feed(self, new_lines: list[str], progress: float | None, *, is_last: bool = False) -> Rows:
        lines = self.held + [line + "\n" for line in new_lines]
        rows = Rows([], [], {}, progress)
        done = 0
        while done < len(lines):
            start = done
            reader = self.reader(map(lines.__getitem__, range(start, len(lines))))
            try:
                for cells in reader:
                    end = start + reader.line_num
                    if end > done + 1 and self.are_whole_rows(lines[done:end], len(cells)):
                        self.add_each_alone(lines, range(done, end), rows)
                    else:
                        rows.cells.append(cells)
                        rows.lines.append(self.number + done)
                    done = end
            except csv.Error as error:
                is_open = "end of data" in str(error)
                if is_open and not is_last and sum(map(len, lines[done:])) <= MAX_RECORD_BYTES:
                    break
                # The lines that a stray quote swallowed are read one by one, which keeps the time linear.
                end = max(done + 1, start + reader.line_num - 1)
                self.add_each_alone(lines, range(done, end), rows)
                done = end
        self.held = lines[done:]
        self.number += done
        return rows

    def are_whole_rows(self, lines: list[str], width: int) -> bool:
        """In TSV that never quotes, a text that begins with a quote pairs up with a later one's end."""
        tabs = {line.count("\t") for line in lines if line != "\n"}
        return self.delimiter == "\t" and width > 1 and tabs == {width - 1}

    def add_each_alone(self, lines: list[str], chosen: range, rows: Rows) -> None:
        for index in chosen:
            self.add_alone(lines[index], self.number + index, rows)

    def add_alone(self, line: str, number: int, rows: Rows) -> None:
        try:
            cells = next(self.reader([line]))
        except csv.Error:
            # Many writers, and most of TSV, never quote: their quotes are part of the text.
            cells = line.removesuffix("\n").split(self.delimiter)
            if len(line) > MAX_RECORD_BYTES:
                rows.faults[number] = RECORD_TOO_LONG
            elif self.delimiter not in ("\t", NO_DELIMITER) and any(cell.count('"') % 2 for cell in cells):
                rows.faults[number] = 'a quote is not closed, or one inside a quoted cell is not doubled ("")'
        rows.cells.append(cells)
        rows.lines.append(number)
