"""Which slice a record belongs to."""
