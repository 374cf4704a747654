"""Redis and Kafka on this machine, with no Docker and no root, for `up`, the tests and the benchmarks."""
