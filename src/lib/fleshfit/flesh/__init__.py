"""The soft layer, its material and its dynamics."""
