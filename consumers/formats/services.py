"""Tells X's, Bluesky's and Mastodon's payloads apart, with one typed pass over the record."""

import msgspec
from msgspec import Raw, field

from consumers.formats import bluesky, mastodon, x
from consumers.formats.outcomes import TOPICS_KEY, Outcome, Post, Skip, Unreadable
from consumers.formats.times import parse_time

# X's frames that hold no post: v1.1's notices, v2's errors and its empty page.
NOTICES = {
    "control",
    "disconnect",
    "errors",
    "friends",
    "limit",
    "meta",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "warning",
}
BESIDE_NOTICES = {"__twarc", "includes", "matching_rules"}


class Frame(x.Data, gc=False):
    """The top-level keys of every service. A v1.1 or flattened post is itself at the top."""

    data: x.Data | x.Page | None = None
    includes: x.Includes | None = None
    statuses: x.Page | None = None

    did: str | None = None
    time_us: int | None = None
    commit: bluesky.Commit | None = None
    envelope: str | None = field(default=None, name="$type")
    payload: Raw = Raw()

    event: str | None = None
    content: str | None = None
    account: mastodon.Account | None = None
    reblog: Raw = Raw()

    topics: str = field(default="", name=TOPICS_KEY)


FRAME = msgspec.json.Decoder(Frame)
TWEET = msgspec.json.Decoder(x.Tweet)
COMMIT = msgspec.json.Decoder(bluesky.Commit)


def read_service(record: bytes) -> list[Outcome] | None:
    """None if the record has no service's shape. Raises `msgspec.DecodeError` if it isn't JSON."""
    try:
        frame = FRAME.decode(record)
        outcomes = read_frame(frame, record)
    except msgspec.ValidationError:
        return None
    if frame.topics:
        for outcome in outcomes or ():
            if isinstance(outcome, Post):
                outcome.topics = frame.topics
    return outcomes


def read_frame(frame: Frame, record: bytes) -> list[Outcome] | None:
    if frame.content is not None and (frame.reblog or (frame.account and frame.account.acct)):
        return [mastodon.read_status(record)]
    if frame.longest_text is not None:
        post = x.read_tweet(frame) if frame.is_from_x else None
        return [post] if post else None
    if frame.data is not None:
        return read_data(frame.data, x.Related(frame.includes) if frame.includes else x.NOTHING_RELATED)
    if frame.did and frame.time_us is not None:
        return [bluesky.read_commit(frame.commit, frame.did, frame.time_us)]
    if frame.envelope and frame.payload:
        commit = COMMIT.decode(frame.payload)
        return [bluesky.read_commit(commit, commit.did, parse_time(commit.time))]
    if frame.envelope == "error":
        return [Skip()]
    if frame.event in mastodon.EVENTS and (frame.payload or frame.event in mastodon.OTHER_EVENTS):
        return [mastodon.read_event(frame.event, bytes(frame.payload))]
    if frame.statuses is not None:
        return read_data(frame.statuses, x.NOTHING_RELATED)
    if frame.delete:
        return [Skip(frame.delete.id)]
    if frame.content is not None and frame.account and frame.content.startswith("<p>"):
        return [mastodon.read_status(record)]
    return None


def read_data(data: x.Data | x.Page, related: x.Related) -> list[Outcome] | None:
    if isinstance(data, list):
        outcomes = [read_page_post(raw, related) for raw in data] or [Skip()]
        return None if all(isinstance(outcome, Unreadable) for outcome in outcomes) else outcomes
    if data.delete:
        return [Skip(data.delete.id)]
    post = x.read_tweet(data, related)
    return [post] if post else None


def read_page_post(raw: Raw, related: x.Related) -> Outcome:
    try:
        return x.read_tweet(TWEET.decode(raw), related) or Unreadable("a post of this page has no text")
    except msgspec.ValidationError as error:
        return Unreadable(f"a post of this page is not an X post: {error}")


def is_notice(document: dict[str, object]) -> bool:
    keys = document.keys() - BESIDE_NOTICES
    return bool(keys) and keys <= NOTICES and all(isinstance(document[key], dict | list) for key in keys)
