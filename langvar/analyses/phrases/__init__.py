"""Phrases that nobody asked for, ranked by their shift."""
