"""A run's life: its order, resuming, what changed, and estimates."""
