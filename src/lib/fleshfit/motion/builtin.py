"""The built-in jump, run and jumping jacks. They are composed here, not recorded, and all their values are our choice.

The centre of mass falls freely in flight, and the ground only ever pushes.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.interpolate import BPoly
from scipy.spatial.transform import Rotation

from fleshfit.body.model import ShapedBody
from fleshfit.motion.choreography import FRAME_RATE, SIDES, Choreography, leg_length, perform, turn
from fleshfit.motion.motion import Motion

GRAVITY = 9.81
TYPICAL_LEG = 0.8  # metres; stride and stance grow with the leg, while times and so flight heights do not


def builtin_motion(name: str, body: ShapedBody) -> Motion:
    return perform(name, BUILTIN[name](leg_length(body) / TYPICAL_LEG), body)


def _jump(size: float) -> Choreography:
    """Stand, dip, jump a quarter of a metre, land at four times body weight, and stand again."""
    t, speed, off = _times(3.0), 2.2, 1.12
    on = off + 2 * speed / GRAVITY
    rise = [(0, 0), (0.3, 0), (0.85, -0.25, 0, 9), (off, 0.07, speed, -GRAVITY), (on, 0.07, -speed, -GRAVITY)]
    settle = [(on + 0.06, -0.06, -1.66, 28), (on + 0.25, -0.17, 0, 3), (on + 0.95, 0), (3, 0)]

    def through(dip: float, flight: float, landing: float, rest: float = 0.0) -> np.ndarray:
        flying = [(off + 0.05, flight), (on - 0.1, flight)]
        return _keys(t, [(0, rest), (0.3, rest), (0.8, dip), *flying, (on + 0.28, landing), (on + 1, rest), (3, rest)])

    heel = _keys(t, [(0, 0), (off - 0.14, 0), (off + 0.05, 38), (on - 0.04, 30), (on + 0.09, 0), (3, 0)])
    lean = through(36, 3, 26)
    turns = _trunk(lean, 0 * t)
    for side in SIDES:
        turns |= _arm(side, np.full_like(t, 16), through(-40, 55, 25), through(15, 45, 55, 10))
    return Choreography(
        centre=_path(0, _keys(t, rise + settle), 0.0012 * lean),
        balls={side: _path(sign * 0.03 * size, 0 * t, 0) for side, sign in SIDES.items()},
        heel_raises=dict.fromkeys(SIDES, heel),
        turns=turns,
    )


def _run(size: float) -> Choreography:
    """Six strides at about 3 m/s and 171 steps a minute."""
    stride, contact, speed = 0.7, 0.24, 3.0 * size
    t = _times(6 * stride) + contact / 2
    swing = np.cos(2 * np.pi * (t + 0.08) / stride)  # 1 when the left leg is foremost
    turns = _trunk(np.full_like(t, 9), -5 * swing)
    balls, heels = {}, {}
    for side, sign in SIDES.items():
        phase = (t + (side == "right") * stride / 2) % stride
        front, back = 0.25 * size, 0.25 * size - speed * contact
        ahead = [(0, front, -speed), (contact, back, -speed), (0.36, back - 0.17 * size, 0.1 * size, 32 * size)]
        ahead += [(0.64, front + 0.06 * size, 1.1 * size, -62 * size), (stride, front, -speed)]
        lift = _keys(phase, [(0, 0), (contact, 0), (0.42, 0.22 * size, 0, -20 * size), (stride, 0)])
        balls[side] = _path(-sign * 0.03, lift, _keys(phase, ahead) + speed * t)
        pitch = [(0, -4), (0.06, 0), (0.1, 0), (0.37, 100, 0, -3500), (0.67, -5), (stride, -4)]
        heels[side] = _keys(phase, pitch)
        turns |= _arm(side, np.full_like(t, 18), -12 - 32 * sign * swing, 88 - 14 * sign * swing)
    return Choreography(_path(0, _hops(t, stride / 2, contact) - 0.012 * size, speed * t + 0.02), balls, heels, turns)


def _jumping_jacks(size: float) -> Choreography:
    """Four jacks, one a second."""
    contact = 0.3
    t = _times(4.0) + contact / 2
    stance = _keys(t % 1, [(0, 0.01), (0.27, 0.01), (0.53, 0.24), (0.77, 0.24), (1, 0.01)]) * size
    heel = 17 - 15 * np.cos(4 * np.pi * (t - contact / 2))
    raised = 88 - 72 * np.cos(2 * np.pi * (t - contact / 2))
    turns = _trunk(np.full_like(t, 3), 0 * t)
    for side in SIDES:
        turns |= _arm(side, raised, np.full_like(t, 5), np.full_like(t, 14))
    return Choreography(
        centre=_path(0, _hops(t, 0.5, contact) + 0.035, 0.03),
        balls={side: _path(sign * stance, 0.02 * _in_flight(t, 0.5, contact), 0) for side, sign in SIDES.items()},
        heel_raises=dict.fromkeys(SIDES, heel),
        turns=turns,
    )


BUILTIN: dict[str, Callable[[float], Choreography]] = {"jump": _jump, "run": _run, "jumping_jacks": _jumping_jacks}


def _times(duration: float) -> np.ndarray:
    return np.arange(round(duration * FRAME_RATE) + 1) / FRAME_RATE


def _keys(t: np.ndarray, keys: Sequence[Sequence[float]]) -> np.ndarray:
    """Quintics through keys of time, value, and optionally velocity and acceleration (otherwise 0)."""
    return BPoly.from_derivatives([key[0] for key in keys], [[*key[1:], 0, 0][:3] for key in keys])(t)


def _path(x: np.ndarray | float, y: np.ndarray, z: np.ndarray | float) -> np.ndarray:
    return np.stack(np.broadcast_arrays(x, y, z), axis=1)


def _hops(t: np.ndarray, period: float, contact: float) -> np.ndarray:
    """Height above that at touchdown, when the ground's push is half a sine wave that carries the weight."""
    t = t % period
    push, rate, pushed = GRAVITY * period / 2, np.pi / contact, np.minimum(t, contact)
    gained = push * (pushed - np.sin(rate * pushed) / rate + 2 * (t - pushed))
    return gained - GRAVITY * (period - contact) / 2 * t - GRAVITY * t**2 / 2


