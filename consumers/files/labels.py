"""Labels as people write them."""

import re
import unicodedata

from models.errors import MoodwireError
from models.labels import SENTIMENTS

WORDS = {word: label for label, name in enumerate(SENTIMENTS) for word in (name, name[:3])}
NUMBER = re.compile(r"[+-]?\d{1,9}([.,]\d+)?")
FORMS = "--labels 0,1,2 (negative, neutral, positive) or --labels 0=negative,4=positive"


def fold_label(written: str) -> str:
    label = unicodedata.normalize("NFKC", written).strip().rstrip(".").casefold().replace("−", "-")
    return f"{float(label.replace(',', '.')) + 0:.12g}" if NUMBER.fullmatch(label) else label


def label_meanings(option: str | None) -> dict[str, int]:
    """The usual words, and what `--labels` adds, to positions in SENTIMENTS."""
    if not option:
        return WORDS
    parts = option.split(",")
    if "=" not in option and len(parts) == len(SENTIMENTS):
        parts = [f"{value}={name}" for value, name in zip(parts, SENTIMENTS, strict=True)]
    given: dict[str, int] = {}
    for part in parts:
        value, _, name = map(fold_label, part.partition("="))
        if name not in WORDS:
            value, name = name, value
        if not value or name not in WORDS or value in given:
            raise MoodwireError(f"can't read --labels {option}; write {FORMS}")
        given[value] = WORDS[name]
    return WORDS | given


def unknown_label(written: str) -> str:
    if not written.strip():
        return "the row has no label; give it one or remove it"
    if NUMBER.fullmatch(fold_label(written)):
        return f"the label {written.strip()} is a number; say what the numbers mean with {FORMS}"
    return (
        f"the label {written[:40]!r} is not negative, neutral or positive; "
        "say what it means with --labels, as in --labels bad=negative,good=positive"
    )
