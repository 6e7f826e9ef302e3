"""Units, errors, settings, rotations and safe file handling."""
