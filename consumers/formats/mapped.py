"""JSON of any other shape, read by the paths in `[fields]`."""

from datetime import datetime

from consumers.formats.fields import Fields
from consumers.formats.outcomes import ERROR_KEY, TOPICS_KEY, Post, Unreadable
from consumers.formats.times import parse_time

KEYS_SHOWN = 20
EXACT_IN_A_FLOAT = 1e15


def look_up(value: object, path: str) -> object:
    """None if there is nothing at the dotted path. A key may itself hold dots, as flattened exports' do."""
    while True:
        if isinstance(value, dict) and path in value:
            return value[path]
        step, dot, path = path.partition(".")
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
        if not dot:
            return value


def name_of(value: object) -> str:
    """An id or an author as text. Empty for a float too large to have kept all its digits."""
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) < EXACT_IN_A_FLOAT else ""
    return str(value) if type(value) in (str, int) else ""


def time_of(value: object) -> datetime | float | None:
    if isinstance(value, float):
        return value
    return parse_time(str(value)) if isinstance(value, str | int) else None


def found_keys(document: dict[str, object]) -> str:
    """Two levels deep, as dotted paths that can be pasted into the settings."""
    paths: list[str] = []
    for key, value in document.items():
        paths += (
            [f"{key[:40]}.{inner[:40]}" for inner in value]
            if value and isinstance(value, dict)
            else [key[:40]]
        )
    shown = ", ".join(path if path.isprintable() else ascii(path) for path in paths[:KEYS_SHOWN])
    return (shown or "none") + (", …" if len(paths) > KEYS_SHOWN else "")


def part(document: dict[str, object], path: str, plain_key: str) -> object:
    value = look_up(document, path)
    return document.get(plain_key) if value is None else value


def read_mapped(document: dict[str, object], fields: Fields) -> Post | Unreadable:
    """Where a path finds nothing the plain post's key is tried, so rows of files read under any settings."""
    if ERROR_KEY in document:
        return Unreadable(name_of(document[ERROR_KEY])[:500])
    text = part(document, fields.text, "text")
    if not isinstance(text, str):
        problem = "no text" if text is None else "the text is not a string"
        return Unreadable(
            f"{problem} at '{fields.text}'; keys found: {found_keys(document)}; "
            "set `text` under [fields] or, for a file, --text-column"
        )
    language = part(document, fields.language, "lang")
    if language and isinstance(language, list):
        language = language[0]
    return Post(
        text=text,
        id=name_of(part(document, fields.id, "id")),
        created_at=time_of(part(document, fields.time, "created_at")),
        lang=language if isinstance(language, str) else None,
        author=name_of(part(document, fields.author, "author")),
        topics=name_of(document.get(TOPICS_KEY)),
    )
