"""Writing to Kafka, with either client library."""
