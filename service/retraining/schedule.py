"""When the worker should try."""

from dataclasses import dataclass

from msgspec.structs import replace

from consumers.store.connection import Store
from consumers.store.labels import CHANGES, read_tallies
from consumers.store.transaction import Transaction
from models.labels import SENTIMENTS
from service.retraining.records import State, read_state, write_state
from service.retraining.settings import RetrainSettings


@dataclass(frozen=True)
class Standing:
    state: State
    written: str | None  # the state as it is stored
    by_label: dict[str, int]
    changes: int

    @property
    def total(self) -> int:
        return sum(self.by_label.values())

    @property
    def new(self) -> int:
        return self.changes - self.state.changes

    @property
    def held(self) -> bool:
        return self.state.rolled_back and not self.new

    def until_retrain(self, settings: RetrainSettings) -> int:
        for_the_gate = 0 if settings.corpora else settings.min_labels - self.total
        return max(settings.after_labels - self.new, for_the_gate, 0)


def read_standing(store: Store) -> Standing:
    state, written = read_state(store)
    tallies = read_tallies(store)
    return Standing(state, written, {name: tallies[name] for name in SENTIMENTS}, tallies[CHANGES])


def is_due(standing: Standing, recipe: str, settings: RetrainSettings, now: float, started_at: float) -> bool:
    state = standing.state
    if state.requested:
        return True
    if standing.held:
        return False
    if recipe != state.recipe and (settings.corpora or (state.recipe and standing.total)):
        return True
    on_schedule = 0 < settings.every_minutes * 60 <= now - (state.at or started_at)
    return not standing.until_retrain(settings) or (on_schedule and standing.new > 0)


def request_retrain(store: Store) -> None:
    while not (standing := read_standing(store)).state.requested:
        transaction = Transaction(store)
        write_state(transaction, standing.written, replace(standing.state, requested=True))
        if transaction.commit():
            return
