"""One folder an analysis. `record.py` says what one is, and `registry.py` lists them."""
