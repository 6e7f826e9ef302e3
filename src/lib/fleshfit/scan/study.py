"""Experiments on triangulation: 2D joints in all twelve views, beside the 3D joints that they should give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fleshfit.body.keypoints import LIMB_JOINTS
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.scan import blazepose
from fleshfit.scan.cameras import ALL_VIEWS, VIEW_COUNT
from fleshfit.scan.joints import PATENT_JOINTS, staged_views, staging
from fleshfit.scan.triangulation import Detections, triangulate, with_sides_agreed

RING = replace(PATENT_JOINTS, views=ALL_VIEWS).cameras
BAD_PIXELS = 40.0


class Score(NamedTuple):
    error_mm: float  # mean distance to the true joints, over those found
    found: float  # share of the joints
    views_kept: float


@dataclass(frozen=True, eq=False)
class Trial:
    """The limb joints of any number of bodies, each standing before the patent's cameras."""

    detections: Detections
    truth: np.ndarray  # (joints, 3)

    def repeated(self, times: int) -> Trial:
        return joined([self] * times)

    def simulated(self, rng: np.random.Generator) -> Trial:
        """The true joints' exact projections in place of the detections, with confidences from 0.3 to 1."""
        confidence = rng.uniform(0.3, 1, self.detections.confidence.shape)
        return Trial(Detections(self.detections.names, RING.project(self.truth), confidence), self.truth)

    def spoiled(
        self, rng: np.random.Generator, noise: float = 0, bad_views: int = 0, among: Sequence[int] = PATENT_JOINTS.views
    ) -> Trial:
        """With `noise` pixels on each axis, and each joint far off and less sure in `bad_views` of those `among`."""
        pixels, confidence = self.detections.pixels, self.detections.confidence
        is_bad = np.zeros(confidence.shape, bool)
        is_bad[np.array(among) - 1] = rng.random((len(among), len(self.truth))).argsort(axis=0) < bad_views
        pixels = pixels + rng.normal(size=pixels.shape) * np.where(is_bad, BAD_PIXELS, noise)[..., None]
        confidence = confidence * np.where(is_bad, rng.random(confidence.shape), 1)
        return Trial(Detections(self.detections.names, pixels, confidence), self.truth)

    def score(
        self,
        views: Sequence[int] = PATENT_JOINTS.views,
        min_confidence: float = PATENT_JOINTS.min_confidence,
        max_error: float = PATENT_JOINTS.max_error,
    ) -> Score:
        cameras = replace(PATENT_JOINTS, views=tuple(views)).cameras
        result = triangulate(self.detections.in_views(np.array(views) - 1), cameras, min_confidence, max_error)
        found = result.confidence > 0
        if not found.any():
            return Score(np.nan, 0.0, 0.0)
        distances = np.linalg.norm(result.positions - self.truth, axis=1)
        return Score(1000 * float(distances[found].mean()), float(found.mean()), float(result.view_count[found].mean()))


def network_trial(points: np.ndarray, joints: np.ndarray, agree_sides: bool = True) -> Trial:
    """BlazePose on a cloud in metres, Y up and facing +Z, whose true joints are in the body model's order."""
    to_stage = staging(points, PATENT_JOINTS)
    seen = blazepose.detect(staged_views(points, None, to_stage, RING, blazepose.INPUT_SIZE))
    seen = with_sides_agreed(seen, RING) if agree_sides else seen
    rows = [seen.names.index(name) for name in LIMB_JOINTS]
    return Trial(
        Detections(LIMB_JOINTS, seen.pixels[:, rows], seen.confidence[:, rows]), limb_joints(joints) + to_stage[:3, 3]
    )


def limb_joints(joints: np.ndarray) -> np.ndarray:
    return joints[[JOINT_INDEX[name] for name in LIMB_JOINTS]]


def joined(trials: Iterable[Trial]) -> Trial:
    parts = [
        (trial.detections.names, trial.detections.pixels, trial.detections.confidence, trial.truth) for trial in trials
    ]
    names, pixels, confidence, truth = zip(*parts, strict=True)
    return Trial(Detections(sum(names, ()), np.hstack(pixels), np.hstack(confidence)), np.vstack(truth))


def spread_views(count: int) -> tuple[int, ...]:
    """Views as evenly spaced as twelve allow; two are at right angles, since opposite ones see the same rays."""
    return (1, 4) if count == 2 else tuple(1 + step * VIEW_COUNT // count for step in range(count))
