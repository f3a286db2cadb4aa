"""Figures from tables and matrices. Knows nothing of a run."""
