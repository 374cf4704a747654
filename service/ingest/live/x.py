"""X's filtered stream, under the rules that the account already has. The only request made is this GET.

X has no cursor. Ours is the time at which the stream was last heard, which gives the length of a gap.
"""

import math
import time
from collections.abc import Generator, Iterable, Iterator

import httpx

from consumers.formats.limits import MAX_RECORD_BYTES
from consumers.sources.source import Gap
from models.errors import MoodwireError
from service.ingest.live.feed import MICROSECONDS, Disconnected, Fault, Frame, refusal
from service.ingest.settings import XSettings

# Without these X sends no time, language or author, and cuts long posts and reposts short.
FIELDS = {
    "tweet.fields": "created_at,lang,author_id,note_tweet,referenced_tweets",
    "expansions": "author_id,referenced_tweets.id",
}
BACKFILL_MINUTES = 5


class FilteredStream:
    name = "x"
    replays = False

    def __init__(self, settings: XSettings) -> None:
        if settings.bearer_token is None:
            raise MoodwireError("Reading X needs your app's bearer token: set MOODWIRE_X__BEARER_TOKEN.")
        self._token = settings.bearer_token.get_secret_value()
        self._settings = settings

    def frames(self, cursor: int) -> Generator[Frame]:
        away = time.time() - cursor / MICROSECONDS if cursor else 0
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": "moodwire"}
        timeout = self._settings.idle_seconds
        try:
            with httpx.stream("GET", self._address(away), headers=headers, timeout=timeout) as response:
                if response.status_code != httpx.codes.OK:
                    body = next(response.iter_bytes(4096), b"").replace(self._token.encode(), b"...")
                    raise refusal(response.status_code, response.headers, body, time.time())
                # The cursor stays until X has said something: it may yet turn this connection away.
                yield Frame(b"", 0, self._gap(away))
                for line in split_lines(response.iter_bytes()):
                    if b'"TooManyConnections"' in line and b'"data"' not in line:
                        raise Disconnected(Fault.RATE_LIMIT, "the account has too many connections open")
                    yield Frame(line, round(time.time() * MICROSECONDS))
        except httpx.ReadTimeout as error:
            raise Disconnected(Fault.IDLE, "the connection went silent") from error
        except httpx.HTTPError as error:
            raise Disconnected(Fault.NETWORK, str(error) or type(error).__name__) from error
        raise Disconnected(Fault.NETWORK, "X closed the stream")

    def _address(self, away: float) -> httpx.URL:
        url = httpx.URL(str(self._settings.url))
        query = httpx.QueryParams(FIELDS).merge(url.params)
        if away > 0 and self._settings.backfill:
            query = query.set("backfill_minutes", min(math.ceil(away / 60), BACKFILL_MINUTES))
        return url.copy_with(params=query)

    def _gap(self, away: float) -> Gap | None:
        missed = away - (60 * BACKFILL_MINUTES if self._settings.backfill else 0)
        return (
            Gap(f"X does not resend the {math.ceil(missed):,} s that were missed", None)
            if missed > 0
            else None
        )


def split_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Whole lines, stripped. Of one past the limit, only enough is kept to show that it is."""
    line = bytearray()
    for chunk in chunks:
        for piece in chunk.splitlines(keepends=True):
            line += piece[: max(MAX_RECORD_BYTES + 3 - len(line), 0)]
            if piece.endswith(b"\n"):
                yield bytes(line.strip())
                line.clear()
