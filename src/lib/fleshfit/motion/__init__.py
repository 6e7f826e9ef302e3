"""Motion files, retargeting and built-in motions."""
