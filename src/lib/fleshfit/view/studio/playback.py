"""A motion that loops with its simulation running, and can be paused, moved through, poked and given other tissue."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fleshfit.flesh.simulator import NoConvergence, Simulator
from fleshfit.flesh.variance import MotionVariance
from fleshfit.motion.motion import Clip, Motion
from fleshfit.tissue.flesh import Flesh
from fleshfit.tissue.parameters import Tissue
from fleshfit.view.studio.finger import Finger

SETTLING_SECONDS = 1.5  # for which a paused body's flesh runs on after a poke


class Playback:
    def __init__(self, flesh: Flesh, motion: Motion) -> None:
        self.flesh, self.motion = flesh, motion
        self.simulator = Simulator(flesh.layer, flesh.material, motion)
        self.frame = self.simulator.frame
        self.playing, self.speed = True, 1.0
        self.finger: Finger | None = None
        self._held_at: float | None = None  # the clip's time, while the simulator is on a pose held from there
        self._settling = 0.0
        self._forget_colormap()

    @property
    def time(self) -> float:
        return self.frame.time if self._held_at is None else self._held_at

    @property
    def colormap_progress(self) -> float:
        """The share of the clip that the colormap covers. It always belongs to the present tissue, without pokes."""
        return min(max(self.variance.samples - 1, 0) / self._last_step, 1.0)

    def advance(self) -> None:
        """Go on by one drawn frame, if anything moves."""
        if self.finger and self.finger.gone:
            self.finger, self.simulator.loads = None, ()
        if not (self.playing or self._settling > 0):
            return
        with self._pausing_on_failure():
            if self.simulator.material is not self.flesh.material:  # the last edit found no equilibrium
                self.set_tissue(self.flesh.tissue)
            if self.playing and (self._held_at is not None or self.simulator.step_index >= self._last_step):
                self._interrupt()
                self._restart(self.motion, self._held_at or 0.0)
            elif not self.playing and self._held_at is None:
                self._hold_pose()
            self._step()

    def seek(self, time: float) -> None:
        """To the flesh in equilibrium at that time."""
        self._interrupt()
        with self._pausing_on_failure():
            self._restart(self.motion, float(np.clip(time, 0, self.motion.duration)))

    def set_motion(self, motion: Motion) -> None:
        self.motion, self.playing = motion, True
        self._forget_colormap()
        self.seek(0)

    def set_tissue(self, tissue: Tissue) -> None:
        """A new material takes over in mid-motion. A new thickness is a new layer, which starts in equilibrium."""
        self.flesh, old = self.flesh.with_tissue(tissue), self.simulator
        self._forget_colormap()
        if self.flesh.layer is old.layer and old.step_index > 0:
            old.set_material(self.flesh.material)
            return
        with self._pausing_on_failure():
            self.simulator = Simulator(self.flesh.layer, self.flesh.material, old.motion, start=old.time)

    def press(self, vertex: int) -> None:
        self.finger, self._settling = Finger(self.flesh.layer, vertex), SETTLING_SECONDS

    def release(self) -> None:
        if self.finger:
            self.finger.held = False

    @property
    def _last_step(self) -> int:
        return max(int(self.motion.duration / self.simulator.settings.step_seconds + 1e-6), 1)

    def _step(self) -> None:
        simulator, settings = self.simulator, self.simulator.settings
        steps = max(round(self.speed * settings.steps_per_frame), 1)
        if self.playing:
            steps = min(steps, self._last_step - simulator.step_index)
        seconds = steps * settings.step_seconds
        if self.finger and steps > 0:
            simulator.loads, self._settling = [self.finger.press(self.frame, seconds)], SETTLING_SECONDS
        if self._settling > 0:
            self._settling -= seconds
            self._interrupt()
        elif self.variance.samples == 0:
            self.variance.add(simulator.state.displacement.value)
        for _ in range(steps):
            simulator.step()
            if self.variance.samples and self.colormap_progress < 1:
                self.variance.add(simulator.state.displacement.value)

    def _hold_pose(self) -> None:
        time = self.time
        pose, translation = self.motion.poses([time, time])
        self._restart(Clip.from_poses(pose, translation, 1.0).motion("held pose"), 0.0)
        self._held_at = time

    def _restart(self, motion: Motion, time: float) -> None:
        self.simulator.loads, self._held_at = (), None
        self.simulator.restart(motion, time)
        self.frame = self.simulator.frame

    def _interrupt(self) -> None:
        """Only an unbroken pass from the clip's start makes a whole colormap: the one that `simulate` gives."""
        if self.colormap_progress < 1:
            self._forget_colormap()

    def _forget_colormap(self) -> None:
        self.variance = MotionVariance(self.flesh.layer.free_count)

    @contextmanager
    def _pausing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except NoConvergence:
            self.playing, self.finger, self._settling, self.simulator.loads = False, None, 0.0, ()
            raise
        finally:
            self.frame = self.simulator.frame
