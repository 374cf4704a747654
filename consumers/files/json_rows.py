"""JSON records to batches.

A record that any consumer would read rightly stays as it is. One that needs the file's options, or has
keys such as `Tweet` and `Date`, is rewritten as a plain post.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import msgspec

from consumers.files.batch import ENCODER, FileBatch, fault_record
from consumers.files.json_text import Values
from consumers.files.names import find_columns, no_such_column
from consumers.files.rows import ZEROED, Reading, posts_from_cells, topic_names
from consumers.files.source import ENCODING_ADVICE, MAX_PAGE_BYTES
from consumers.formats.bare import NOT_UTF8
from consumers.formats.fields import Fields
from consumers.formats.limits import MAX_RECORD_BYTES
from consumers.formats.mapped import look_up
from consumers.formats.outcomes import ERROR_KEY, TOPICS_KEY
from consumers.formats.pages import split_page
from consumers.formats.posts import NO_TIME, TOPIC_SEPARATOR
from consumers.formats.repair import repair_json
from consumers.formats.services import is_notice, read_service

PLAIN_KEYS = Fields().model_dump(exclude={"timezone"})
TIME_KEY = re.compile(rb'(?:at|At|ate|ime|amp|ted|AT|ATE|IME|AMP)"\s*:')
Document = dict[str, object]


def read_json(stretches: Iterable[Values], reading: Reading, size: int) -> Iterator[FileBatch]:
    rewrites_all = None
    for values in stretches:
        records, lines = with_large_pages_split(values)
        if records and rewrites_all is None:
            rewrites_all = needs_rewriting(records[0], reading, lines[0])
        for start in range(0, len(records), size):
            part = records[start : start + size]
            source = reading.source
            batch = FileBatch(
                source.name, lines[start : start + size], source.progress, reading.decoder, part, objects=part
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
                reason = f"the record is longer than the limit of {MAX_RECORD_BYTES:,} bytes"
                part = fault_record(reason, part[:1000].decode(errors="replace"))
            records.append(part)
            lines.append(line)
    return Values(records, lines)


def parse_object(record: bytes) -> Document | None:
    try:
        return msgspec.json.decode(repair_json(record.removeprefix(BOM_UTF8)), type=Document)
    except (ValueError, RecursionError):
        return None


def is_payload(record: bytes, document: Document) -> bool:
    """Whether it is a service's, whose keys are not columns."""
    try:
        return is_notice(document) or bool(read_service(repair_json(record.removeprefix(BOM_UTF8))))
    except (ValueError, RecursionError):
        return False


def named_paths(reading: Reading) -> dict[str, str]:
    paths = {role: getattr(reading.decoder.fields, role) for role in PLAIN_KEYS}
    return {role: path for role, path in paths.items() if path != PLAIN_KEYS[role]} | reading.options.columns


def values_by_role(document: Document, named: dict[str, str]) -> Document:
    keys = list(document)
    found = {role: document[keys[position]] for role, position in find_columns(keys, named).items()}
    nested = {role: look_up(document, path) for role, path in named.items() if role not in found}
    return found | {role: value for role, value in nested.items() if value is not None}


def needs_rewriting(first: bytes, reading: Reading, line: int) -> bool:
    """Judged by the file's first record, which stays the same when the file grows."""
    named = reading.options.columns
    document = parse_object(first)
    if document is not None and not is_payload(first, document):
        values = values_by_role(document, named_paths(reading))
        if "text" in named and "text" not in values:
            raise reading.source.fault(no_such_column("text", named, list(document)), line)
        if any(role in values and values[role] != document.get(key) for role, key in PLAIN_KEYS.items()):
            return True
    return bool(named.keys() - {"label"}) or (reading.for_counting and reading.zone.key != "UTC")


def doubtful(batch: FileBatch, reading: Reading) -> Sequence[int]:
    """Records that were rejected, whose time was not understood, or whose id may have been rounded."""
    decoded = batch.decode()
    posts = decoded.posts
    found = {rejected.record for rejected in decoded.rejected}
    if reading.for_counting:
        timeless = posts.records[posts.times == NO_TIME].tolist()
        found.update(record for record in timeless if TIME_KEY.search(batch.objects[record]))
        found.update(
            int(posts.records[row])
            for row, post_id in enumerate(posts.ids)
            if post_id[-1:] == "0" and ZEROED.fullmatch(post_id)
        )
    return sorted(found)


def rewritten(batch: FileBatch, indices: Sequence[int], reading: Reading) -> FileBatch:
    records, named = list(batch.objects), named_paths(reading)
    for index in indices:
        records[index] = rewrite(records[index], batch.lines[index], named, reading)
    return batch if not indices or records == batch.objects else replace(batch, content=records)


def rewrite(record: bytes, line: int, named: dict[str, str], reading: Reading) -> bytes:
    document = parse_object(record)
    if document is None:
        is_foreign = any(outcome == (NOT_UTF8,) for outcome in reading.decoder.read(record))
        return (
            fault_record(f"{NOT_UTF8}; {ENCODING_ADVICE}", record.decode(errors="replace"))
            if is_foreign
            else record
        )
    values = values_by_role(document, named)
    if not ("text" in named and "text" in values) and is_payload(record, document):
        topics = topic_names(as_cell(values.get("topic")))
        return ENCODER.encode(document | {TOPICS_KEY: topics}) if topics else record
    if ERROR_KEY in document or (not isinstance(values.get("text"), str) and "text" not in named):
        return record
    if not isinstance(values.get("text"), str):
        return fault_record(no_such_column("text", named, list(document)), record.decode(errors="replace"))
    if isinstance(languages := values.get("language"), list):
        values["language"] = next(iter(languages), None)
    values.setdefault("topic", document.get(TOPICS_KEY))
    faults: dict[int, str] = {}
    (post,) = posts_from_cells(
        {role: [as_cell(value)] for role, value in values.items()}, [line], reading, faults
    )
    return fault_record(faults[line], record.decode(errors="replace")) if faults else ENCODER.encode(post)


def as_cell(value: object) -> str:
    if isinstance(value, list):
        return TOPIC_SEPARATOR.join(item for item in value if isinstance(item, str))
    return "" if value is None or isinstance(value, dict) else str(value)
