"""The parts of SMPL's form that are regressed from Anny: the joint regressor and the pose blend shapes."""

import numpy as np

from fleshfit.body.model import BodyModel, ShapedBody
from fleshfit.body.skeleton import SMPL_JOINTS
from fleshfit.body.symmetry import FLIP_X, mirror_map, mirrored
from fleshfit.core.rotations import rotation_matrices
from fleshfit.core.surface import vertex_areas
from fleshfit.synthesis.adults import Adult

_NEIGHBOURS = 240
_REGRESSOR_RIDGE = 1.5e-4  # m²; spreads the weights, so that fine detail of the skin does not move a joint
_POSE_RIDGE = 2e-3
_POSES_A_JOINT = 48
# Centre and spread, in radians about X, Y and Z, of the bends that the left or middle joint is regressed on.
_BENDS = {
    "hip": ((-0.4, 0, 0.1), (0.7, 0.4, 0.35)),
    "knee": ((0.8, 0, 0), (0.7, 0.15, 0.1)),
    "shoulder": ((0, -0.2, -0.6), (0.5, 0.55, 0.65)),
    "elbow": ((0, -0.8, 0), (0.5, 0.7, 0.15)),
    "wrist": ((0, 0, 0), (0.8, 0.25, 0.4)),
    "hand": ((0, 0, -0.6), (0.1, 0.1, 0.5)),
}
_OTHER_BEND = ((0, 0, 0), (0.25, 0.25, 0.25))
_TWINS = [
    SMPL_JOINTS.index(name.replace("left", "right") if "left" in name else name.replace("right", "left"))
    for name in SMPL_JOINTS
]


def regress_joints(vertices: np.ndarray, joints: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Weights (joints, vertices) that sum to one and place each joint from the skin round it, on all given bodies."""
    template, centres = vertices.mean(0, dtype=float), joints.mean(0, dtype=float)
    areas = vertex_areas(template, faces)
    regressor = np.zeros((len(centres), len(template)))
    for joint, centre in enumerate(centres):
        distances = np.linalg.norm(template - centre, axis=1)
        # Near the midline the nearest skin is all on the back: reach far enough to take in the front as well.
        reach = max(np.sort(distances)[_NEIGHBOURS], 0.16 if SMPL_JOINTS[joint].startswith(("spine", "pelvis")) else 0)
        near = np.flatnonzero(distances <= reach)
        arms = (vertices[:, near] - joints[:, joint, None]).transpose(1, 0, 2).reshape(len(near), -1).astype(float)
        spread = np.diag(_REGRESSOR_RIDGE * areas[near].mean() / areas[near])
        weights = np.linalg.solve(arms @ arms.T / len(vertices) + spread, np.ones(len(near)))
        regressor[joint, near] = weights / weights.sum()
    return symmetric_by_joint(regressor.T, template).T


def symmetric_by_joint(weights: np.ndarray, template: np.ndarray) -> np.ndarray:
    """Weights (vertices, joints) averaged with their mirror image."""
    return (weights + weights[mirror_map(template)][:, _TWINS]) / 2


def regress_pose_dirs(model: BodyModel, adult: Adult, rng: np.random.Generator) -> np.ndarray:
    """Pose blend shapes that make 24-joint skinning of `adult` follow Anny's own rig, one joint at a time."""
    shaped = ShapedBody(model, adult.vertices, adult.joints)
    pose_dirs = np.zeros((model.vertex_count, 3, model.joint_count - 1, 3, 3))
    for joint, name in enumerate(SMPL_JOINTS):
        if joint == 0 or name.startswith("right"):
            continue
        centre, spread = _BENDS.get(name.removeprefix("left_"), _OTHER_BEND)
        bends = rng.normal(centre, spread, (_POSES_A_JOINT, 3))
        errors = np.array([_unposed_error(shaped, adult, joint, bend) for bend in bends]).reshape(len(bends), -1)
        features = (rotation_matrices(bends) - np.eye(3)).reshape(-1, 9)
        solved = np.linalg.solve(features.T @ features + _POSE_RIDGE * len(bends) * np.eye(9), features.T @ errors)
        pose_dirs[:, :, joint - 1] = solved.T.reshape(-1, 3, 3, 3)
    twins = np.array(_TWINS[1:]) - 1
    by_feature = pose_dirs.transpose(2, 3, 4, 0, 1)
    reflection = mirrored(by_feature[twins], mirror_map(model.template)) * np.outer(FLIP_X, FLIP_X)[..., None, None]
    both_sides = (by_feature + reflection) / np.where(twins == np.arange(len(twins)), 2, 1).reshape(-1, 1, 1, 1, 1)
    return both_sides.transpose(3, 4, 0, 1, 2).reshape(model.vertex_count, 3, -1)


def _unposed_error(shaped: ShapedBody, adult: Adult, joint: int, bend: np.ndarray) -> np.ndarray:
    """What must be added to the T-pose for skinning to give Anny's vertices."""
    pose = np.zeros((shaped.model.joint_count, 3))
    pose[joint] = bend
    skeleton = shaped.skeleton(rotation_matrices(pose))
    weights = shaped.model.skin_weights
    error = adult.body.posed(pose)[0] - skeleton.skin(shaped.vertices, weights)
    moved = np.abs(error).max(1) > 1e-6
    # Damped, since blended rotations lose rank at sharp bends.
    blended = skeleton.blended_rotations(weights[moved])
    normal = blended.mT @ blended + 0.01 * np.eye(3)
    error[moved] = 1.01 * np.linalg.solve(normal, blended.mT @ error[moved, :, None])[..., 0]
    return error
