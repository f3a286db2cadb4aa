"""Measure how language differs between slices of a corpus."""
