"""The body model, its files and its landmarks."""
