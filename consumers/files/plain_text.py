"""A text file to batches: each line is a post."""

from collections.abc import Iterable, Iterator

from consumers.files.batch import FileBatch, are_within_limits
from consumers.files.lines import Lines, as_text
from consumers.files.rows import Reading
from consumers.formats.limits import MAX_TEXT_CHARACTERS
from consumers.formats.outcomes import Post


def read_plain_text(blocks: Iterable[Lines], reading: Reading, size: int) -> Iterator[FileBatch]:
    stream = reading.stream
    for block in blocks:
        stripped = [line.strip() for line in as_text(block, stream)]
        for start in range(0, len(stripped), size):
            part = stripped[start : start + size]
            texts = [text for text in part if text]
            lines = [number for number, text in enumerate(part, block.first + start) if text]
            # Payloads among the lines are still payloads, but "{sigh}" and "[1]" are text.
            content = [
                text.encode() if text[:2] == '{"' else Post(text[: MAX_TEXT_CHARACTERS + 1]) for text in texts
            ]
            is_all_posts = bytes not in map(type, content) and are_within_limits({"text": texts})
            if texts:
                yield FileBatch(stream.name, lines, stream.progress, reading.decoder, content, is_all_posts)
