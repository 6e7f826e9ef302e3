"""The studio. `session` and what it imports need no display; `window` and its scenes and panels use Polyscope."""
