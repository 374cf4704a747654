"""Bluesky's Jetstream, in either version. It needs no account.

The cursor is the server's time, which both versions and every instance understand. The second version's
sequence numbers belong to one instance.
"""

import time
from collections.abc import Generator
from datetime import datetime
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec
from websockets import InvalidStatus, Subprotocol, WebSocketException
from websockets.sync.client import connect

from consumers.formats.bluesky import POSTS
from consumers.sources.source import Gap
from service.ingest.live.feed import MICROSECONDS, Disconnected, Fault, Frame, refusal
from service.ingest.settings import BlueskySettings

# Events come only roughly in order of time, so each connection starts a little early.
OVERLAP_SECONDS = 5
REPLAY_HOURS = 36
# Far above any record that the network accepts. The server is asked to leave out what is larger, or one
# such event would end every connection that reached it.
MAX_FRAME_BYTES = 8 << 20


class Payload(msgspec.Struct):
    time: datetime | None = None


class Event(msgspec.Struct):
    time_us: int = 0
    payload: Payload | None = None
    error: str = ""
    message: str = ""


EVENT = msgspec.json.Decoder(Event)


class Jetstream:
    name = "bluesky"
    replays = True

    def __init__(self, settings: BlueskySettings) -> None:
        self._url = urlsplit(str(settings.url))
        self._idle_seconds = settings.idle_seconds
        self._is_second_version = "/xrpc/" in self._url.path

    def frames(self, cursor: int) -> Generator[Frame]:
        try:
            with connect(
                self._address(cursor),
                subprotocols=[Subprotocol("xrpc.v1.json")] if self._is_second_version else None,
                max_size=MAX_FRAME_BYTES,
                close_timeout=1,
            ) as socket:
                yield Frame(b"", 0, _gap(cursor))
                while True:
                    yield _frame(socket.recv(self._idle_seconds, decode=False))
        except InvalidStatus as error:
            answer = error.response
            headers = {name.lower(): value for name, value in answer.headers.raw_items()}
            raise refusal(answer.status_code, headers, bytes(answer.body), time.time()) from error
        except TimeoutError as error:
            raise Disconnected(Fault.IDLE, "the connection went silent") from error
        except (WebSocketException, OSError) as error:
            raise Disconnected(Fault.NETWORK, str(error)) from error

    def _address(self, cursor: int) -> str:
        query: dict[str, object] = {"maxMessageSizeBytes": MAX_FRAME_BYTES}
        query |= (
            {"collections": POSTS, "kinds": "commit"}
            if self._is_second_version
            else {"wantedCollections": POSTS}
        )
        query |= parse_qs(self._url.query)
        if cursor:
            query["cursor"] = cursor - OVERLAP_SECONDS * MICROSECONDS
        return self._url._replace(query=urlencode(query, doseq=True)).geturl()


def _gap(cursor: int) -> Gap | None:
    hours = (time.time() - cursor / MICROSECONDS) / 3600
    if cursor and hours > REPLAY_HOURS:
        return Gap(f"Bluesky was last read {hours:.0f} hours ago, and replays only {REPLAY_HOURS}", None)
    return None


def _frame(record: bytes) -> Frame:
    try:
        event = EVENT.decode(record)
    except ValueError, RecursionError:
        return Frame(record, 0)  # the decoder will say what is wrong with it
    if event.error:
        raise Disconnected(Fault.NETWORK, repr(f"{event.error}: {event.message}"[:300]))
    if event.payload and event.payload.time:
        return Frame(record, round(event.payload.time.timestamp() * MICROSECONDS))
    return Frame(record, event.time_us)
