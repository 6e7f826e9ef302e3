"""A motion of the 22 body joints: as frames (`Clip`), and as a smooth function of time (`Motion`)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline
from scipy.spatial.transform import Rotation

from fleshfit.body.model import PosedSkeleton, ShapedBody
from fleshfit.core.errors import FleshfitError
from fleshfit.motion.curves import smooth_curve

# Outside the clip the motion coasts to a halt over about this long.
COASTING_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Clip:
    """Evenly spaced poses, in the form that `ShapedBody.skeleton` takes: metres, Y up, the T-pose at no rotation."""

    quaternions: np.ndarray  # (frames, joints, 4), local rotations as x, y, z, w
    translation: np.ndarray  # (frames, 3)
    frame_rate: float

    @classmethod
    def from_poses(cls, poses: np.ndarray, translation: np.ndarray, frame_rate: float) -> Clip:
        """From rotation vectors (frames, joints, 3)."""
        quaternions = Rotation.from_rotvec(poses.reshape(-1, 3)).as_quat().reshape(len(poses), -1, 4)
        return cls(quaternions, translation, frame_rate)

    def __len__(self) -> int:
        return len(self.translation)

    def __getitem__(self, frames: slice) -> Clip:
        return Clip(self.quaternions[frames], self.translation[frames], self.frame_rate / (frames.step or 1))

    @property
    def rotations(self) -> np.ndarray:
        """(frames, joints, 3, 3)."""
        return _matrices(self.quaternions)

    def with_continuous_signs(self) -> Clip:
        """q and −q are one rotation; only a sequence that never swaps them can be filtered."""
        swaps = np.einsum("fjk,fjk->fj", self.quaternions[1:], self.quaternions[:-1]) < 0
        signs = np.pad(np.cumprod(np.where(swaps, -1, 1), axis=0), [(1, 0), (0, 0)], constant_values=1)
        return replace(self, quaternions=self.quaternions * signs[..., None])

    def motion(self, name: str, cutoff_hz: float | None = None) -> Motion:
        """The smooth motion through these frames, low-pass filtered if a cut-off is given."""
        values = np.hstack([self.translation, self.with_continuous_signs().quaternions.reshape(len(self), -1)])
        duration, rate = (len(self) - 1) / self.frame_rate, self.frame_rate
        if len(self) == 2:
            values, rate = np.linspace(values[0], values[1], 3), 2 * rate
        return Motion(name, duration, self.frame_rate, smooth_curve(values, rate, cutoff_hz))


@dataclass(frozen=True, eq=False)
class Motion:
    """Poses at any time from 0 to `duration` seconds, with continuous velocity and acceleration."""

    name: str
    duration: float
    frame_rate: float  # of the source; the motion itself has no frames
    curve: BSpline  # the translation, then each joint's quaternion

    def times(self, per_second: float) -> np.ndarray:
        """0, 1 / per_second, ... up to the duration."""
        return np.arange(int(self.duration * per_second + 1e-6) + 1) / per_second

    def sample(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Local rotation matrices (..., joints, 3, 3) and translation (..., 3) at `times` (...)."""
        quaternions, translation = self._at(times)
        return _matrices(quaternions), translation

    def poses(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """As `sample`, with rotation vectors (..., joints, 3): what `ShapedBody.posed` takes."""
        quaternions, translation = self._at(times)
        vectors = Rotation.from_quat(quaternions.reshape(-1, 4)).as_rotvec()
        return vectors.reshape(*quaternions.shape[:-1], 3), translation

    def skeleton(self, body: ShapedBody, times: ArrayLike) -> PosedSkeleton:
        return body.skeleton(*self.sample(times))

    def trimmed(self, start: float = 0.0, end: float | None = None) -> Motion:
        """The part between two times, on a clock that starts at 0."""
        end = self.duration if end is None else min(end, self.duration)
        if not 0 <= start < end:
            raise FleshfitError(f"{self.name} lasts {self.duration:.2f} s, and has nothing from {start:g} to {end:g} s")
        return replace(self, duration=end - start, curve=BSpline(self.curve.t - start, self.curve.c, self.curve.k))

    def _at(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        times = np.asarray(times, dtype=float)
        inside = np.clip(times, 0, self.duration)
        values = self.curve(inside)
        if (times != inside).any():
            # Time steppers look a little past the ends, and must find no kink there.
            beyond = COASTING_SECONDS * np.tanh((times - inside) / COASTING_SECONDS)[..., None]
            values += beyond * self.curve(inside, 1) + beyond**2 / 2 * self.curve(inside, 2)
        return values[..., 3:].reshape(*times.shape, -1, 4), values[..., :3]


def _matrices(quaternions: np.ndarray) -> np.ndarray:
    return Rotation.from_quat(quaternions.reshape(-1, 4)).as_matrix().reshape(*quaternions.shape[:-1], 3, 3)
