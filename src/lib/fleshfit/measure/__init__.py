"""The virtual tape, its definitions, and tables of measurements."""
