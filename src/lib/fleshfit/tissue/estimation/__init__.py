"""Fitting the tissue at the control points to a registered 4D sequence."""
