"""Incomplete block Cholesky without fill: K ≈ (I + L) D (I + L)ᵀ, on the pattern of K itself.

Inertia makes a time step's matrix nearly local, so a full factor would cost many times more to apply and save little.
Blocks are stored by rows, so `dots` multiplies by a block and `times` by its transpose.
"""

import numpy as np

from fleshfit.flesh.stiffness import BlockPattern
from fleshfit.flesh.triples import cross, dot, dots, kernel, minus, read, read_matrix, scaled, times, write

# Dropping the fill can leave a pivot that is not positive; a heavier diagonal then cures it.
DIAGONAL_BOOSTS = (1.0, 1.02, 1.1, 1.4, 2.0, 8.0)


class Preconditioner:
    def __init__(self, pattern: BlockPattern, blocks: np.ndarray) -> None:
        self._pattern = pattern
        self._factor = np.empty(blocks.size, np.float32)
        self.usable = any(
            _factorise(pattern.starts, pattern.columns, blocks.ravel(), np.float32(boost), self._factor)
            for boost in DIAGONAL_BOOSTS
        )

    def solve(self, vector: np.ndarray) -> None:
        """In place, on a packed vector."""
        _substitute(self._pattern.starts, self._pattern.columns, self._factor, vector)


@kernel
def _factorise(starts: np.ndarray, columns: np.ndarray, matrix: np.ndarray, boost: float, out: np.ndarray) -> bool:
    """L below the diagonal and D⁻¹ on it. False if a pivot is not safely positive."""
    count = len(starts) - 1
    place = np.full(count, -1, np.int32)  # of each column, in the row at hand
    row_of_LD = np.empty(9 * count, np.float32)
    for i in range(count):
        first, diagonal = np.intp(starts[i]), starts[i + 1] - 1
        given = read_matrix(matrix, 9 * diagonal)
        (xx, xy, xz), (_, yy, yz), (_, _, zz) = given
        p, q, r = (boost * xx, xy, xz), (xy, boost * yy, yz), (xz, yz, boost * zz)
        for slot in range(first, diagonal):
            j = columns[slot]
            a, b, c = read_matrix(matrix, 9 * slot)
            for other in range(starts[j], starts[j + 1] - 1):
                shared = place[columns[other]]
                if shared >= 0:
                    lower, (x, y, z) = read_matrix(out, 9 * other), read_matrix(row_of_LD, 9 * shared)
                    a, b, c = minus(a, dots(lower, x)), minus(b, dots(lower, y)), minus(c, dots(lower, z))
            place[j] = slot - first
            inverse = read_matrix(out, 9 * (starts[j + 1] - 1))
            lower = dots(inverse, a), dots(inverse, b), dots(inverse, c)
            p, q, r = minus(p, dots(lower, a)), minus(q, dots(lower, b)), minus(r, dots(lower, c))
            for row, values in enumerate((a, b, c)):
                write(row_of_LD, 9 * (slot - first) + 3 * row, values)
                write(out, 9 * slot + 3 * row, lower[row])
        for slot in range(first, diagonal):
            place[columns[slot]] = -1
        # In float64, since the cube of a heavy node's inertia can pass the range of float32.
        u, v, w = scaled(1.0, p), scaled(1.0, q), scaled(1.0, r)
        adjugate = cross(v, w), cross(w, u), cross(u, v)
        determinant = dot(u, adjugate[0])
        if not (u[0] > 0 and adjugate[2][2] > 0 and 1e-6 * xx * yy * zz < determinant < np.inf):
            return False
        for row in range(3):
            write(out, 9 * diagonal + 3 * row, scaled(1 / determinant, adjugate[row]))
    return True


@kernel
def _substitute(starts: np.ndarray, columns: np.ndarray, factor: np.ndarray, x: np.ndarray) -> None:
    count = len(starts) - 1
    for i in range(count):
        total = read(x, 3 * i)
        slot, diagonal = np.intp(starts[i]), starts[i + 1] - 1
        while slot < diagonal:
            total = minus(total, dots(read_matrix(factor, 9 * slot), read(x, 3 * columns[slot])))
            slot += 1
        write(x, 3 * i, total)
    for i in range(count):
        write(x, 3 * i, dots(read_matrix(factor, 9 * (starts[i + 1] - 1)), read(x, 3 * i)))
    for i in range(count - 1, -1, -1):
        solved = read(x, 3 * i)
        slot, diagonal = np.intp(starts[i]), starts[i + 1] - 1
        while slot < diagonal:
            at = 3 * columns[slot]
            write(x, at, minus(read(x, at), times(read_matrix(factor, 9 * slot), solved)))
            slot += 1
