"""A finished run, read lazily."""
