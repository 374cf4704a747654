"""CSV for a spreadsheet: the input's columns, then the label and the probabilities."""

import csv
import io
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import BinaryIO

import msgspec

from consumers.files.json_objects import Document, is_flat, is_payload, parse_object
from consumers.files.names import fold
from consumers.formats.posts import NO_TIME, Posts
from models.explanation import Explanation
from models.labels import SENTIMENTS
from models.results import DECIMALS
from service.scoring.scored import Scored
from service.spreadsheet import as_text_cell

PARTS_SHOWN = 5


class CsvOutput:
    def __init__(self, stream: BinaryIO, warn: Callable[[str], None], *, semicolons: bool) -> None:
        self.stream = stream
        self.warn = warn
        self.delimiter, self.point = (";", ",") if semicolons else (",", ".")
        self.names: list[str] = []  # of the input's columns
        self.left_out: set[str] = set()

    def write(self, scored: Scored) -> None:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.delimiter)
        is_first = not self.names
        rows = self.input_rows(scored)
        results = self.result_columns(scored)
        if is_first:
            text.write("\ufeff")  # without it Excel doesn't read UTF-8
            writer.writerow([*map(as_text_cell, self.names), *unused_names(list(results), self.names)])
        for row, *result in zip(rows, *results.values(), strict=True):
            writer.writerow([*map(as_text_cell, row), *result])
        self.stream.write(text.getvalue().encode())

    def result_columns(self, scored: Scored) -> dict[str, list[str]]:
        labels, probabilities = scored.results
        columns = {"label": labels}
        for name in SENTIMENTS:
            shares = (f"{getattr(own, name):.{DECIMALS}f}" if own else "" for own in probabilities)
            columns[name] = [share.replace(".", self.point) for share in shares]
        if scored.explanations is not None:
            columns["explanation"] = [as_text_cell(strongest_parts(each)) for each in scored.explanations]
        return columns

    def input_rows(self, scored: Scored) -> Sequence[list[str]]:
        batch = scored.batch
        if batch.header:
            self.names = batch.header.names
            return [batch.cells[record] for record in scored.posts.records.tolist()]
        documents = [document_of(scored, post) for post in range(len(scored.posts))]
        keys = list(dict.fromkeys(key for document in documents for key in document))
        self.names = self.names or keys
        for key in sorted(set(keys) - set(self.names) - self.left_out):
            self.left_out.add(key)
            self.warn(
                f"{batch.name}: the key {key!r} first appears after the header was written; it is left out"
            )
        return [[as_written(document.get(name)) for name in self.names] for document in documents]


def document_of(scored: Scored, post: int) -> Document:
    """A JSON object's own keys, unless they are a service's, which no one wants as columns."""
    objects = scored.batch.objects
    if not objects:
        return {"text": scored.posts.texts[post]}
    document = parse_object(objects[scored.posts.records[post]])
    if document is not None and (is_flat(document) or not is_payload(document)):
        return document
    return plain_post(scored.posts, post)


def plain_post(posts: Posts, post: int) -> Document:
    time = int(posts.times[post])
    return {
        "id": posts.ids[post],
        "text": posts.texts[post],
        "created_at": None if time == NO_TIME else datetime.fromtimestamp(time // 1000, UTC).isoformat(),
        "lang": posts.langs[post],
        "author": posts.authors[post],
    }


def strongest_parts(explanation: Explanation) -> str:
    """A whole explanation is too long for a cell."""
    account = max(explanation.maxent, explanation.nb, key=lambda each: each.weight)
    parts = sorted((part for part in account.parts if part.kind != "bias"), key=lambda part: -abs(part.score))
    return ", ".join(f"{part.feature} ({part.score:+.2f})" for part in parts[:PARTS_SHOWN])


def as_written(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def unused_names(wanted: list[str], taken: list[str]) -> list[str]:
    """An input's own `label` column keeps its name and its values."""
    folded = set(map(fold, taken))
    names = []
    for name in wanted:
        while fold(name) in folded:
            name = f"predicted_{name}"
        names.append(name)
    return names
