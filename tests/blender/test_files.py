"""Blender as the other program: it plays our exports, and reads and writes BVH."""

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.stored import Body
from fleshfit.motion.bvh import read_bvh
from fleshfit.motion.loading import load_motion
from fleshfit.pipeline.exports.animation import export_animation
from fleshfit.pipeline.exports.body import export_body
from motion.bvh_writer import bvh_text
from wobbling import FRAME_RATE, wobbling_frames


def test_blender_plays_the_exports(in_blender, tmp_path, model, z_up):
    body = model.shaped()
    frames = wobbling_frames(body, 6)
    with export_animation(tmp_path, body, FRAME_RATE, ["pc2", "glb"]) as export:
        for frame in frames:
            export.add(frame)
    fitted = Body(model, np.zeros(1), frames[0].motion.poses(0.3)[0])
    export_body(fitted, tmp_path, ["glb"])
    seen = in_blender("import_exports", tmp_path, frame_rate=int(FRAME_RATE), frames=len(frames))
    expected = z_up([frame.skin for frame in frames], body)
    np.testing.assert_allclose(seen["pc2"], expected, atol=2e-6)
    np.testing.assert_allclose(seen["animation"], expected, atol=5e-5)
    np.testing.assert_allclose(seen["body"][0], z_up(fitted.posed().vertices, fitted.posed()), atol=5e-5)


def test_blender_reads_a_bvh_as_we_do_and_we_read_what_it_writes(in_blender, tmp_path, model):
    body = model.shaped()
    text = bvh_text(body, load_motion("run", body).trimmed(0, 0.7), "genesis", "a", scale=1, order="YXZ")
    (tmp_path / "in.bvh").write_text(text)
    bvh = read_bvh(tmp_path / "in.bvh")
    seen = in_blender("convert_bvh", tmp_path, frames=len(bvh.values))
    names = [joint.name for joint in bvh.joints]
    places = bvh.world(set(range(len(names))))[1]
    ours = np.stack([places[names.index(name)] for name in seen["names"]], axis=1)
    np.testing.assert_allclose(ours[..., [0, 2, 1]] * [1, -1, 1], seen["heads"], atol=1e-4)
    before, after = (load_motion(tmp_path / name, body) for name in ("in.bvh", "out.bvh"))
    times = before.times(30)
    turns = before.sample(times)[0] @ after.sample(times)[0].swapaxes(-1, -2)
    assert np.degrees(Rotation.from_matrix(turns.reshape(-1, 3, 3)).magnitude()).max() < 0.1
    np.testing.assert_allclose(after.sample(times)[1], before.sample(times)[1], atol=1e-3)
