"""Running notebooks and per-scan jobs, and writing their results."""
