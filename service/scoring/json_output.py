"""One JSON line for each post."""

from collections.abc import Sequence
from itertools import repeat
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from models.explanation import Explanation
from models.results import Probabilities, Results
from service.scoring.scored import Scored


class Line(msgspec.Struct, gc=False, omit_defaults=True):
    id: str | None
    text: str
    label: str
    probabilities: Probabilities | None
    explanation: Explanation | None = None


def lines_of(
    ids: list[str] | None, texts: list[str], results: Results, explanations: Sequence[Explanation] | None
) -> list[Line]:
    shown_ids = [post_id or None for post_id in ids] if ids else repeat(None)
    return list(map(Line, shown_ids, texts, *results, explanations or repeat(None), strict=False))


class JsonOutput:
    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.encoder = msgspec.json.Encoder()

    def write(self, scored: Scored) -> None:
        lines = lines_of(scored.posts.ids, scored.posts.texts, scored.results, None)
        if scored.explanations is None:
            self.stream.write(self.encoder.encode_lines(lines))
            return
        for line, explanation in zip(lines, scored.explanations, strict=True):
            self.stream.write(self.encoder.encode_lines([replace(line, explanation=explanation)]))
