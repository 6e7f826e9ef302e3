"""Tissue parameters: control points, interpolation between shapes, and estimation."""
