"""Bodies from measurements alone."""
