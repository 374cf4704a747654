"""Sizes past which a record is refused. docs/input.md states them."""

MAX_RECORD_BYTES = 1 << 20
MAX_TEXT_CHARACTERS = 100_000
MAX_NAME_CHARACTERS = 1_000  # of an id, a language, an author or a post's topics

RECORD_TOO_LONG = f"the record is longer than the limit of {MAX_RECORD_BYTES:,} bytes"
