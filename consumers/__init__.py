"""Records to aggregates. Knows nothing of HTTP or the CLI."""
