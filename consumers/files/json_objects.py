"""A JSON object seen as a row, whose keys are its columns."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from functools import lru_cache

import msgspec

from consumers.files.names import find_columns
from consumers.formats.mapped import look_up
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
    except (ValueError, RecursionError):
        return None


def is_payload(document: Document) -> bool:
    """Whether it is a service's, whose keys are not columns."""
    try:
        return is_notice(document) or bool(read_service(msgspec.json.encode(document)))
    except (ValueError, RecursionError):
        return False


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
