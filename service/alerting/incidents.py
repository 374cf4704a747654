"""One stretch of trouble, from its first sign to its end. Times are seconds since 1970."""

import hashlib
from datetime import UTC, tzinfo
from typing import Any, Literal

import msgspec

from service.alerting.settings import Kind, Severity
from service.times import moment

State = Literal["pending", "firing", "resolved"]
Ending = Literal["recovered", "new normal", "model changed", "rule changed", "no longer watched"]

SEVERITIES: dict[Kind, Severity] = {
    "sentiment": "critical",
    "silent": "critical",
    "stuck": "critical",
    "volume": "warning",
    "match": "warning",
    "repost": "info",
    "test": "info",
}


class Incident(msgspec.Struct, omit_defaults=True):
    id: str
    topic: str
    kind: Kind
    severity: Severity
    started_at: float
    fired_at: float | None = None  # a detector's times are the starts of the buckets that moved it
    resolved_at: float | None = None
    ending: Ending | None = None
    rule: str | None = None  # the name of a threshold rule
    observed: float = 0  # these three are as they stood when it fired; `summary` says what they mean
    expected: float = 0
    posts: int = 0
    easing: bool = False  # firing, but weak again
    drivers: list[str] = []
    copied: bool = False  # whether most of its posts have one text
    post_ids: list[str] = []  # never their texts, which must follow deletes
    announced: bool = False
    folded_into: str | None = None  # the same trouble in another topic, which was announced first
    channels: list[str] = []  # those that were told, and so will hear of the end

    @property
    def state(self) -> State:
        return (
            "resolved" if self.resolved_at is not None else "pending" if self.fired_at is None else "firing"
        )

    @property
    def summary(self) -> str:
        """What changed, against what."""
        observed, expected, posts = self.observed, self.expected, self.posts
        match self.kind:
            case "sentiment":
                return (
                    f"{observed:.0%} of the last {posts:,} posts are negative, against a usual {expected:.0%}"
                )
            case "volume":
                return f"{_rate(observed)} posts a minute, against a usual {_rate(expected)}"
            case "repost":
                return f"{_rate(observed)} posts a minute, mostly reposts, against a usual {_rate(expected)}"
            case "silent":
                return f"No posts for {observed:,.0f} minutes, in which at least {expected:,.0f} were due"
            case "stuck":
                cause = (
                    f"are {posts:,} records behind and not gaining"
                    if posts
                    else "are not reading every partition"
                )
                return f"For {observed:,.0f} minutes the consumers {cause}, so other alerts are on hold"
            case "threshold":
                return (
                    f"Net is {observed:+.2f} over {posts:,} posts, below {expected:+.2f} (rule {self.rule})"
                )
            case "match":
                return "A new post matches" if posts == 1 else f"{posts:,} new posts match"
            case "test":
                return "This is a test. Alerts will reach this channel"

    def described(self, zone: tzinfo = UTC) -> dict[str, Any]:
        """As the API, webhooks and the command line give it."""
        times = {"started_at": self.started_at, "fired_at": self.fired_at, "resolved_at": self.resolved_at}
        return {
            "id": self.id,
            "topic": self.topic,
            "kind": self.kind,
            "rule": self.rule,
            "severity": self.severity,
            "state": self.state,
            **{
                name: None if time is None else moment(time, zone).isoformat() for name, time in times.items()
            },
            "ending": self.ending,
            "summary": self.summary,
            "observed": round(self.observed, 4),
            "expected": round(self.expected, 4),
            "posts": self.posts,
            "drivers": self.drivers,
            "copied": self.copied,
            "post_ids": self.post_ids,
            "folded_into": self.folded_into,
            "channels": self.channels,
        }


def new_incident(topic: str, kind: Kind, started_at: float, rule: str | None = None) -> Incident:
    """Its id follows from what it is about, so every alerter and every replay gives it the same one."""
    identity = hashlib.sha256(f"{topic}/{kind}/{rule}/{started_at:.0f}".encode()).hexdigest()[:16]
    return Incident(identity, topic, kind, SEVERITIES.get(kind, "critical"), started_at, rule=rule)


def _rate(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
