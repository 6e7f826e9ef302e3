"""A skinned GLB. Its skeleton plays the motion, and morph targets carry all that skinning alone does not give."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import PosedSkeleton, ShapedBody
from fleshfit.body.skeleton import BODY_JOINTS, SMPL_JOINTS
from fleshfit.core.surface import vertex_normals
from fleshfit.motion.motion import Clip
from fleshfit.pipeline.exports.formats import floor_lift
from fleshfit.pipeline.exports.gltf import INDEX_DATA, VERTEX_DATA, Gltf
from fleshfit.pipeline.exports.morphs import MorphCompressor

INFLUENCES = 4  # joints a vertex; most viewers ignore any more
# Where a sharp twist has flattened the skinning this far, no offset can make up for it.
LEAST_DETERMINANT = 0.02
SKIN_COLOUR = [0.71, 0.54, 0.42, 1.0]  # linear


class SkinnedGlb:
    def __init__(self, body: ShapedBody, frame_rate: float = 30.0, animation_name: str = "motion") -> None:
        self.body, self.frame_rate, self.animation_name = body, frame_rate, animation_name
        weights = body.model.skin_weights
        strongest = np.argsort(-weights, axis=1)[:, :INFLUENCES]
        self._influences = np.maximum(np.take_along_axis(weights, strongest, axis=1), 0)
        self._influences /= self._influences.sum(axis=1, keepdims=True)
        self._joints = np.where(self._influences > 0, strongest, 0)
        self._weights = np.zeros_like(weights)
        np.put_along_axis(self._weights, strongest, self._influences, axis=1)
        self._morphs = MorphCompressor(len(weights))
        self._quaternions: list[np.ndarray] = []
        self._pelvis: list[np.ndarray] = []

    def add(self, skeleton: PosedSkeleton, skin: np.ndarray) -> None:
        """One frame: the pose, and where the skin is to be in the world."""
        self._quaternions.append(Rotation.from_matrix(skeleton.local_rotations).as_quat().astype(np.float32))
        self._pelvis.append(skeleton.joints[0].copy())
        # Cramer's rule on the blended rotations; LAPACK is several times slower on so many small systems.
        turns = (skeleton.rotations.reshape(-1, 9).T @ self._weights.T).reshape(3, 3, -1)
        goal = skin.T - skeleton.shifts.T @ self._weights.T - np.einsum("ijv,vj->iv", turns, self.body.vertices)
        cofactors = np.array([_cross(turns[:, j - 2], turns[:, j - 1]) for j in range(3)])
        determinant = np.maximum((cofactors[0] * turns[:, 0]).sum(axis=0), LEAST_DETERMINANT)
        self._morphs.add(np.einsum("jiv,iv->vj", cofactors, goal / determinant))

    def write(self, path: Path, colours: np.ndarray | None = None) -> None:
        """`colours` are sRGB from 0 to 1, one a vertex."""
        gltf, lift = Gltf(), floor_lift(self.body)
        skin = self._skin(gltf, self.body.joints + lift)
        mesh = {"name": "body", "primitives": [self._primitive(gltf, self.body.vertices + lift, colours)]}
        node = gltf.add("nodes", {"name": "body", "mesh": gltf.add("meshes", mesh), "skin": skin})
        gltf.document["scene"] = gltf.add("scenes", {"nodes": [0, node]})
        if self._quaternions:
            self._animate(gltf, node, mesh, lift)
        gltf.write(path)

    def _skin(self, gltf: Gltf, joints: np.ndarray) -> int:
        parents = self.body.model.parents
        names = SMPL_JOINTS if len(parents) == len(SMPL_JOINTS) else BODY_JOINTS
        for joint, parent in enumerate(parents):
            node = {
                "name": names[joint] if joint < len(names) else f"joint_{joint}",
                "translation": (joints[joint] - (joints[parent] if parent >= 0 else 0)).tolist(),
            }
            children = [child for child, its_parent in enumerate(parents) if its_parent == joint]
            gltf.add("nodes", node | ({"children": children} if children else {}))
        unbind = np.tile(np.eye(4), (len(parents), 1, 1))
        unbind[:, 3, :3] = -joints  # stored by columns
        return gltf.add("skins", {"joints": list(range(len(parents))), "inverseBindMatrices": gltf.accessor(unbind)})

    def _primitive(self, gltf: Gltf, vertices: np.ndarray, colours: np.ndarray | None) -> dict[str, Any]:
        faces = self.body.model.faces
        normals = vertex_normals(vertices, faces)
        normals[~normals.any(axis=1), 1] = 1  # on vertices that no face uses
        arrays = {"POSITION": vertices, "NORMAL": normals, "WEIGHTS_0": self._influences}
        if colours is not None:
            arrays["COLOR_0"] = np.where(colours > 0.04045, ((colours + 0.055) / 1.055) ** 2.4, colours / 12.92)
        attributes = {name: gltf.accessor(array, target=VERTEX_DATA) for name, array in arrays.items()}
        attributes["JOINTS_0"] = gltf.accessor(self._joints, "uint16", VERTEX_DATA)
        surface = {"baseColorFactor": SKIN_COLOUR if colours is None else [1] * 4, "metallicFactor": 0}
        return {
            "attributes": attributes,
            "indices": gltf.accessor(faces.ravel(), "uint32", INDEX_DATA),
            "material": gltf.add("materials", {"name": "skin", "pbrMetallicRoughness": surface}),
        }

    def _animate(self, gltf: Gltf, node: int, mesh: dict[str, Any], lift: np.ndarray) -> None:
        clip = Clip(np.array(self._quaternions), np.array(self._pelvis) + lift, self.frame_rate).with_continuous_signs()
        tracks = {(joint, "rotation"): clip.quaternions[:, joint] for joint in range(clip.quaternions.shape[1])}
        tracks[0, "translation"] = clip.translation
        morphs = self._morphs.finish()
        targets = [{"POSITION": gltf.accessor(target, target=VERTEX_DATA)} for target in morphs.targets]
        mesh["primitives"][0]["targets"] = targets
        names = [f"flesh_{index:03}" for index in range(len(targets))]
        mesh["extras"] = {"targetNames": names, "rms_error_mm": 1000 * morphs.rms_error}
        tracks[node, "weights"] = morphs.weights.ravel()
        times = gltf.accessor(np.arange(len(clip)) / self.frame_rate)
        samplers = [{"input": times, "output": gltf.accessor(values)} for values in tracks.values()]
        channels = [{"sampler": i, "target": {"node": at, "path": path}} for i, (at, path) in enumerate(tracks)]
        gltf.add("animations", {"name": self.animation_name, "samplers": samplers, "channels": channels})


def _cross(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]
