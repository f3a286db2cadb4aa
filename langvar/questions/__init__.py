"""Questions that the user chose, answered from a finished run's tokens with no training."""
