"""Tetrahedra between columns of nodes that hang from the vertices of a triangle mesh.

A front starts on the skin and sinks one node at a time, the shallowest first. Each step sweeps one tetrahedron under
every triangle round that column. Neighbouring triangles see the same steps in the same order, so the tetrahedra meet
face to face whatever number of nodes each column has.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Connectivity:
    """The free nodes come first."""

    column: np.ndarray  # (nodes,) the column that each node is on
    depth: np.ndarray  # (nodes,) from 0 on the skin to 1 on the inner surface
    tets: np.ndarray  # (tets, 4); the first and last node are neighbours on one column
    free_count: int


def connect_columns(faces: np.ndarray, levels: np.ndarray, rigid: np.ndarray, order: np.ndarray) -> Connectivity:
    """Column i gets `levels[i]` segments. Among equally deep steps, the column lower in `order` sinks first."""
    first = np.concatenate([[0], np.cumsum(levels + 1)])
    column = np.repeat(np.arange(len(levels)), levels + 1)
    level = np.arange(first[-1]) - first[column]
    depth = level / levels[column]

    # When the segment under each node is swept: by the depth of its middle. Bottom nodes have none, and sort last.
    middle = np.where(depth < 1, (level + 0.5) / levels[column], np.inf)
    turn = np.argsort(np.lexsort((order[column], middle)))

    front, rows, swept = first[faces], np.arange(len(faces)), []
    for _ in range(levels[faces].sum(axis=1).max()):
        corner = turn[front].argmin(axis=1)
        a, b, c = (front[rows, (corner + shift) % 3] for shift in range(3))
        sinks = depth[a] < 1
        swept.append(np.column_stack([a, c, b, a + 1])[sinks])
        front[rows[sinks], corner[sinks]] += 1
    tets = np.concatenate(swept)

    fixed = (depth == 1) | rigid[column]
    tets = tets[~fixed[tets].all(axis=1)]
    used = np.unique(tets)
    nodes = used[np.argsort(fixed[used], kind="stable")]
    numbers = np.zeros(len(column), int)
    numbers[nodes] = np.arange(len(nodes))
    tets = numbers[tets[np.argsort(tets[:, 0], kind="stable")]]
    return Connectivity(column[nodes], depth[nodes], tets, int((~fixed[nodes]).sum()))
