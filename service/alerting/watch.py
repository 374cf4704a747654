"""Turns one topic's counts into incidents. Pure: the alerter and backtests both call `Watch.read`."""

import math
from collections.abc import Iterator

import msgspec
import numpy as np

from service.alerting.detectors.phases import FIRING, LONGEST_INCIDENT, QUIET, WEAK
from service.alerting.detectors.run import run_to_change
from service.alerting.detectors.state import RULE, TOPIC, Record, Series, blank_topic, restore
from service.alerting.detectors.threshold import recent_net, run_rule_to_change
from service.alerting.incidents import SEVERITIES, Ending, Incident, new_incident
from service.alerting.settings import AlertSettings, Kind, Rule

ALARMS: dict[Kind, str] = {"sentiment": "sentiment", "volume": "volume", "silent": "silence"}
BLANK = blank_topic().tobytes()


class Watch(msgspec.Struct):
    topic: str
    through: int = 0  # the end of the last bucket read, in seconds
    changed_at: float = 0  # these two are the topic's, as they were when the watch began
    filled_at: float = 0
    follows_edit: bool = False  # the next bucket is the first since the topic was edited
    detectors: bytes = BLANK
    rule_alarms: dict[str, bytes] = {}
    rated: list[float] = []  # the last buckets, for rules to look back on
    balance: list[float] = []
    open: dict[str, Incident] = {}  # pending or firing, by alarm

    def read(self, series: Series, settings: AlertSettings) -> list[Incident]:
        """Moves on through the series, and returns the incidents that were resolved in it."""
        resolved = [*self._run_detectors(series, settings), *self._run_rules(series, settings)]
        self.through, self.follows_edit = _seconds(series, len(series.total)), False
        return resolved

    def close(self, ending: Ending, alarms: list[str] | None = None) -> list[Incident]:
        """Ends incidents for a reason other than the counts; by default all of them."""
        closed = [self.open.pop(alarm) for alarm in (list(self.open) if alarms is None else alarms)]
        for incident in closed:
            incident.resolved_at, incident.ending = self.through, ending
        return [incident for incident in closed if incident.fired_at is not None]

    def _run_detectors(self, series: Series, settings: AlertSettings) -> Iterator[Incident]:
        state, row = restore(self.detectors, TOPIC), 0
        while row < len(series.total):
            row = run_to_change(state, series, row, float(settings.sensitivity_of(self.topic)))
            for kind, part in ALARMS.items():
                alarm = state[part]["alarm"]
                if alarm["phase"] == QUIET and kind not in self.open:
                    continue
                incident = self.open.get(kind) or new_incident(self.topic, kind, round(alarm["since"] * 60))
                if kind == "volume" and incident.fired_at is None:
                    incident.kind = "repost" if state[part]["is_reposts"] else "volume"
                    incident.severity = SEVERITIES[incident.kind]
                if not settings.is_on(incident.kind, self.topic):
                    yield from self.close("no longer watched", [kind] if kind in self.open else [])
                elif self._follow(kind, incident, alarm, _seconds(series, row - 1)):
                    if kind == "sentiment" and state[part]["outdated"]:
                        incident.ending = "model changed"
                    elif (
                        kind != "silent"
                        and _seconds(series, row) - incident.started_at > LONGEST_INCIDENT * 60
                    ):
                        incident.ending = "new normal"
                    yield incident
        self.detectors = state.tobytes()

    def _run_rules(self, series: Series, settings: AlertSettings) -> Iterator[Incident]:
        rules = {name: rule for name, rule in settings.rules.items() if rule.covers(self.topic)}
        rules = rules if settings.is_on("threshold", self.topic) else {}
        dropped = [
            alarm for alarm, incident in self.open.items() if incident.rule and incident.rule not in rules
        ]
        yield from self.close("no longer watched", dropped)
        # As after a model swap, a net that is low ever since an edit may be the edit's doing.
        blank = np.zeros(1, RULE)
        blank["doubted"] = self.follows_edit
        self.rule_alarms = {name: self.rule_alarms.get(name, blank.tobytes()) for name in rules}
        if not rules:
            self.rated, self.balance = [], []
            return
        rated = np.append(self.rated, series.rated)
        balance = np.append(self.balance, series.positive - series.negative)
        for name, rule in rules.items():
            nets, posts = recent_net(rated, balance, _buckets(rule, series), rule.min_posts)
            nets, posts = nets[len(self.rated) :], posts[len(self.rated) :]
            state, row, key = restore(self.rule_alarms[name], RULE), 0, f"rule {name}"
            alarm, limit, minutes = state["alarm"], float(rule.net_below), float(rule.minutes)
            while row < len(nets):
                row = run_rule_to_change(state, series, nets, posts, row, limit, minutes)
                incident = self.open.get(key) or new_incident(
                    self.topic, "threshold", round(alarm["since"] * 60), name
                )
                incident.severity = rule.severity
                if self._follow(key, incident, alarm, _seconds(series, row - 1)):
                    yield incident
            self.rule_alarms[name] = state.tobytes()
        kept = max(_buckets(rule, series) for rule in rules.values())
        self.rated, self.balance = rated[-kept:].tolist(), balance[-kept:].tolist()

    def _follow(self, key: str, incident: Incident, alarm: Record, now: int) -> bool:
        """Brings the incident in line with its alarm. Returns whether that resolved it."""
        if alarm["phase"] == QUIET:
            self.open.pop(key, None)
            incident.resolved_at, incident.ending = now, "recovered"
            return incident.fired_at is not None
        self.open[key] = incident
        incident.easing = bool(alarm["strength"] < WEAK)
        if incident.fired_at is None:
            incident.observed, incident.expected = float(alarm["observed"]), float(alarm["expected"])
            incident.posts = round(alarm["posts"])
            incident.fired_at = now if alarm["phase"] == FIRING else None
        return False


def _seconds(series: Series, row: int) -> int:
    return round((series.start + row * series.step) * 60)


def _buckets(rule: Rule, series: Series) -> int:
    return math.ceil(rule.minutes / series.step)
