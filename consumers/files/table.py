"""A table's rows, from CSV, TSV or a sheet, to batches."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter

from consumers.files.batch import FileBatch, are_within_limits, fault_record
from consumers.files.header import HEADER_WITHIN_ROWS, Header, Rows, find_header, likeliest_header
from consumers.files.names import find_columns, no_such_column
from consumers.files.rows import Reading, posts_from_cells
from consumers.formats.outcomes import Post

SCORED_ROLES = ("text", "id", "language")


def read_table(
    stretches: Iterator[Rows], reading: Reading, size: int, *, is_sheet: bool
) -> Iterator[FileBatch]:
    top = Rows([], [], {}, None)
    header = given_header(reading)
    for rows in stretches:
        top = Rows(top.cells + rows.cells, top.lines + rows.lines, top.faults | rows.faults, rows.progress)
        header = header or find_header(top.cells, reading.options.columns)
        if header or len(top.cells) >= HEADER_WITHIN_ROWS:
            break
    if header is None and not any(map(has_content, top.cells)):
        if any(has_content(row) for rows in stretches for row in rows.cells):
            raise reading.stream.fault(f"no header in the first {HEADER_WITHIN_ROWS} rows")
        return
    header = checked(header, top, reading)
    below = top._replace(cells=top.cells[header.row + 1 :], lines=top.lines[header.row + 1 :])
    for rows in chain([below], stretches):
        for start in range(0, len(rows.cells), size):
            part = rows._replace(
                cells=rows.cells[start : start + size], lines=rows.lines[start : start + size]
            )
            if batch := to_batch(tidy(part, header, is_sheet=is_sheet), header, reading):
                yield batch


def given_header(reading: Reading) -> Header | None:
    if not reading.options.header:
        return None
    names = [name.strip() for name in reading.options.header.split(",")]
    return Header(-1, names, find_columns(names, reading.options.columns))


def checked(header: Header | None, top: Rows, reading: Reading) -> Header:
    named = reading.options.columns
    if header is None:
        problem = no_such_column("text", named, likeliest_header(top.cells))
        raise reading.stream.fault(f"{problem}, or give a table that has no header one with --header")
    for role in ("text", *named):
        if role not in header.columns:
            raise reading.stream.fault(no_such_column(role, named, header.names))
    return header


def has_content(row: list[str]) -> bool:
    return any(map(str.strip, row))


def tidy(rows: Rows, header: Header, *, is_sheet: bool) -> Rows:
    """Rows as wide as the header, without the empty ones and the header's repeats in joined files."""
    width, text_at = len(header.names), header.columns["text"]
    text_name = header.names[text_at]
    if set(map(len, rows.cells)) == {width}:
        texts = [row[text_at].strip() for row in rows.cells]
        if all(texts) and text_name not in texts:
            return rows
    kept = Rows([], [], dict(rows.faults), rows.progress)
    for row, line in zip(rows.cells, rows.lines, strict=True):
        if len(row) != width or row[text_at].strip() in ("", text_name):
            if not has_content(row) or (
                width > 1 and [cell.strip("\ufeff ") for cell in row] == header.names
            ):
                continue
            # A sheet leaves out empty cells, and its cells can't slip into the next column.
            if not is_sheet and (len(row) <= text_at or has_content(row[width:])):
                kept.faults.setdefault(
                    line,
                    f"the row has {len(row)} cells and the header {width}; check its quotes and separators",
                )
            row = row[:width] + [""] * (width - len(row))
        kept.cells.append(row)
        kept.lines.append(line)
    return kept


def to_batch(rows: Rows, header: Header, reading: Reading) -> FileBatch:
    cells = {
        role: list(map(itemgetter(position), rows.cells))
        for role, position in header.columns.items()
        if reading.for_counting or role in SCORED_ROLES
    }
    faults: dict[int, str] = {}
    if rows.faults:
        faults = {row: rows.faults[line] for row, line in enumerate(rows.lines) if line in rows.faults}
    for row in faults if "time" in cells else ():
        cells["time"][row] = ""  # a cell that slipped here must not pass for an ambiguous date
    posts, time_faults = posts_from_cells(cells, rows.lines, reading)
    faults |= time_faults
    content: list[Post | bytes] = list(posts)
    for row, reason in faults.items():
        content[row] = fault_record(reason, ",".join(rows.cells[row]))
    return FileBatch(
        reading.stream.name,
        rows.lines,
        rows.progress,
        reading.decoder,
        content,
        is_all_posts=not faults and are_within_limits(cells),
        header=header,
        cells=rows.cells,
    )
