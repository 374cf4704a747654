"""What `moodwire report` was asked for, and the campaign that this amounts to."""

from collections.abc import Sequence
from dataclasses import dataclass

from consumers.buckets import DAY
from consumers.topics.topic import ALL
from models.errors import MoodwireError
from service.campaigns.campaign import Campaign, check_rivals
from service.campaigns.periods import Calendar
from service.times import Span


@dataclass(frozen=True)
class Request:
    topics: Sequence[str]  # each NAME or NAME=RULE
    rivals: Sequence[str]
    start: str | None
    end: str | None
    baseline: str | None
    title: str
    calendar: Calendar

    def rules(self) -> dict[str, str | None]:
        """By name, in the order given. None where only the name was."""
        rules: dict[str, str | None] = {}
        for given in [*self.topics, *self.rivals]:
            name, rule = _name_and_rule(given)
            if rule is not None and rules.get(name) not in (None, rule):
                raise MoodwireError(f"Topic {name!r} is given two rules: {rules[name]!r} and {rule!r}.")
            rules[name] = rules.get(name) if rule is None else rule
        return rules

    def names(self) -> tuple[str, tuple[str, ...]]:
        """The first --topic that is not named as a rival too, and all the others as its rivals."""
        topics, rivals = ([_name_and_rule(given)[0] for given in each] for each in (self.topics, self.rivals))
        topic = next((name for name in topics if name not in rivals), topics[0] if topics else ALL.name)
        others = tuple(dict.fromkeys([*rivals, *(name for name in topics if name != topic)]))
        check_rivals(topic, others)
        return topic, others

    def campaign(self, stored: Span) -> Campaign:
        """With --from it has a baseline. A bound that was not given is that of the stored posts."""
        calendar, (topic, rivals) = self.calendar, self.names()
        baseline = None
        if self.start:
            first = calendar.start(self.start, "--from")
            period = Span(first, max(stored.end, first + DAY))
            if self.end:
                period = calendar.period(self.start, self.end, ("--from", "--to"))
            baseline = calendar.baseline(self.baseline, period, "--baseline")
        elif self.baseline:
            raise MoodwireError("--baseline needs --from, the start of the time to compare with it.")
        else:
            last = calendar.end(self.end, "--to") if self.end else stored.end
            period = Span(min(stored.start, last), last)
        return Campaign(self.title, topic, period, baseline, rivals, calendar.zone.key)


def _name_and_rule(given: str) -> tuple[str, str | None]:
    name, equals, rule = given.partition("=")
    return name.strip(), rule.strip() if equals else None
