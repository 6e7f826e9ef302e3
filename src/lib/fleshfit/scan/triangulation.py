"""3D joints from 2D ones, as in the patent (its steps S31 to S33).

A joint seen in direction (a, b, 1) by a camera with rotation rows r₁, r₂, r₃ and shift t gives two equations,

    (r₁ − a r₃) · X = a t₃ − t₁        (r₂ − b r₃) · X = b t₃ − t₂,

solved over all its views by least squares. While the mean reprojection error e is too large and enough views remain,
the view whose absence gives the smallest e is dropped.
"""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from fleshfit.body.keypoints import Keypoints
from fleshfit.scan.cameras import IMAGE_SIZE, Cameras

MIN_VIEWS_TO_REJECT = 4
# Rays that cross at less than about 10° (such as those of opposite views) do not fix a point.
_MIN_SPREAD = 0.008


@dataclass(frozen=True, eq=False)
class Detections:
    names: tuple[str, ...]
    pixels: np.ndarray  # (views, joints, 2)
    confidence: np.ndarray  # (views, joints), from 0 to 1

    def in_views(self, rows: np.ndarray) -> Detections:
        return Detections(self.names, self.pixels[rows], self.confidence[rows])


def triangulate(
    detections: Detections, cameras: Cameras, min_confidence: float = 0.35, max_error: float = 5.0
) -> Keypoints:
    """All joints at once. `max_error` is in pixels; infinity turns view rejection off."""
    rays = _Rays(detections.pixels, cameras)
    used = (detections.confidence >= min_confidence) & (detections.confidence > 0)
    positions, errors = rays.meet(used)
    # Unsure joints count too, or a picture that puzzles the network would look like agreement.
    disagreement = float(np.mean(np.minimum(rays.meet(detections.confidence > 0)[1], IMAGE_SIZE / 10)))
    while len(
        joints := np.flatnonzero((errors >= max_error) & (used.sum(0) >= MIN_VIEWS_TO_REJECT) & np.isfinite(errors))
    ):
        trials = used & ~np.eye(len(cameras), dtype=bool)[:, :, None]
        trial_positions, trial_errors = rays.meet(trials)
        dropped = np.where(used, trial_errors, np.inf).argmin(0)[joints]
        used[dropped, joints] = False
        positions[joints], errors[joints] = trial_positions[dropped, joints], trial_errors[dropped, joints]
    used &= np.isfinite(errors)
    positions[~np.isfinite(errors)] = np.nan
    confidence = (detections.confidence * used).sum(0) / np.maximum(used.sum(0), 1)
    return Keypoints(detections.names, positions, confidence, errors, used.sum(0), disagreement)


class _Rays:
    """Each view's share of each joint's normal equations, so that any set of views is one sum away."""

    def __init__(self, pixels: np.ndarray, cameras: Cameras) -> None:
        self.pixels, self.cameras = pixels, cameras
        directions = (pixels - IMAGE_SIZE / 2) / cameras.focal_length
        rotations, shifts = cameras.rotations[:, None], cameras.shifts[:, None]
        rows = rotations[..., :2, :] - directions[..., None] * rotations[..., 2:, :]
        self.matrices = np.einsum("vjai,vjak->vjik", rows, rows)
        self.vectors = np.einsum("vjai,vja->vji", rows, directions * shifts[..., 2:] - shifts[..., :2])

    def meet(self, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions (..., joints, 3) and mean pixel errors from the views in `used` (..., views, joints)."""
        matrices = np.einsum("...vj,vjik->...jik", used.astype(float), self.matrices)
        vectors = np.einsum("...vj,vji->...ji", used.astype(float), self.vectors)
        spectrum = np.linalg.eigvalsh(matrices)
        solvable = spectrum[..., 0] > _MIN_SPREAD * spectrum[..., 2]
        matrices[~solvable] = np.eye(3)
        positions = np.linalg.solve(matrices, vectors[..., None])[..., 0]
        with np.errstate(all="ignore"):
            distances = np.linalg.norm(self.cameras.project(positions) - self.pixels, axis=-1)
            errors = np.where(used, distances, 0).sum(-2) / used.sum(-2)
        return positions, np.where(solvable & np.isfinite(errors), errors, np.inf)


def with_sides_agreed(detections: Detections, cameras: Cameras) -> Detections:
    """Left and right exchanged in the views where the network took the back for the front. Not in the patent.

    Every view proposes a 3D vector from each right joint to its left one. Of all the ways to flip views, the one in
    which those vectors line up best is taken, and of it and its opposite, the one that most views already have.
    """
    names = detections.names
    partner = np.array(
        [names.index(_opposite(name)) if _opposite(name) in names else i for i, name in enumerate(names)]
    )
    across = detections.pixels - detections.pixels[:, partner]
    across *= np.minimum(detections.confidence, detections.confidence[:, partner])[..., None]
    vectors = (across @ cameras.rotations[:, :2]).reshape(len(cameras), -1)
    agreement = vectors @ vectors.T
    signs = np.array(list(itertools.product((1, -1), repeat=len(cameras))))
    signs = signs[signs @ np.sqrt(agreement.diagonal()) >= 0]
    flipped = signs[((signs @ agreement) * signs).sum(1).argmax()] < 0
    order = np.where(flipped[:, None], partner, np.arange(len(names)))
    views = np.arange(len(cameras))[:, None]
    return replace(detections, pixels=detections.pixels[views, order], confidence=detections.confidence[views, order])


def _opposite(name: str) -> str:
    return name.replace("left_", "right_") if name.startswith("left_") else name.replace("right_", "left_")
