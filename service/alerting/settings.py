"""The `[alerts]` section of the settings."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Field, SecretStr

from consumers.section import Section

Kind = Literal["sentiment", "volume", "repost", "silent", "stuck", "threshold", "match", "test"]
Severity = Literal["info", "warning", "critical"]
Sensitivity = Annotated[float, Field(ge=0.25, le=4)]


class TopicAlerts(Section):
    sensitivity: Sensitivity | None = None
    off: tuple[Kind, ...] = ()
    every_match: bool = False
    match_minutes: float = Field(default=5, gt=0, le=10_080)


class ForTopics(Section):
    topics: tuple[str, ...] = ("*",)

    def covers(self, topic: str) -> bool:
        return any(topic == pattern or fnmatchcase(topic, pattern) for pattern in self.topics)


class Rule(ForTopics):
    net_below: float = Field(gt=-1, le=1)
    minutes: int = Field(default=10, ge=1, le=1440)
    min_posts: int = Field(default=20, ge=1)
    severity: Severity = "critical"


class ChannelSettings(ForTopics):
    type: Literal["apprise", "webhook", "alertmanager"] = "apprise"
    url: SecretStr
    token: SecretStr | None = None
    severities: tuple[Severity, ...] = ("info", "warning", "critical")


class AlertSettings(Section):
    sensitivity: Sensitivity = 1
    off: tuple[Kind, ...] = ()
    dashboard_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    lateness_seconds: float = Field(default=10, ge=0, le=3600)
    max_age_minutes: float = Field(default=15, ge=2)
    topics: dict[str, TopicAlerts] = Field(default_factory=dict)
    rules: dict[str, Rule] = Field(default_factory=dict)
    channels: dict[str, ChannelSettings] = Field(default_factory=dict)

    def sensitivity_of(self, topic: str) -> float:
        return (topic in self.topics and self.topics[topic].sensitivity) or self.sensitivity

    def with_sensitivity(self, sensitivity: float) -> AlertSettings:
        topics = {name: topic.model_copy(update={"sensitivity": None}) for name, topic in self.topics.items()}
        return self.model_copy(update={"sensitivity": sensitivity, "topics": topics})

    def is_on(self, kind: Kind, topic: str) -> bool:
        return kind not in self.off and (topic not in self.topics or kind not in self.topics[topic].off)

    def is_fresh(self, time: float, now: float) -> bool:
        return now - time <= self.max_age_minutes * 60

    def routes(self, topic: str, severity: Severity) -> list[str]:
        channels = self.channels.items()
        return [
            name for name, channel in channels if severity in channel.severities and channel.covers(topic)
        ]
