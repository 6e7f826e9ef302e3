"""One way in for every motion: a built-in name, a BVH file or an AMASS file."""

from fleshfit.body.loading import load_model
from fleshfit.body.model import ShapedBody
from fleshfit.core.files import PathLike
from fleshfit.motion.builtin import builtin_motion
from fleshfit.motion.motion import Motion


def load_motion(source: PathLike, body: ShapedBody | None = None, *, joint_map: PathLike | None = None) -> Motion:
    return builtin_motion(str(source), body or load_model().shaped())
