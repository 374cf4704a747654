"""One batch, ready to commit, and the single transaction that does it."""

from dataclasses import dataclass

from models.model import Scores

from consumers.buckets import Clock, Sums
from consumers.pipeline.admission import Admitted
from consumers.pipeline.agreement import Agreement
from consumers.sources.source import Poll
from consumers.store.clock import write_clock
from consumers.store.config import expect_versions
from consumers.store.counts import add_counts
from consumers.store.dead_letters import add_dead_letters
from consumers.store.positions import move_position
from consumers.store.seen_ids import append_seen
from consumers.store.totals import add_outcomes
from consumers.store.transaction import Transaction
from consumers.store.updates import publish_update
from consumers.topics.matching import Matches
from models.arrays import Bytes
from models.text.tokens import Tokens


@dataclass(frozen=True)
class Counted:
    """What a batch's new posts came to."""

    admitted: Admitted
    tokens: Tokens
    scores: Scores
    matches: Matches
    labels: Bytes  # [matches]
    minutes: Sums
    steps: dict[int, Sums]  # what is stored, by step
    clock: Clock


def write_positions(transaction: Transaction, poll: Poll, agreement: Agreement, now: float) -> None:
    """The commit rule: positions are where the batch began, and topics and model are those it used."""
    expect_versions(transaction, agreement.topics.version, agreement.active.model.version)
    for chunk in poll.chunks:
        move_position(transaction, chunk, now)


def write_counts(
    transaction: Transaction, counted: Counted, names: list[str], id_window: int, now: float
) -> None:
    admitted = counted.admitted
    add_outcomes(transaction, admitted.outcomes, now)
    add_dead_letters(transaction, admitted.dead_letters)
    for window, length_before, hashes in admitted.new_ids:
        append_seen(transaction, window, length_before, hashes, id_window)
    if admitted.outcomes.posts:
        write_clock(transaction, counted.clock)
        for step, sums in counted.steps.items():
            add_counts(transaction, names, step, sums)
        publish_update(transaction, names, counted.minutes)
