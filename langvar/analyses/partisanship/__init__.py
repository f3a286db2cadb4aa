"""How well a side can be guessed from what it says."""
