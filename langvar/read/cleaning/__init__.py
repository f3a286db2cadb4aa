"""Removing residue from documents. `web.clean` is what all running text goes through."""
