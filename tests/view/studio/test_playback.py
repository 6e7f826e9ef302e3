import numpy as np
import pytest

from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.simulation import simulate
from fleshfit.flesh.simulator import NoConvergence, Simulator
from fleshfit.flesh.specimens import rigid_motion
from fleshfit.flesh.variance import relative_error
from fleshfit.tissue.control_points import POINT_NAMES, control_vertices
from fleshfit.view.studio.finger import DENT
from fleshfit.view.studio.playback import Playback


@pytest.fixture
def belly(model):
    return int(control_vertices(model)[0, POINT_NAMES.index("belly")])


def play(playback, frames):
    for _ in range(frames):
        playback.advance()


def colormap_error(playback):
    flesh = playback.flesh
    expected = simulate(flesh.layer, flesh.material, playback.motion).motion_variance
    return relative_error(flesh.layer.on_skin(playback.variance.rms), expected, np.ones(len(expected)))


def test_one_pass_gives_the_colormap_of_simulate_and_then_it_loops(flesh, stride):
    playback = Playback(flesh, stride)
    play(playback, 4)
    assert playback.colormap_progress == 0.5
    play(playback, 6)
    assert playback.colormap_progress == 1 and playback.time == pytest.approx(2 / 30)
    assert colormap_error(playback) < 1e-9


@pytest.mark.parametrize("change", [{"young_normal": 3e4, "young_tangent": 3e4}, {"thickness": 0.01}])
def test_an_edit_takes_over_in_mid_motion_and_the_colormap_follows(flesh, stride, change):
    playback = Playback(flesh, stride)
    play(playback, 11)
    before, time = playback.variance.rms.mean(), playback.time
    playback.set_tissue(flesh.tissue.edited(**change))
    assert playback.time == pytest.approx(time) and playback.colormap_progress == 0
    play(playback, 13)
    assert playback.colormap_progress == 1 and playback.variance.rms.mean() < 0.5 * before
    assert colormap_error(playback) < 1e-3


def test_pausing_freezes_and_slow_motion_takes_smaller_strides(flesh, stride):
    playback = Playback(flesh, stride)
    playback.speed = 0.25
    play(playback, 4)
    playback.playing, frame = False, playback.frame
    play(playback, 2)
    assert playback.frame is frame and playback.time == pytest.approx(1 / 30)


def test_a_poke_on_a_paused_body_dents_it_and_springs_back(flesh, stride, belly):
    playback = Playback(flesh, stride)
    playback.seek(0.1)
    playback.playing, pose = False, playback.frame.skin_without_flesh
    playback.press(belly)
    play(playback, 10)
    assert playback.finger.reading(playback.simulator)[0] > 0.7 * DENT * flesh.layer.thickness[belly]
    playback.release()
    play(playback, 25)
    assert playback.finger is None and np.linalg.norm(playback.frame.skin_displacement[belly]) < 0.004
    assert np.allclose(playback.frame.skin_without_flesh, pose) and playback.time == pytest.approx(0.1)
    playback.playing = True
    playback.advance()
    assert playback.time == pytest.approx(0.1 + 1 / 30) and playback.colormap_progress == 0


def test_the_force_of_a_poke_goes_with_the_moduli(flesh, belly):
    forces = []
    for young in (5e3, 1e4):
        tissue = flesh.tissue.edited(young_normal=young, young_tangent=young)
        playback = Playback(flesh.with_tissue(tissue), rigid_motion(1.0, samples_per_second=10))
        playback.press(belly)
        play(playback, 14)
        forces.append(playback.finger.reading(playback.simulator)[1])
    assert forces[1] / forces[0] == pytest.approx(2, rel=0.1)


def test_the_finger_keeps_up_with_a_runner_across_the_loop(flesh, stride, belly):
    playback = Playback(flesh, stride)
    playback.press(belly)
    play(playback, 5)
    for _ in range(6):
        playback.advance()
        assert playback.finger.reading(playback.simulator)[0] > 0.5 * DENT * flesh.layer.thickness[belly]


def test_rigid_parts_cannot_be_poked(flesh, stride):
    with pytest.raises(FleshfitError, match="rigid"):
        Playback(flesh, stride).press(int(flesh.layer.body.vertices[:, 1].argmax()))


def test_a_failed_step_pauses_and_play_goes_on_afterwards(flesh, stride, monkeypatch):
    def fail(self):
        raise NoConvergence(1, 0.0)

    playback = Playback(flesh, stride)
    with monkeypatch.context() as patch, pytest.raises(NoConvergence):
        patch.setattr(Simulator, "step", fail)
        playback.advance()
    assert not playback.playing
    playback.playing = True
    playback.advance()
    assert playback.time == pytest.approx(1 / 30)
