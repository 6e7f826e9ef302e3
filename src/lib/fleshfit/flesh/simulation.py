"""A whole clip in one call. Frames go to whoever wants them and are not kept, so memory is flat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.drive import steps_in
from fleshfit.flesh.frames import Frame
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.loads import Load
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulator import Effort, NoConvergence, Simulator
from fleshfit.motion.motion import Motion


@dataclass(frozen=True, eq=False)
class Simulation:
    layer: Layer
    motion_variance: np.ndarray  # (vertices,), RMS in metres
    peak_displacement: float  # metres
    simulated_seconds: float
    frames: int
    effort: Effort

    @property
    def motion_variance_mm(self) -> np.ndarray:
        return 1000 * self.motion_variance

    def report(self) -> dict[str, Any]:
        return {
            "simulated_seconds": self.simulated_seconds,
            "solve_seconds": self.effort.seconds,
            "frames": self.frames,
            "steps": self.effort.steps,
            "cut_steps": self.effort.cuts,
            "iterations_per_step": self.effort.iterations / max(self.effort.steps, 1),
            "moving_tets": len(self.layer.tets),
            "inverted_tets_max": self.effort.inverted_max,
            "inverted_tets_at_end": self.effort.inverted_last,
            "pressed_nodes_max": self.effort.pressed_max,
            "peak_displacement_mm": 1000 * self.peak_displacement,
            "peak_motion_variance_mm": float(self.motion_variance_mm.max()),
        }


class SimulationStopped(FleshfitError):
    """The run could not go on. `partial` has the results up to there."""

    def __init__(self, reason: str, partial: Simulation) -> None:
        super().__init__(reason, partial)
        self.partial = partial

    def __str__(self) -> str:
        return self.args[0]


def simulate(
    layer: Layer,
    material: Material,
    motion: Motion,
    settings: SimulationSettings | None = None,
    loads: Sequence[Load] = (),
    on_frame: Callable[[Frame], object] = lambda frame: None,
) -> Simulation:
    """Run the whole motion. `on_frame` gets the frames at `motion.times(settings.frame_rate)`, as they are solved."""
    simulator = Simulator(layer, material, motion, settings, loads)
    on_frame(simulator.frame)
    try:
        for _ in range(steps_in(motion, simulator.settings.step_seconds)):
            simulator.step()
            if simulator.step_index % simulator.settings.steps_per_frame == 0:
                on_frame(simulator.frame)
    except NoConvergence as error:
        raise SimulationStopped(f"{motion.name}: {error}", _so_far(simulator)) from error
    return _so_far(simulator)


def simulate_skin(
    layer: Layer,
    material: Material,
    motion: Motion,
    settings: SimulationSettings | None = None,
    loads: Sequence[Load] = (),
) -> tuple[Simulation, np.ndarray]:
    """For short clips: also the skin's unposed displacement in every frame, (frames, vertices, 3)."""
    kept: list[np.ndarray] = []
    result = simulate(layer, material, motion, settings, loads, lambda frame: kept.append(frame.skin_displacement))
    return result, np.array(kept)


def _so_far(simulator: Simulator) -> Simulation:
    variance, peak = simulator.motion_variance, simulator.variance.peak
    return Simulation(simulator.layer, variance, peak, simulator.time, simulator.frame_index + 1, simulator.effort)
