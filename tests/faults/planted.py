"""Moodwire with a bug in its commit check: `python -m tests.faults.planted KEY consume` ignores that key."""

import sys

from consumers.pipeline import consumer
from consumers.store.transaction import Transaction
from service.cli.app import main

if __name__ == "__main__":
    ignored = sys.argv.pop(1)

    class Careless(Transaction):
        def expect(self, key, field, value):
            if key != ignored:
                super().expect(key, field, value)

    consumer.Transaction = Careless
    main()
