"""Removing markup from documents."""
