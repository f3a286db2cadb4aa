"""Checks of the statistics against truths that are known because they were arranged."""
