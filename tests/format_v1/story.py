"""The invented posts and labels behind the stored files. Changing them would make those files wrong."""

import json
from pathlib import Path

HERE = Path(__file__).parent
DUMP, BACKUP, MODEL = HERE / "redis.msgpack.gz", HERE / "moodwire.backup", HERE / "small.model"
SCORES = HERE / "scores.json"

START = 1_767_268_800  # 2026-01-01T12:00:00Z
MINUTES, TROUBLE = 240, range(150, 170)
PHRASES = {
    "negative": ("lost my bag and nobody cares", "is awful, never again", "was not good at all :("),
    "neutral": ("departs from gate four", "has a desk in the hall", "flies there on Tuesday"),
    "positive": ("is lovely, thank you", "has a wonderful crew 😍", "was not bad, sooo comfy"),
}
RULES = {"acme": "acme", "zenith": "zenith -is:quote"}
LABELS = [
    {"text": f"{thing} {phrase}", "label": label}
    for thing in ("the café", "my airline", "that shop", "our hotel", "this ferry")
    for label, phrases in PHRASES.items()
    for phrase in phrases
]
CAMPAIGN = {"name": "Winter sale", "topic": "acme", "rivals": ["zenith"], "tz": "Europe/Paris"}


def posts():
    """(label, post): 12 a minute on acme, 2 of them negative, but 10 during the trouble; and 3 on zenith."""
    for minute in range(MINUTES):
        usual = ["negative"] * 2 + ["neutral"] * 5 + ["positive"] * 5
        labels = ["negative"] * 10 + ["neutral", "positive"] if minute in TROUBLE else usual
        names = ["acme"] * 11 + ["acme or zenith"] + ["zenith"] * 2
        for place, (name, label) in enumerate(zip(names, [*labels, "neutral", "positive"], strict=True)):
            number = 14 * minute + place
            text = f"{name} {PHRASES[label][number % 3]}"
            at = START + 60 * minute + 4 * place
            yield label, {"id": str(number), "text": text, "created_at": at, "author": f"user{number % 40}"}


def records():
    """Those for Kafka, which end with a repeat and a dead letter, and those for a file."""
    encoded = [json.dumps(post).encode() for _, post in posts()]
    return [*encoded[:-100], encoded[0], b"{not json"], encoded[-100:]
