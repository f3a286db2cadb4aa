"""Training word vectors from arrays of token ids. Knows nothing of Dask or the store."""