def _in_flight(t: np.ndarray, period: float, contact: float) -> np.ndarray:
    return _keys(t % period, [(0, 0), (contact, 0), ((contact + period) / 2, 1), (period, 0)])


def _trunk(lean: np.ndarray, twist: np.ndarray) -> dict[str, Rotation]:
    """The pelvis twists one way and the chest the other, while the head keeps looking ahead."""
    spine = turn("xy", 0.1 * lean, -0.9 * twist)
    neck = turn("xy", -0.3 * lean, 0.85 * twist)
    return {"pelvis": turn("xy", 0.7 * lean, twist), "spine1": spine, "spine2": spine, "spine3": spine} | {
        "neck": neck,
        "head": neck,
    }


def _arm(side: str, raised: np.ndarray, forward: np.ndarray, elbow: np.ndarray) -> dict[str, Rotation]:
    """Degrees sideways from hanging, forward, and of the elbow's bend. The collar takes a share of the lift."""
    lift = SIDES[side] * (raised - 90)
    collar = turn("z", 0.2 * lift + SIDES[side] * 5)
    # A raised arm turns its palm forward, as a shoulder must to get there.
    whole = turn("xzx", -0.45 * np.maximum(raised - 18, 0) ** 2 / 140, lift, -forward)
    return {
        f"{side}_collar": collar,
        f"{side}_shoulder": collar.inv() * whole,
        f"{side}_elbow": turn("y", -SIDES[side] * elbow),
    }
