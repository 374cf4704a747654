"""The labels that people send. The latest for a text wins."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import batched

import msgspec

from consumers.files.labels import WORDS, fold_label
from consumers.formats.limits import MAX_TEXT_CHARACTERS
from consumers.store import labels as stored
from consumers.store.connection import Store
from consumers.store.transaction import Transaction
from models.errors import MoodwireError
from models.labels import SENTIMENTS

MAX_LABELS_AT_ONCE = 10_000
# Redis does nothing else during a transaction.
LABELS_PER_TRANSACTION = 1000


class Label(msgspec.Struct, frozen=True):
    text: str
    label: str
    at: float


DECODER = msgspec.json.Decoder(Label)


def key_of(text: str) -> str:
    """Part of the stored format. Texts that differ only in white space or Unicode form are one text."""
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.sha256(plain.encode(errors="ignore")).hexdigest()[:32]


def parse_labels(document: object, at: float) -> list[Label]:
    """One `{"text", "label"}`, a list of them, or `{"labels": [...]}`. One bad item refuses them all."""
    if isinstance(document, dict) and "labels" in document and "text" not in document:
        document = document["labels"]
    if not isinstance(document, list):
        return [_parse_label(document, at, "The label")]
    if len(document) > MAX_LABELS_AT_ONCE:
        raise MoodwireError(f"Send at most {MAX_LABELS_AT_ONCE:,} labels at once, not {len(document):,}.")
    return [_parse_label(item, at, f"Label {place}") for place, item in enumerate(document, 1)]


def _parse_label(item: object, at: float, name: str) -> Label:
    if not isinstance(item, dict):
        raise MoodwireError(f'{name} is not an object such as {{"text": "love it", "label": "positive"}}.')
    text, label = item.get("text"), item.get("label")
    # Text cut in the middle of an emoji ends in half a surrogate pair.
    if not isinstance(text, str) or not (text := text.encode(errors="ignore").decode()).strip():
        raise MoodwireError(f"{name} has no `text`.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise MoodwireError(f"{name} has a text of more than {MAX_TEXT_CHARACTERS:,} characters.")
    if not isinstance(label, str) or fold_label(label) not in WORDS:
        raise MoodwireError(f"{name} needs a `label` of negative, neutral or positive, not {label!r:.40}.")
    return Label(text, SENTIMENTS[WORDS[fold_label(label)]], at)


def add_labels(store: Store, labels: Sequence[Label]) -> int:
    """Returns how many texts are new or have another label now. Safe to repeat after an error."""
    latest = {key_of(label.text): label for label in labels}
    return _apply(store, list(latest.items()))


def remove_labels(store: Store, texts: Iterable[str]) -> int:
    return _apply(store, [(key, None) for key in set(map(key_of, texts))])


def write_delayed_labels(store: Store, transaction: Transaction, labels: Sequence[Label]) -> None:
    """For labels that waited in a queue: one that was stored meanwhile, with a later time, stays."""
    latest = {key_of(label.text): label for label in sorted(labels, key=lambda label: label.at)}
    write_labels(store, transaction, list(latest.items()), keep_later=True)


def all_labels(store: Store) -> list[Label]:
    """Oldest first."""
    return sorted(map(DECODER.decode, stored.read_all_labels(store)), key=lambda each: (each.at, each.text))


def newest_labels(store: Store, limit: int) -> list[Label]:
    found = stored.read_labels(store, stored.newest_label_keys(store, limit))
    return [DECODER.decode(label) for label in found if label]


def are_labelled(store: Store, texts: Sequence[str]) -> list[bool]:
    return list(map(bool, stored.read_labels(store, list(map(key_of, texts)))))


def _apply(store: Store, wanted: Sequence[tuple[str, Label | None]]) -> int:
    total = 0
    for batch in batched(wanted, LABELS_PER_TRANSACTION, strict=False):
        while True:
            transaction = Transaction(store)
            changed = write_labels(store, transaction, batch, keep_later=False)
            if transaction.commit():
                break
        total += changed
    return total


def write_labels(
    store: Store, transaction: Transaction, wanted: Sequence[tuple[str, Label | None]], keep_later: bool
) -> int:
    changes, tallies = [], Counter[str]()
    for (key, new), before in zip(wanted, stored.read_labels(store, [key for key, _ in wanted]), strict=True):
        old = DECODER.decode(before) if before else None
        if keep_later and old and new and old.at > new.at:
            continue
        after = msgspec.json.encode(new).decode() if new else None
        changes.append(stored.Change(key, before, after, new.at if new else 0))
        tallies.subtract([old.label] if old else [])
        tallies.update([new.label] if new else [])
        tallies[stored.CHANGES] += (old and old.label) != (new and new.label)
    stored.change_labels(transaction, changes, tallies)
    return tallies[stored.CHANGES]
