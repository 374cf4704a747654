"""What is written down about retraining: the worker's state, its decisions, and each version's report."""

from typing import Any, Literal
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from consumers.store import labels as stored
from consumers.store.connection import Store
from consumers.store.models import read_note, write_note
from consumers.store.transaction import Transaction

REPORT = "report"


class Score(msgspec.Struct, frozen=True):
    name: Literal["labels", "general", "behaviour"]
    posts: int
    active: float
    candidate: float
    base: float | None = None


class Report(msgspec.Struct, frozen=True):
    """How a version was made and judged."""

    labels: int
    data: dict[str, Any]
    settings: dict[str, Any]
    compared_with: str
    scores: list[Score]
    promoted: bool
    reason: str


class Decision(msgspec.Struct, frozen=True):
    at: float
    promoted: bool
    reason: str
    version: str | None  # None if no candidate was built
    labels: int


class State(msgspec.Struct, frozen=True):
    """As of the last attempt or rollback."""

    revision: str = ""  # empty until the state is first stored
    at: float = 0
    changes: int = 0  # the labels' tally of changes
    recipe: str = ""  # a digest of the base, corpora and settings
    rolled_back: bool = False
    requested: bool = False


def read_state(store: Store) -> tuple[State, str | None]:
    """Also as it is stored, which `write_state` needs."""
    written = stored.read_retrain_state(store)
    return msgspec.json.decode(written or "{}", type=State), written


def write_state(transaction: Transaction, written: str | None, state: State) -> None:
    """The transaction is refused if anybody has written the state since it was read."""
    after = msgspec.json.encode(replace(state, revision=uuid4().hex))
    stored.replace_retrain_state(transaction, written, after.decode())


def write_decision(transaction: Transaction, decision: Decision) -> None:
    stored.add_decision(transaction, msgspec.json.encode(decision))


def read_decisions(store: Store) -> list[Decision]:
    """Newest first."""
    return [msgspec.json.decode(decision, type=Decision) for decision in stored.read_decisions(store)]


def write_report(transaction: Transaction, version: str, report: Report) -> None:
    write_note(transaction, version, REPORT, msgspec.json.encode(report))


def read_report(store: Store, version: str) -> Report | None:
    """None for a version that the worker didn't build."""
    note = read_note(store, version, REPORT)
    return msgspec.json.decode(note, type=Report) if note else None
