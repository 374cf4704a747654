"""Any file of posts to batches, a bounded piece at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from consumers.files.batch import FileBatch
from consumers.files.dates import chosen_zone
from consumers.files.delimited import read_delimited
from consumers.files.json_rows import read_json
from consumers.files.json_text import json_values
from consumers.files.kinds import ZIP, kind_of_text, refuse_other_formats
from consumers.files.lines import peek_line, whole_lines, with_plain_line_ends
from consumers.files.options import FileOptions, Kind
from consumers.files.plain_text import read_plain_text
from consumers.files.rows import Reading
from consumers.files.stream import open_stream
from consumers.files.table import read_table
from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields

USUAL_ROW_BYTES = 200
SMALLEST_PIECE, LARGEST_PIECE = 1 << 18, 1 << 23


def read_batches(
    path: Path, options: FileOptions, size: int, *, for_counting: bool = True
) -> Iterator[FileBatch]:
    """Batches of 1 to `size` records. The path `-` is standard input, whose rows come as they arrive.

    A bad row becomes a record that the decoder rejects. What concerns the whole file, such as an ambiguous
    date, raises MoodwireError before the row at fault is given out. Without `for_counting`, only text, id
    and language need be read from cells, so a time can't be at fault, and ids stay as written.
    """
    fields = options.fields or Fields()
    zone = chosen_zone(options.timezone or fields.timezone)
    with open_stream(path) as stream:
        reading = Reading(stream, options, Decoder(fields), zone, for_counting)
        pieces = stream.pieces(min(max(size * USUAL_ROW_BYTES, SMALLEST_PIECE), LARGEST_PIECE))
        first = next(pieces, b"")
        refuse_other_formats(first, stream)
        pieces = chain([first], pieces)
        if first.startswith(ZIP) or options.kind is Kind.XLSX:
            from consumers.files.workbook import read_workbook  # openpyxl takes 0.2 s to import

            yield from read_table(read_workbook(pieces, options, stream), reading, size, is_sheet=True)
            return
        if options.encoding:
            pieces = stream.transcode(pieces, options.encoding)
        head, pieces = peek_line(with_plain_line_ends(pieces))
        kind = kind_of_text(path, head, options, stream)
        if kind is Kind.JSON:
            yield from read_json(json_values(head, pieces, stream), reading, size)
        elif kind is Kind.TEXT:
            yield from read_plain_text(whole_lines(pieces), reading, size)
        else:
            rows = read_delimited(whole_lines(pieces), kind, options, stream)
            yield from read_table(rows, reading, size, is_sheet=False)
