"""The joints that all SMPL-family models share. SMPL adds two hands; SMPL+H and SMPL-X add fingers and a face."""

# fmt: off
BODY_JOINTS = (
    "pelvis", "left_hip", "right_hip", "spine1", "left_knee", "right_knee", "spine2", "left_ankle", "right_ankle",
    "spine3", "left_foot", "right_foot", "neck", "left_collar", "right_collar", "head", "left_shoulder",
    "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
)
# fmt: on
BODY_PARENTS = (-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19)
JOINT_INDEX = {name: index for index, name in enumerate(BODY_JOINTS)}

SMPL_JOINTS = (*BODY_JOINTS, "left_hand", "right_hand")
SMPL_PARENTS = (*BODY_PARENTS, JOINT_INDEX["left_wrist"], JOINT_INDEX["right_wrist"])
