"""Training word vectors from arrays of token ids. Knows nothing of Dask or the store."""

DEFAULT_MODEL = "FacebookAI/xlm-roberta-base"
