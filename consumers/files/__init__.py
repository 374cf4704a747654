"""Files, as people save them, to batches of records."""
