"""Units at the edges. Inside the library everything is in metres, kilograms and seconds."""

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
