"""A file or standard input into Kafka."""
