"""From what a scanner recorded to an even, oriented sample of the person alone, and its unit."""
