"""Bodies from scans and from measurements."""
