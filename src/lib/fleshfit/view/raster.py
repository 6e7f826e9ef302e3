"""A z-buffer for triangles, so that figures need no display and no OpenGL."""

import numpy as np
from numba import njit


@njit(cache=True, fastmath=True)
def rasterise(
    projected: np.ndarray, faces: np.ndarray, attributes: np.ndarray, height: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Vertex `attributes` interpolated at each pixel's nearest face, and that face's nearness (-1e30 if none).

    `projected` holds (column, row, nearness) a vertex; the centre of the first pixel is (0, 0).
    """
    image = np.zeros((height, width, attributes.shape[1]), np.float32)
    nearest = np.full((height, width), -1e30, np.float32)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay = projected[a, 0], projected[a, 1]
        bx, by = projected[b, 0], projected[b, 1]
        cx, cy = projected[c, 0], projected[c, 1]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if abs(area) < 1e-12:
            continue
        for row in range(max(int(np.ceil(min(ay, by, cy))), 0), min(int(max(ay, by, cy)) + 1, height)):
            for column in range(max(int(np.ceil(min(ax, bx, cx))), 0), min(int(max(ax, bx, cx)) + 1, width)):
                wa = ((bx - column) * (cy - row) - (by - row) * (cx - column)) / area
                wb = ((cx - column) * (ay - row) - (cy - row) * (ax - column)) / area
                wc = 1 - wa - wb
                if min(wa, wb, wc) < -1e-9:
                    continue
                nearness = wa * projected[a, 2] + wb * projected[b, 2] + wc * projected[c, 2]
                if nearness > nearest[row, column]:
                    nearest[row, column] = nearness
                    for k in range(attributes.shape[1]):
                        image[row, column, k] = wa * attributes[a, k] + wb * attributes[b, k] + wc * attributes[c, k]
    return image, nearest
