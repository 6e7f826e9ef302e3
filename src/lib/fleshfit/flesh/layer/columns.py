"""Columns from the skin toward the bone: where they point, and how deep they may go on this body."""

from dataclasses import dataclass, replace
from functools import cached_property

import igl
import numpy as np
from scipy import sparse

from fleshfit.body.model import ShapedBody
from fleshfit.core.errors import FleshfitError
from fleshfit.core.surface import vertex_areas, vertex_normals
from fleshfit.flesh.layer.linear import factorised, unit
from fleshfit.flesh.layer.patch import Patch, nearest_bone
from fleshfit.flesh.layer.steering import opening_range, steer

MAX_THICKNESS = 0.1
MIN_OPENING = 0.06
_SMOOTHING_LENGTH = 0.03
_BONE_PULL = 0.4  # the rest of a direction is the inward normal
_STEERED_DEPTH = 0.07
_DEPTH_TRIALS = np.linspace(0.3, 1, 8)  # shares of the cap; a prism that closes above the first is left out
_MIN_COSINE = 0.7  # a column more slanted than this is lengthened no further
_MAX_LEFT_OUT = 0.1


@dataclass(frozen=True, eq=False)
class Columns:
    """One under each vertex of the patch. Subdivision adds its own at the end."""

    points: np.ndarray  # (columns, 3) on the skin
    faces: np.ndarray  # (faces, 3)
    directions: np.ndarray  # (columns, 3)
    normals: np.ndarray  # (columns, 3) the skin's, smoothed
    caps: np.ndarray  # (columns,) the greatest length
    rigid: np.ndarray  # (columns,) bool
    from_skin: sparse.csr_array  # (columns, skin vertices) carries a field over

    @cached_property
    def slopes(self) -> np.ndarray:
        """The thickness, along the normal, that each column gains for a unit of its length."""
        return np.maximum(-np.einsum("ij,ij->i", self.directions, self.normals), _MIN_COSINE)

    def subdivided(self) -> Columns:
        """Four triangles for each one, on the same surfaces."""
        sides = np.sort(self.faces[:, [[0, 1], [1, 2], [2, 0]]], axis=2).reshape(-1, 2)
        edges, side_edges = np.unique(sides, axis=0, return_inverse=True)
        count = len(self.points)
        same = sparse.eye_array(count, format="csr")
        spread = sparse.vstack([same, (same[edges[:, 0]] + same[edges[:, 1]]) / 2], format="csr")
        six = np.hstack([self.faces, count + side_edges.reshape(-1, 3)])
        return Columns(
            points=spread @ self.points,
            faces=six[:, [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]]].reshape(-1, 3),
            directions=unit(spread @ self.directions),
            normals=unit(spread @ self.normals),
            caps=spread @ self.caps,
            rigid=spread @ self.rigid.astype(float) == 1,
            from_skin=spread @ self.from_skin,
        )

    def open_faces(self) -> np.ndarray:
        """The faces whose prisms are valid at any thickness, wound so that their volumes are positive.

        Where the skin folds under itself, as in a deep crease, its prisms overlap their neighbours like a pleat, which
        does the finite elements no harm. Those seen edge-on have next to no volume, and are left out.
        """
        least, greatest = self.openings(1.0).T
        faces = np.vstack([self.faces[least > MIN_OPENING / 2], self.faces[greatest < -MIN_OPENING / 2, ::-1]])
        if len(faces) < (1 - _MAX_LEFT_OUT) * len(self.faces):
            raise FleshfitError("this body's skin is too crumpled to hold flesh; check its shape coefficients")
        return faces

    def openings(self, share: float) -> np.ndarray:
        return opening_range(self.points, self.faces, share * self.caps[:, None] * self.directions, self.directions)


def body_columns(body: ShapedBody, patch: Patch, radius_share: float) -> Columns:
    """Columns capped at `radius_share` of the distance to the bone, or sooner where they would meet."""
    points, faces = body.vertices[patch.vertices], patch.faces
    to_bone, radii = nearest_bone(points, body.joints)
    areas = vertex_areas(points, faces)
    smoother = factorised(sparse.diags_array(areas) - _SMOOTHING_LENGTH**2 * igl.cotmatrix(points, faces))
    fields = np.column_stack([to_bone, vertex_normals(points, faces), radii])
    to_bone, normals, smooth_radii = np.split(smoother.solve(areas[:, None] * fields), [3, 6], axis=1)

    caps = np.minimum(radius_share * np.minimum(smooth_radii[:, 0], 1.1 * radii + 0.002), MAX_THICKNESS)
    start = np.ascontiguousarray(unit(_BONE_PULL * to_bone - (1 - _BONE_PULL) * normals))
    directions = steer(points, faces, start, np.minimum(caps, _STEERED_DEPTH))
    from_skin = sparse.eye_array(body.model.vertex_count, format="csr")[patch.vertices]
    columns = Columns(points, faces, directions, unit(normals), caps, patch.rigid, from_skin)
    return replace(columns, caps=caps * _open_share(columns))


def _open_share(columns: Columns) -> np.ndarray:
    """For each column, the share of its cap down to which all the prisms round it stay open."""
    ranges = np.stack([columns.openings(share) for share in _DEPTH_TRIALS])
    margins = np.minimum.accumulate(np.maximum(ranges[..., 0], -ranges[..., 1])) - MIN_OPENING
    # The part of each interval between trials that is passed before the margin reaches zero.
    passed = np.clip(margins[:-1] / np.maximum(margins[:-1] - margins[1:], 1e-12), 0, 1)
    face_shares = _DEPTH_TRIALS[0] + np.diff(_DEPTH_TRIALS) @ passed
    shares = np.ones(len(columns.points))
    np.minimum.at(shares, columns.faces, face_shares[:, None])
    return shares
