"""Kafka: its settings, and a thin adapter for each client library."""
