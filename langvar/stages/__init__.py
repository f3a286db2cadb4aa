"""One file a stage. The only code that knows Dask."""
