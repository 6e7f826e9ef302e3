"""Parametric bodies from scans and tape measurements, with simulated soft flesh. Metres, Y up, facing +Z."""
