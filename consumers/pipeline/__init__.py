"""The batch pipeline. Start at `consumer.py`."""
