"""Reading inputs as batches of documents. Knows nothing of Dask or the store."""
