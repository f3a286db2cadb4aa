"""Threads and clusters. The only code that knows Dask."""
