"""How the whole deployment stands, from what the consumers have stored."""

from dataclasses import dataclass

from consumers.buckets import Clock
from consumers.store.clock import read_clock
from consumers.store.config import Config, read_config
from consumers.store.connection import Store
from consumers.store.heartbeats import LIVE_SECONDS, Heartbeat, read_heartbeats
from consumers.store.positions import StoredGap, read_gaps
from consumers.store.totals import Outcomes, read_totals


@dataclass(frozen=True)
class Status:
    consumers: dict[str, Heartbeat]  # the live ones
    lags: dict[str, int | None]  # None for a partition that no live consumer can speak for
    outcomes: Outcomes
    last_post_at: float | None
    clock: Clock
    config: Config
    gaps: list[StoredGap]

    @property
    def caught_up(self) -> bool:
        return bool(self.lags) and all(lag == 0 for lag in self.lags.values())

    @property
    def problems(self) -> list[str]:
        return sorted({heartbeat.problem for heartbeat in self.consumers.values() if heartbeat.problem})


def read_status(store: Store, now: float) -> Status:
    # Heartbeats come first, so that the totals include all that "caught up" refers to.
    live = {name: beat for name, beat in read_heartbeats(store).items() if beat.at > now - LIVE_SECONDS}
    lags: dict[str, int | None] = {partition: None for beat in live.values() for partition in beat.partitions}
    for beat in sorted(live.values(), key=lambda beat: beat.at):
        lags |= beat.lags
    return Status(live, lags, *read_totals(store), read_clock(store), read_config(store), read_gaps(store))
