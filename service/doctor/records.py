"""What the consumers would make of a sample of records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from consumers.formats.posts import NO_TIME, Decoded
from service.doctor.finding import Finding, Level
from service.doctor.sampling.sample import Record

AREA = "records"
REASONS_SHOWN = 3
KEYS_SHOWN = 20
KEY_LENGTH = 40
KEYS = msgspec.json.Decoder(dict[str, msgspec.Raw])


def judge_records(topic: str, records: Sequence[Record], fields: Fields) -> Iterator[Finding]:
    decoded = Decoder(fields).decode([record.value for record in records])
    posts = decoded.posts
    summary = (
        f"The newest {len(records):,} records of {topic} hold {len(posts):,} posts, "
        f"{decoded.skipped:,} to skip and {len(decoded.rejected):,} unreadable."
    )
    if keys := _keys_found(records):
        summary += f" Keys found: {', '.join(keys)}."
    yield Finding("ok" if len(posts) else "warning", AREA, summary)
    yield from _unreadable(topic, records, decoded)
    if unkeyed := sum(not records[record].key for record in set(posts.records.tolist())):
        yield Finding(
            "warning",
            AREA,
            f"{unkeyed:,} records of {topic} are unkeyed, so a repeated post may land in another partition "
            "and count twice. Key records by post id, as `moodwire ingest` does.",
        )
    if without_id := posts.ids.count(""):
        yield Finding(
            "warning",
            AREA,
            f"{without_id:,} posts of {topic} have no id, so their repeats count again. "
            "If the id is under another key, set fields.id.",
        )
    if without_time := int((posts.times == NO_TIME).sum()):
        yield Finding(
            "warning",
            AREA,
            f"{without_time:,} posts of {topic} have no time, so they are counted at their record's. "
            "If the time is under another key, set fields.time.",
        )


def _unreadable(topic: str, records: Sequence[Record], decoded: Decoded) -> Iterator[Finding]:
    newest = {rejected.reason: records[rejected.record] for rejected in decoded.rejected}
    reasons = Counter(rejected.reason for rejected in decoded.rejected)
    for reason, count in reasons.most_common(REASONS_SHOWN):
        place = f"{topic}/{newest[reason].partition} offset {newest[reason].offset}"
        text = f"{count:,} would be dead letters, as at {place}: {reason.rstrip('.')}. {_remedy(reason)}"
        level: Level = "fault" if len(decoded.rejected) >= len(decoded.posts) else "warning"
        yield Finding(level, AREA, text.strip())


def _remedy(reason: str) -> str:
    if "Avro" in reason:
        return "Copy the posts to a topic as plain JSON, with no Schema Registry framing, and read that."
    return "" if "[fields]" in reason else "Mend the producer."


def _keys_found(records: Sequence[Record]) -> list[str]:
    keys: Counter[str] = Counter()
    for record in records:
        with suppress(ValueError, RecursionError):
            keys.update(KEYS.decode(record.value or b"").keys())
    return [key[:KEY_LENGTH] for key, _ in keys.most_common(KEYS_SHOWN)]
