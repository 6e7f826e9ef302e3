"""Figures and the interactive studio."""
