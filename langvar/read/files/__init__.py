"""Finding and opening input files, through archives, compression and encodings."""
