"""Which words differ, by the Global Anchor paper's loss between the slices' own models."""
