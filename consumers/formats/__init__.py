"""Records, in the payloads that services send, to posts."""
