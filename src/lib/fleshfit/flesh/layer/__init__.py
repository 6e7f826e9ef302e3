"""The tetrahedral layer of flesh under the skin."""
