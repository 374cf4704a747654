"""One JSON line for each post."""

from itertools import repeat
from typing import BinaryIO

import msgspec

from models.explanation import Explanation
from models.results import Probabilities
from service.scoring.scored import Scored


class Line(msgspec.Struct, gc=False, omit_defaults=True):
    id: str | None
    text: str
    label: str
    probabilities: Probabilities | None
    explanation: Explanation | None = None


class JsonOutput:
    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.encoder = msgspec.json.Encoder()

    def write(self, scored: Scored) -> None:
        ids = [post_id or None for post_id in scored.posts.ids]
        lines = map(Line, ids, scored.posts.texts, *scored.results, scored.explanations or repeat(None))
        self.stream.write(self.encoder.encode_lines(lines))
