"""Speed, memory and validation, each beside a peer. Run them as `python -m benchmarks.NAME`."""
