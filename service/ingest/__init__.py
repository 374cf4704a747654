"""Gets posts in: files and live services into Kafka, and live services straight into the pipeline."""
