"""The only code that knows the layout of a run's folder, Zarr and markers."""
