"""Context shift: how the company of words differs between slices, in one shared space."""
