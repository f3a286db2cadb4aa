"""How far apart the slices are: the Global Anchor distance, raw and corrected."""
