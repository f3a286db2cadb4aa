"""Field-specific terms (Zhou et al. 2018), and the baselines."""
