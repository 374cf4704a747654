"""Text to sentiment. Knows nothing of Kafka, Redis, HTTP or settings."""
