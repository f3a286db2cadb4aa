"""Reading inputs and turning their text into tokens. Knows nothing of Dask or the store."""
