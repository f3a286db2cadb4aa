"""The input formats, one to a file. `detection` lists them."""
