import tracemalloc

import numpy as np
import pytest

from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import SimulationStopped, simulate, simulate_skin
from fleshfit.flesh.simulator import Simulator
from fleshfit.flesh.specimens import cube, jolt, preview_cube, rigid_motion, slab, top_centre
from fleshfit.flesh.variance import MotionVariance

BLOW = rigid_motion(0.5, lambda t: (0.03 * np.tanh((t - 0.25) / 0.01), 0, 0))


def test_variance_is_the_rms_about_each_points_own_mean():
    variance = MotionVariance(1)
    for angle in np.linspace(0, 6 * np.pi, 300, endpoint=False):
        variance.add(np.array([[5 + 3 * np.sin(angle), 4 * np.cos(angle), 0]]))
    assert variance.rms == pytest.approx(np.sqrt((9 + 16) / 2))


def test_frames_come_at_the_motions_times_whatever_the_step():
    frames, motion = [], jolt(0.33, (0.01, 0, 0), 0.1)
    result = simulate(cube(cells=2), Material(), motion, SimulationSettings(25), on_frame=frames.append)
    np.testing.assert_allclose([frame.time for frame in frames], motion.times(25))
    assert [frame.index for frame in frames] == list(range(result.frames))
    assert result.effort.steps == int(0.33 * 125)


def test_stepping_by_hand_gives_the_same_frames():
    simulator = Simulator(cube(cells=2), Material(), BLOW)
    stepped = [simulator.advance().skin_displacement for _ in range(15)]
    np.testing.assert_array_equal(stepped, simulate_skin(cube(cells=2), Material(), BLOW)[1][1:])


def test_a_swapped_material_takes_over_while_it_runs():
    layer, tilted = slab(), rigid_motion(1.0, turn=lambda time: (0, 0, 1))
    live, stiff = Simulator(layer, Material(), tilted, SimulationSettings(tolerance=0.01)), Material(14e3, 14e3)
    live.set_material(stiff)
    frames = [live.advance() for _ in range(15)]
    expected = Simulator(layer, stiff, tilted).frame.displacement[top_centre(layer)]
    np.testing.assert_allclose(frames[-1].displacement[top_centre(layer)], expected, atol=0.03 * np.abs(expected).max())


def test_stress_at_the_base_carries_the_weight_above():
    layer = slab(0.03, 6)
    frame = Simulator(layer, Material(2e4, 2e4), rigid_motion(0.1, turn=lambda time: (0, 0, np.pi / 2))).frame
    lowest = (layer.tets >= layer.free_count).any(axis=1)
    assert frame.stress[lowest, 0, 1].mean() == pytest.approx(-1000 * 9.81 * 0.0275, rel=0.02)


def test_a_step_that_cannot_converge_is_cut():
    layer, tight = cube(cells=2), {"tolerance": 0.01}
    cut = simulate(layer, Material(), BLOW, SimulationSettings(max_iterations=6, **tight))
    fine = simulate(layer, Material(), BLOW, SimulationSettings(max_cuts=0, **tight))
    assert cut.effort.cuts > 0 and cut.simulated_seconds == 0.5
    assert cut.motion_variance.max() == pytest.approx(fine.motion_variance.max(), rel=0.25)


def test_a_run_that_cannot_go_on_names_the_frame_and_keeps_what_it_had():
    frames, settings = [], SimulationSettings(max_iterations=3, max_cuts=0)
    with pytest.raises(SimulationStopped, match=r"at frame 8 \(0\.2\d+ s\)") as stop:
        simulate(cube(cells=2), Material(), BLOW, settings, on_frame=frames.append)
    partial = stop.value.partial
    assert partial.frames == len(frames) == 8
    assert np.isfinite(partial.motion_variance).all() and partial.motion_variance.max() > 0


def test_memory_does_not_grow_with_the_clip():
    def peak(seconds):
        motion = jolt(seconds, (0.01, 0, 0), 0.1)
        tracemalloc.start()
        simulate(cube(cells=5), Material(), motion)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(0.1)
    assert peak(6.0) < 1.2 * peak(0.6)


def test_the_preview_cube_wobbles_more_when_soft():
    def wobble(young):
        frames, faces = preview_cube(Material(young, young))
        assert faces.max() == frames.shape[1] - 1
        return np.ptp(frames[:, 0] - frames[:, -1], axis=0).max()

    assert wobble(2e3) > 5 * wobble(5e4) > 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: SimulationSettings(frame_rate=0),
        lambda: SimulationSettings(tolerance=float("nan")),
        lambda: SimulationSettings(max_iterations=2.5),
        lambda: SimulationSettings(solver="quick"),
        lambda: Material(young_normal=-1.0),
        lambda: Material(damping_ratio=np.array([0.1, np.nan])),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(FleshfitError):
        make()
