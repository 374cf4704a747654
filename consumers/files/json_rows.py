"""JSON records to batches.

A record that any consumer would read rightly stays as it is. One that needs the file's options, or has
keys such as `Tweet` and `Date`, is rewritten as a plain post.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from consumers.files.batch import ENCODER, FileBatch, fault_record
from consumers.files.json_objects import Document, as_cell, is_payload, parse_object, values_by_role
from consumers.files.json_text import Values
from consumers.files.lines import MAX_PAGE_BYTES
from consumers.files.names import no_such_column
from consumers.files.payload_times import with_exact_times
from consumers.files.rows import ZEROED, Reading, posts_from_cells, topic_names
from consumers.files.stream import ENCODING_ADVICE
from consumers.formats.bare import NOT_UTF8
from consumers.formats.fields import Fields
from consumers.formats.limits import MAX_RECORD_BYTES, RECORD_TOO_LONG
from consumers.formats.mapped import look_up
from consumers.formats.outcomes import ERROR_KEY, TOPICS_KEY, Unreadable
from consumers.formats.pages import split_page
from consumers.formats.posts import NO_TIME

PLAIN_KEYS = Fields().model_dump(exclude={"timezone"})
# The ends of the usual names for a time.
TIME_KEY = re.compile(rb'(?:at|date|time|stamp|created) *"\s*:', re.IGNORECASE)
RECORDS_SAMPLED = 1000


def read_json(stretches: Iterable[Values], reading: Reading, size: int) -> Iterator[FileBatch]:
    rewrites_all = None
    for values in stretches:
        records, lines = with_large_pages_split(values)
        if records and rewrites_all is None:
            check_named_columns(records[:RECORDS_SAMPLED], reading)
            rewrites_all = needs_rewriting(records[0], reading) or has_rounded_ids(records, reading)
        for start in range(0, len(records), size):
            part = records[start : start + size]
            stream = reading.stream
            batch = FileBatch(
                stream.name, lines[start : start + size], stream.progress, reading.decoder, part, objects=part
            )
            yield rewritten(batch, range(len(part)) if rewrites_all else doubtful(batch, reading), reading)


def with_large_pages_split(values: Values) -> Values:
    if max(map(len, values.records), default=0) <= MAX_RECORD_BYTES:
        return values
    records, lines = [], []
    for record, line in zip(*values, strict=True):
        parts = split_page(record) if MAX_RECORD_BYTES < len(record) <= MAX_PAGE_BYTES else [record]
        for part in parts:
            if len(part) > MAX_RECORD_BYTES:  # Kafka would refuse it too
                part = fault_record(RECORD_TOO_LONG, part)
            records.append(part)
            lines.append(line)
    return Values(records, lines)


def named_paths(document: Document, reading: Reading) -> dict[str, str]:
    """A record that has none of the paths in `[fields]` is read by the usual names."""
    own = reading.decoder.fields.own_paths
    has_own_shape = any(look_up(document, path) is not None for path in own.values())
    return own | reading.options.columns if has_own_shape else reading.options.columns


def check_named_columns(records: list[bytes], reading: Reading) -> None:
    """A misspelt name must not leave every post without its id, time or topic."""
    named = reading.options.columns
    documents = [document for record in records if named and (document := parse_object(record))]
    found = {role for document in documents for role in values_by_role(document, named)}
    for role in named:
        # Only some posts have a topic, and a pipe may have shown just one post so far.
        if documents and role not in found and not (role == "topic" and reading.stream.is_pipe):
            raise reading.stream.fault(no_such_column(role, named, list(documents[0])))


def needs_rewriting(first: bytes, reading: Reading) -> bool:
    """Judged by the file's first record, which stays the same when the file grows."""
    is_all_utc = reading.zone.key == reading.decoder.zone.key == "UTC"
    if reading.options.columns.keys() - {"label"} or (reading.for_counting and not is_all_utc):
        return True
    document = parse_object(first)
    if document is None or is_payload(document):
        return False
    values = values_by_role(document, named_paths(document, reading))
    roles = values.keys() & PLAIN_KEYS.keys() - (set() if reading.for_counting else {"time", "author"})
    return any(values[role] != document.get(PLAIN_KEYS[role]) for role in roles)


def has_rounded_ids(records: list[bytes], reading: Reading) -> bool:
    """JSON's ids are exact, unless it came from a spreadsheet: then they all end in zeros."""
    documents = [parse_object(record) or {} for record in records[:3]]
    return reading.for_counting and all(ZEROED.fullmatch(as_cell(each.get("id"))) for each in documents)


def doubtful(batch: FileBatch, reading: Reading) -> Sequence[int]:
    """Records that were rejected, or whose time was not understood."""
    decoded = batch.decode()
    posts = decoded.posts
    found = {rejected.record for rejected in decoded.rejected}
    if reading.for_counting:
        timeless = posts.records[posts.times == NO_TIME].tolist()
        found.update(record for record in timeless if TIME_KEY.search(batch.objects[record]))
    return sorted(found)


def rewritten(batch: FileBatch, indices: Sequence[int], reading: Reading) -> FileBatch:
    records = list(batch.objects)
    rows: dict[int, Document] = {}
    for index in indices:
        row = as_row(records[index], reading)
        if isinstance(row, bytes):
            records[index] = with_exact_times(row, batch.lines[index], reading)
        else:
            rows[index] = row
    roles = {"text"}.union(*rows.values()) - {"label"}
    cells = {role: [as_cell(row.get(role)) for row in rows.values()] for role in roles}
    posts, faults = posts_from_cells(cells, [batch.lines[index] for index in rows], reading)
    for position, (index, post) in enumerate(zip(rows, posts, strict=True)):
        fault = faults.get(position)
        records[index] = fault_record(fault, records[index]) if fault else ENCODER.encode(post)
    return batch if records == batch.objects else replace(batch, content=records)


def as_row(record: bytes, reading: Reading) -> Document | bytes:
    """The record's values by role or, if it is no row, the record to pass on."""
    document = parse_object(record)
    if document is None:
        is_foreign = Unreadable(NOT_UTF8) in reading.decoder.read(record)
        return fault_record(f"{NOT_UTF8}; {ENCODING_ADVICE}", record) if is_foreign else record
    named = named_paths(document, reading)
    values = values_by_role(document, named)
    has_text = isinstance(values.get("text"), str)
    has_own_shape = has_text and values.keys() & named.keys() & PLAIN_KEYS.keys()
    if ERROR_KEY in document:
        return record
    if not has_own_shape and is_payload(document):
        topics = topic_names(as_cell(values.get("topic")))
        return ENCODER.encode(document | {TOPICS_KEY: topics}) if topics else record
    if not has_text:
        if reading.options.text_column:
            return fault_record(no_such_column("text", named, list(document)), record)
        return record
    if isinstance(languages := values.get("language"), list):
        values["language"] = next(iter(languages), None)
    if TOPICS_KEY in document:
        values.setdefault("topic", document[TOPICS_KEY])
    return values
