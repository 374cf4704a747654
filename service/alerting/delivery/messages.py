"""The words of a notification. Whatever comes from posts is made harmless first."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from service.alerting.delivery.links import link_to
from service.alerting.incidents import Ending, Incident
from service.alerting.settings import Kind
from service.times import moment

LONGEST_EXAMPLE = 240

HEADLINES: dict[Kind, str] = {
    "sentiment": "negative posts are up",
    "volume": "volume spike",
    "repost": "a repost is going viral",
    "silent": "the feed is silent",
    "stuck": "the consumers are stuck",
    "threshold": "net sentiment is low",
    "match": "new match",
    "test": "test notification",
}
ENDINGS: dict[Ending, str] = {
    "recovered": "Back to normal",
    "new normal": "Taken as the new normal, without a recovery,",
    "model changed": "Closed, with a new model in use,",
    "rule changed": "Closed, because the topic's rule was changed,",
    "no longer watched": "Closed, because it is no longer watched,",
}

# Services differ in their markup and in how to escape it, so its characters give way to look-alikes.
LOOK_ALIKES = str.maketrans("@<>&*_~`[]|\\", "＠‹›＆∗＿∼ˋ［］∣＼")
MENTIONS = {ord(mark): LOOK_ALIKES[ord(mark)] for mark in "@<>"}  # a sheet's cells can name topics
LINK = re.compile(r"(?i)\b(?:https?://|www\.)\S+")


class Example(NamedTuple):
    id: str
    text: str


class Message(NamedTuple):
    incident: Incident
    title: str
    body: str
    link: str
    examples: Sequence[Example]  # as written, for receivers that take data


def compose(incident: Incident, examples: Sequence[Example], dashboard_url: str) -> Message:
    headline = f"{incident.topic.translate(MENTIONS)}: {HEADLINES[incident.kind]}"
    link = link_to(incident, dashboard_url.rstrip("/"))
    if incident.state == "resolved":
        lasted = _duration((incident.resolved_at or 0) - incident.started_at)
        lines = [
            f"{ENDINGS[incident.ending or 'recovered']} after {lasted}.",
            f"When it fired: {incident.summary}.",
        ]
        return Message(incident, f"Resolved: {headline}", "\n".join([*lines, link]), link, [])
    lines = [f"{incident.summary}.", f"Since {moment(incident.started_at):%Y-%m-%d %H:%M} UTC."]
    if incident.copied:
        lines.append("Most of the posts repeat the first one below.")
    if incident.drivers:
        lines.append(f"Drivers: {as_plain_text(', '.join(incident.drivers))}")
    lines += [f"“{as_plain_text(example.text)}”" for example in examples]
    return Message(incident, f"Moodwire: {headline}", "\n".join([*lines, link]), link, examples)


def as_plain_text(text: str) -> str:
    """One short line that mentions nobody, formats nothing and links nowhere."""
    text = " ".join(LINK.sub("(link)", text[: 10 * LONGEST_EXAMPLE]).split())
    # Controls, and the marks that reverse the direction of what follows. Emoji need their joiner.
    text = "".join(
        mark for mark in text if mark == "\u200d" or unicodedata.category(mark) not in ("Cc", "Cf")
    )
    return (text if len(text) <= LONGEST_EXAMPLE else text[: LONGEST_EXAMPLE - 1] + "…").translate(
        LOOK_ALIKES
    )


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 120 else f"{minutes / 60:.0f} hours"
