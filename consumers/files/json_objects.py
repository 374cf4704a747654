"""A JSON object seen as a row, whose keys are its columns."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

import msgspec

from consumers.files.names import find_columns
from consumers.formats.mapped import look_up
from consumers.formats.outcomes import Post
from consumers.formats.posts import TOPIC_SEPARATOR
from consumers.formats.repair import repair_json
from consumers.formats.services import is_notice, read_service

Document = dict[str, object]
OBJECT = msgspec.json.Decoder(Document)


def parse_object(record: bytes) -> Document | None:
    try:
        try:
            return OBJECT.decode(record)
        except msgspec.DecodeError:
            return OBJECT.decode(repair_json(record.removeprefix(BOM_UTF8)))
    except ValueError, RecursionError:
        return None


def is_flat(document: Document) -> bool:
    return not any(isinstance(value, dict | list) for value in document.values())


def is_payload(document: Document) -> bool:
    """Whether it is a service's, whose keys are not columns."""
    try:
        outcomes = read_service(msgspec.json.encode(document))
    except ValueError, RecursionError:
        return False
    if not outcomes:
        return is_notice(document)
    post = outcomes[0]
    if not isinstance(post, Post) or not is_flat(document):
        return True
    # A table's row may borrow a name such as `full_text` from X, and keep its id or time in its own way.
    values = values_by_role(document, {})
    has_exact_time = isinstance(post.created_at, datetime) and post.created_at.tzinfo is not None
    return (has_exact_time or "time" not in values) and (post.id is not None or "id" not in values)


@lru_cache(maxsize=16)
def keys_by_role(keys: tuple[str, ...], named: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return {role: keys[position] for role, position in find_columns(keys, dict(named)).items()}


def values_by_role(document: Document, named: Mapping[str, str]) -> Document:
    """A name that the user gave may be a dotted path."""
    values = {
        role: document[key] for role, key in keys_by_role(tuple(document), tuple(named.items())).items()
    }
    for role, path in named.items():
        if role not in values and (value := look_up(document, path)) is not None:
            values[role] = value
    return values


def as_cell(value: object) -> str:
    if isinstance(value, list):
        return TOPIC_SEPARATOR.join(item for item in value if isinstance(item, str))
    return "" if value is None or isinstance(value, dict) else str(value)
