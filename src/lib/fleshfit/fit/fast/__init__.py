"""The default fit: damped Gauss-Newton on robust point-to-plane distances, from coarse to fine."""
