"""Bodies and simulations in other programs' formats: metres, Y up, standing on Y = 0."""
