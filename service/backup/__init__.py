"""Backing up what Kafka can't replay, and restoring it."""
