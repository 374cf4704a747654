"""Adds examples, authors and overlaps to a batch's commit."""

from collections.abc import Sequence

from consumers.insights.authors import Sketcher
from consumers.insights.sampling import Sampler, thin_examples
from consumers.insights.settings import ExampleSettings
from consumers.pipeline.counted import Counted
from consumers.store.authors import add_to_sketches, compact_sketches
from consumers.store.connection import Store
from consumers.store.examples import add_examples, delete_texts
from consumers.store.transaction import Transaction


class Recorder:
    def __init__(self, settings: ExampleSettings) -> None:
        self._settings = settings
        self._sampler = Sampler()
        self._sketcher = Sketcher()
        self._grown_sketches: set[str] = set()

    def write_posts(
        self, transaction: Transaction, counted: Counted, names: Sequence[str], now: float
    ) -> None:
        if self._settings.enabled:
            add_examples(transaction, self._sampler.choose(counted, names, now), now, self._settings.seconds)
        # After the examples, since a post and its delete may share a batch.
        delete_texts(transaction, counted.admitted.deleted_ids)
        for step, additions in self._sketcher.additions(counted, names).items():
            self._grown_sketches.update(add_to_sketches(transaction, step, additions))

    def forget_batches(self) -> None:
        """Call when Redis may not hold all that was written."""
        self._sketcher = Sketcher()

    def tidy(self, store: Store, newest: int, now: float) -> None:
        thin_examples(store, self._settings, newest, now)
        compact_sketches(store, self._grown_sketches)
        self._grown_sketches.clear()
