"""Rebuild the stand-ins for SMPL's and SMPL-X's meshes from Anny's default topology (toes, eyeballs, other numbering).

They have the official vertex and face counts, another stance, narrower hip joints and another origin than the open
model. `tests/smpl_layouts.py` writes them out in the official files' layouts.
"""

from pathlib import Path

import igl
import numpy as np
import trimesh
from scipy.spatial import cKDTree

from fleshfit.core.archives import write_arrays
from fleshfit.synthesis.anny_rig import anny_rig
from fleshfit.synthesis.open_model import anny_model

COMPONENTS = 16
FINGER_BONES = [f"finger{finger}-{part}.{side}" for side in "LR" for finger in (2, 3, 5, 4, 1) for part in (1, 2, 3)]


def decimated(vertices, faces, count):
    _, faces, _, kept = igl.qslim(np.asfortranarray(vertices), np.asfortranarray(faces, np.int32), count)
    return kept, np.array(faces)


def without_mouth(vertices, faces, lips, count):
    """Drop faces at the lips, leaving every vertex in use."""
    uses, dropped = np.bincount(faces.ravel()), []
    for face in np.linalg.norm(vertices[faces].mean(1) - lips, axis=1).argsort():
        if len(dropped) < count and uses[faces[face]].min() > 2:
            uses[faces[face]] -= 1
            dropped.append(face)
    return np.delete(faces, dropped, axis=0)


def main():
    rig = anny_rig("anny")
    model = anny_model(rig, bodies=320, seed=7)
    stance = np.zeros((24, 3))
    stance[[1, 2, 16, 17], 2] = -0.03, 0.03, -0.04, 0.04
    template = model.shaped().posed(stance, [0, -0.2, 0.02]).vertices
    fingers = rig.weights[:, [rig.bones[bone] for bone in FINGER_BONES]].toarray()
    regressor = model.joint_regressor.copy()
    regressor[[1, 2]] = np.array([[0.85, 0.15], [0.15, 0.85]]) @ regressor[[1, 2]]

    parts = trimesh.graph.connected_component_labels(trimesh.geometry.faces_to_edges(rig.faces), len(template))
    sizes = np.bincount(parts)
    skin_faces = rig.faces[parts[rig.faces[:, 0]] == sizes.argmax()]
    eyes = np.flatnonzero(sizes[parts] == sizes.min())
    eye_faces = np.searchsorted(eyes, rig.faces[np.isin(rig.faces[:, 0], eyes)])

    meshes = {"smpl": decimated(template, skin_faces, 13_776)}
    kept, faces = decimated(template, skin_faces, 2 * (10_475 - len(eyes)) - 4)
    kept, faces = np.append(kept, eyes), np.vstack([faces, eye_faces + len(kept)])
    lips = template[eyes].mean(0) + np.array([0, -0.07, 0.03])
    meshes["smplx"] = kept, without_mouth(template[kept], faces, lips, len(faces) - 20_908)

    for name, (kept, faces) in meshes.items():
        merged = np.zeros((len(kept), len(regressor)))
        np.add.at(merged, cKDTree(template[kept]).query(template)[1], regressor.T)
        arrays = {
            "template": template[kept].astype(np.float32),
            "faces": faces.astype(np.uint16),
            "shape_dirs_10um": np.round(model.shape_dirs[kept, :, :COMPONENTS] * 1e5).astype(np.int16),
            "joint_regressor": merged.T.astype(np.float32),
            "body_weights": model.body_weights[kept].astype(np.float16),
            "finger_weights": fingers[kept].astype(np.float16),
        }
        write_arrays(Path(__file__).with_name(f"lookalike_{name}.npz"), arrays)


if __name__ == "__main__":
    main()
