"""Input files: their names and listing, and their compression and encodings."""
