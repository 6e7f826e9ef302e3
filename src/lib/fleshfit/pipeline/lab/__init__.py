"""A lab's drop folder: every scan in `scans/` fitted, simulated and reported under `results/`."""
