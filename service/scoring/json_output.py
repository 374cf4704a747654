"""One JSON line for each post."""

from typing import BinaryIO

import msgspec

from service.scoring.scored import Scored


class JsonOutput:
    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.encoder = msgspec.json.Encoder()

    def write(self, scored: Scored) -> None:
        lines = [
            {"id": post_id or None, "text": text, **result}
            for post_id, text, result in zip(
                scored.posts.ids, scored.posts.texts, scored.results, strict=True
            )
        ]
        for line, explanation in zip(lines, scored.explanations or (), strict=False):
            line["explanation"] = explanation
        self.stream.write(self.encoder.encode_lines(lines))
