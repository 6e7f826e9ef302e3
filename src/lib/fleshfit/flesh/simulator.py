"""A simulation that is stepped from outside, and whose material and loads can change as it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from time import perf_counter

import numpy as np

from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.balance import Balance, Solution, Solver
from fleshfit.flesh.drive import Drive, drives
from fleshfit.flesh.fast_solver import FastSolver
from fleshfit.flesh.frames import Frame
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.loads import Load, Skin
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.stepping import Dynamics, State
from fleshfit.flesh.variance import MotionVariance
from fleshfit.motion.motion import Motion

# Without inertia to steady it, the starting equilibrium takes this many times a step's iterations.
EQUILIBRIUM_EFFORT = 20
CONTACT_ROUNDS = 3  # obstacles are linearised about the last solution
# In flesh that has buckled until elements invert, the usual steps gain energy. BDF2 then takes over for this long.
STEADYING_SECONDS = 2.0


class NoConvergence(FleshfitError):
    """A step failed even when cut. The simulator is still at the last good step."""

    def __init__(self, frame: int, time: float) -> None:
        super().__init__(frame, time)
        self.frame, self.time = frame, time

    def __str__(self) -> str:
        return (
            f"the flesh could not be solved at frame {self.frame} ({self.time:.3f} s); "
            "look for a jump in the motion there, or make the tissue stiffer"
        )


@dataclass
class Effort:
    steps: int = 0
    iterations: int = 0
    cuts: int = 0
    inverted_max: int = 0  # elements, in any one step
    inverted_last: int = 0
    pressed_max: int = 0  # nodes that a load touches, in any one step
    seconds: float = 0.0  # skinning, solving and the colormap's sums


class Simulator:
    """It starts from equilibrium at time `start`. Past the motion's end the body halts, and the flesh settles."""

    def __init__(
        self,
        layer: Layer,
        material: Material,
        motion: Motion,
        settings: SimulationSettings | None = None,
        loads: Sequence[Load] = (),
        start: float = 0.0,
    ) -> None:
        self.layer, self.settings = layer, settings or SimulationSettings()
        self.loads = loads  # may be replaced between steps
        self._solver = _solver(self.settings.solver, layer, material)
        self.set_material(material)
        self.restart(motion, start)

    def set_material(self, material: Material) -> None:
        self.material = material
        self.dynamics = Dynamics(self.layer, material, self.settings)
        self._steadying = self.dynamics.with_spectral_radius(0.0)
        self._skin = Skin(self.layer, material)
        self._solver.set_material(material)

    def restart(self, motion: Motion, start: float = 0.0) -> None:
        """Start again from equilibrium, at the frame nearest to `start`, with an empty colormap."""
        self.motion, self.effort, self._steady_until = motion, Effort(), -np.inf
        self.step_index = round(start * self.settings.frame_rate) * self.settings.steps_per_frame
        coming = drives(self.layer, motion, self.settings.step_seconds, self.step_index)
        drive, following = next(coming), next(coming)
        self._coming = chain([following], coming)
        u = np.zeros((self.layer.free_count, 3))
        for _ in range(CONTACT_ROUNDS if self.loads else 1):
            balance = self.dynamics.equilibrium(drive, u, self._skin.contacts(self.loads, drive, u))
            solved = self._solve(balance, EQUILIBRIUM_EFFORT * self.settings.max_iterations).displacement
            if solved is None:
                raise NoConvergence(self.frame_index, drive.time)
            u = solved
        self.state = self.dynamics.resting(drive, following, u)
        self.effort.iterations = 0
        self.variance = MotionVariance(len(u))
        self.variance.add(u)

    @property
    def time(self) -> float:
        return float(self.state.drive.time)

    @property
    def frame_index(self) -> int:
        return self.step_index // self.settings.steps_per_frame

    @property
    def frame(self) -> Frame:
        return Frame(self.frame_index, self.time, self.state.displacement.value, self.layer, self.material, self.motion)

    @property
    def motion_variance(self) -> np.ndarray:
        """The colormap so far: an RMS in metres for each skin vertex."""
        return self.layer.on_skin(self.variance.rms)

    def advance(self) -> Frame:
        """Step to the next frame."""
        for _ in range(self.settings.steps_per_frame - self.step_index % self.settings.steps_per_frame):
            self.step()
        return self.frame

    def step(self) -> None:
        began = perf_counter()
        drive = next(self._coming)
        if self.effort.inverted_last:
            self._steady_until = self.time + STEADYING_SECONDS
        state = self._reach(self.state, drive, self.settings.step_seconds, self.settings.max_cuts)
        if state is None:
            self._coming = chain([drive], self._coming)
            raise NoConvergence(self.frame_index + 1, drive.time)
        self.state = state
        self.step_index += 1
        self.variance.add(state.displacement.value)
        self.effort.steps += 1
        self.effort.seconds += perf_counter() - began

    def _reach(self, state: State, drive: Drive, step: float, cuts_left: int) -> State | None:
        """The state at `drive`: in one step, or else in two halves."""
        contacts = self._skin.contacts(self.loads, drive, state.displacement.value)
        dynamics = self._steadying if self.time < self._steady_until else self.dynamics
        u = self._solve(dynamics.step(state, drive, step, contacts), self.settings.max_iterations).displacement
        if u is not None:
            return dynamics.advanced(state, drive, step, u)
        if cuts_left == 0:
            return None
        self.effort.cuts += 1
        middle = self._reach(state, state.drive.halfway_to(drive), step / 2, cuts_left - 1)
        return middle and self._reach(middle, drive, step / 2, cuts_left - 1)

    def _solve(self, balance: Balance, max_iterations: int) -> Solution:
        solution = self._solver.solve(balance, max_iterations)
        self.effort.iterations += solution.iterations
        if solution.displacement is not None:
            self.effort.inverted_last = solution.inverted
            self.effort.inverted_max = max(self.effort.inverted_max, solution.inverted)
            pressed = np.count_nonzero(balance.contacts.depths(solution.displacement))
            self.effort.pressed_max = max(self.effort.pressed_max, int(pressed))
        return solution


def _solver(name: str, layer: Layer, material: Material) -> Solver:
    if name == "fast":
        return FastSolver(layer, material)
    from fleshfit.flesh.reference_solver import ReferenceSolver

    return ReferenceSolver(layer, material)
