"""How a jointed figure moves: joint angles for each action, and the joints that they place.

Angles are degrees from hanging straight down. A limb *swings* forwards and *spreads* sideways.
Lengths are fractions of the figure's height. Every action is a cycle, and its phase is in radians.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from actionvote.runtime.arrays import Floats

Angle = Floats | float
SIDES = np.array([[-1.0], [1.0]])
"""The far limb, then the near one. Values for both limbs are ``(2, time)``."""


class Pose(NamedTuple):
    """Joint angles over time. The defaults are standing at ease."""

    turn: Angle = 35.0
    """0 in profile, 90 facing the camera."""
    lean: Angle = 0.0
    lift: Angle = 0.0
    """How far the lower foot is off the ground."""
    stride: Angle = 0.0
    """The way covered in one cycle."""
    arm_swing: Angle = 0.0
    arm_spread: Angle = 7.0
    elbow_swing: Angle = 8.0
    elbow_spread: Angle = 0.0
    leg_swing: Angle = 0.0
    leg_spread: Angle = 3.0
    knee: Angle = 0.0


def _pulse(phase: Floats) -> Floats:
    """Rise from 0 to 1 and fall again, once a cycle."""
    return np.asarray((1 - np.cos(phase)) / 2)


def _walk(phase: Floats) -> Pose:
    step, passing = SIDES * np.sin(phase), np.maximum(SIDES * np.cos(phase + 0.4), 0)
    return Pose(
        turn=10,
        lean=3,
        stride=0.68,
        arm_swing=-24 * step,
        elbow_swing=20 - 10 * step,
        leg_swing=6 + 24 * step,
        knee=6 + 48 * passing**2,
    )


def _run(phase: Floats) -> Pose:
    step = SIDES * np.sin(phase)
    return Pose(
        turn=10,
        lean=13,
        lift=0.06 * np.sin(phase) ** 2,
        stride=0.95,
        arm_swing=-10 - 42 * step,
        elbow_swing=88,
        leg_swing=16 + 38 * step,
        knee=58 + 44 * SIDES * np.cos(phase + 0.5),
    )


def _jump(phase: Floats) -> Pose:
    flight, crouch = np.maximum(np.sin(phase), 0), np.maximum(-np.sin(phase), 0)
    return Pose(
        turn=25,
        lean=28 * crouch,
        lift=0.16 * flight,
        arm_swing=15 + 50 * np.sin(phase + 0.5),
        elbow_swing=25,
        leg_swing=6 + 52 * crouch,
        knee=12 + 82 * crouch,
    )


def _wave(phase: Floats) -> Pose:
    waving = SIDES > 0
    return Pose(
        turn=85,
        arm_spread=np.where(waving, 120 + 24 * np.sin(phase), 7),
        elbow_spread=np.where(waving, 35 + 32 * np.sin(phase - 0.6), 0),
    )


def _box(phase: Floats) -> Pose:
    punch = np.maximum(SIDES * np.sin(phase), 0) ** 1.5
    return Pose(
        turn=15,
        lean=5 + 6 * np.sin(phase) ** 2,
        arm_swing=15 + 75 * punch,
        elbow_swing=125 - 120 * punch,
        leg_swing=8 - 15 * SIDES,
        knee=18,
    )


def _bend(phase: Floats) -> Pose:
    down = _pulse(phase)
    return Pose(turn=12, lean=95 * down, arm_swing=18 * down, leg_swing=24 * down, knee=26 * down)


def _jack(phase: Floats) -> Pose:
    wide = _pulse(phase)
    return Pose(
        turn=88,
        lift=0.05 * np.sin(phase) ** 2,
        arm_spread=10 + 140 * wide,
        elbow_spread=25 * wide,
        leg_spread=2 + 19 * wide,
    )


MOVES: dict[str, tuple[Callable[[Floats], Pose], float]] = {
    "bend": (_bend, 0.55),
    "box": (_box, 1.2),
    "jack": (_jack, 1.0),
    "jump": (_jump, 1.1),
    "run": (_run, 1.35),
    "walk": (_walk, 0.9),
    "wave": (_wave, 1.3),
}
"""For each action, its pose at a phase, and its usual cycles a second."""


def as_table(pose: Pose, frames: int) -> Floats:
    """Lay a pose out as ``(angles, 2, time)``, in which form poses can be blended."""
    return np.array([np.broadcast_to(angle, (2, frames)) for angle in pose], dtype=float)


def place_joints(table: Floats, *, legs: float) -> dict[str, Floats]:
    """Project the joints onto the picture.

    Parameters
    ----------
    table
        From `as_table`.
    legs
        The legs' part of the height.

    Returns
    -------
    dict
        For each joint, ``(2, time, 2)``: side, time, then x forwards and y downwards from the
        ground below the hips.
    """
    pose, lift = Pose(*np.radians(table)), Pose(*table).lift

    def bone(length: float, swing: Angle, spread: Angle = 0.0) -> Floats:
        forward, sideways = np.sin(swing) * np.cos(spread), SIDES * np.sin(spread)
        x = forward * np.cos(pose.turn) - sideways * np.sin(pose.turn)
        y = np.broadcast_to(np.cos(swing) * np.cos(spread), x.shape)
        return np.stack([length * x, length * y], axis=-1)

    trunk, up, out = 0.81 - legs, np.pi - pose.lean, np.pi / 2
    neck = bone(trunk, up)
    shoulder = bone(trunk - 0.025, up) + bone(0.085, 0.0, out)
    elbow = shoulder + bone(0.17, pose.arm_swing, pose.arm_spread)
    forearm = pose.arm_swing + pose.elbow_swing, pose.arm_spread + pose.elbow_spread
    hip = bone(0.042, 0.0, out)
    knee = hip + bone(legs / 2, pose.leg_swing, pose.leg_spread)
    shin = pose.leg_swing - pose.knee
    ankle = knee + bone(legs / 2, shin, pose.leg_spread)
    joints = {
        "head": neck + bone(0.1, up),
        "neck": neck,
        "shoulder": shoulder,
        "elbow": elbow,
        "hand": elbow + bone(0.17, *forearm),
        "hip": hip,
        "knee": knee,
        "ankle": ankle,
        "toe": ankle + bone(0.06, out + np.minimum(shin, 0) / 2, 0.3),
    }
    height = ankle[..., 1].max(axis=0) + 0.025 + lift
    return {name: joint - height[..., None] * (0, 1) for name, joint in joints.items()}
