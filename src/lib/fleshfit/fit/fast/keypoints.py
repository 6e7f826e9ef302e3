"""A first pose from triangulated keypoints."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.keypoints import SIDES, Keypoints, keypoint_map
from fleshfit.fit.fast.nodes import Rigged
from fleshfit.fit.fast.puppet import COARSE_COMPONENTS, Puppet
from fleshfit.fit.fast.state import Quadratic, State

TRUNK = ("left_shoulder", "right_shoulder", "left_hip", "right_hip")
_BONES = (("shoulder", "hip"), ("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist"))
_SPREAD = 0.02  # m: how far a network's keypoint usually lies from the model's


@dataclass(frozen=True, eq=False)
class KeypointTerm:
    rigged: Rigged
    names: tuple[str, ...]
    targets: np.ndarray
    confidence: np.ndarray

    @staticmethod
    def of(puppet: Puppet, keypoints: Keypoints) -> KeypointTerm:
        """A joint moves as a skin point at its centre would, so all keypoints become skinned points."""
        table = keypoint_map(puppet.model, keypoints.found().names)
        rigged = puppet.skin.subset(table.vertex_ids, COARSE_COMPONENTS)
        skin, joints, points = table.on_skin[:, None], table.joint_weights.astype(np.float32), rigged.points
        points = replace(
            points,
            template=skin * points.template + joints @ rigged.rest_joints,
            shape_dirs=skin[..., None] * points.shape_dirs + np.tensordot(joints, rigged.joint_dirs, 1),
            pose_dirs=skin[..., None] * points.pose_dirs,
            skin_weights=skin * points.skin_weights + joints,
        )
        found = keypoints.select(table.names)
        return KeypointTerm(replace(rigged, points=points), table.names, found.positions, found.confidence)

    def scaled(self, factor: float) -> KeypointTerm:
        return replace(self, targets=self.targets * factor)

    def size(self) -> float:
        """The scan's size as a multiple of the model's mean body, from the lengths of its bones."""
        names = [(f"{side}_{a}", f"{side}_{b}") for side in SIDES for a, b in _BONES]
        ends = np.array([[self.names.index(name) for name in pair] for pair in names if set(pair) <= set(self.names)])
        found, mean = (
            np.linalg.norm(at[ends[:, 0]] - at[ends[:, 1]], axis=1)
            for at in (self.targets, self.rigged.points.template)
        )
        return float(np.median(found / mean))

    def __call__(self, state: State, reach: float = 0.06) -> Quadratic:
        placed = self.rigged.placed(state)
        gaps = placed.positions - self.targets
        roots = np.sqrt(self.confidence / (1 + (gaps**2).sum(axis=1) / reach**2)) / _SPREAD
        return Quadratic.of_residuals(
            (roots[:, None] * gaps).ravel(), placed.jacobian(roots[:, None, None] * np.eye(3))
        )


def pose_from(puppet: Puppet, term: KeypointTerm) -> State:
    """Lay the trunk on its four keypoints, then bend the joints to reach the rest."""
    state = puppet.usual_state()
    trunk = [term.names.index(name) for name in TRUNK]
    ours, theirs = term.rigged.points.template[trunk], term.targets[trunk]
    turn = Rotation.align_vectors(theirs - theirs.mean(axis=0), ours - ours.mean(axis=0))[0]
    state.pose[0] = turn.as_rotvec()
    state.translation[:] = (theirs - term.rigged.placed(state).positions[trunk]).mean(axis=0)
    for reach in np.geomspace(1, 0.06, 14):
        # The shape waits for the pose: limbs that point the wrong way would be shortened instead of turned.
        damping = np.repeat([60 * reach, 300 * reach**2], [state.first_beta, len(state.betas)])
        state = state.moved((term(state, reach) + puppet.priors(state)).step(damping))
    return state
