"""Synthetic clips: jointed figures that act in front of a still, textured background.

Everything follows from seeds. Frames are drawn at 25 a second, and come with the true boxes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from actionvote.demo.poses import MOVES, Pose, as_table, place_joints
from actionvote.errors import UsageError
from actionvote.runtime.arrays import Bytes, Floats
from actionvote.video.frames import RATE

ACTIONS = tuple(MOVES)

_EASE = 0.2  # seconds in which a figure gets into an action or out of it
_SHIFT = 4  # OpenCV draws at a sixteenth of a pixel, so slow limbs glide instead of stepping
_SHIRTS = (178, 52, 48), (30, 92, 170), (22, 116, 92), (112, 62, 150), (190, 92, 20), (44, 52, 66)
_TROUSERS = (38, 50, 82), (48, 48, 54), (78, 62, 48), (52, 72, 66)
_SKINS = (198, 142, 106), (160, 108, 74), (112, 74, 52)
_HAIR = (40, 32, 30)


class Act(NamedTuple):
    """One of `ACTIONS`, done from `start` to `end` in seconds."""

    action: str
    start: float = -np.inf
    end: float = np.inf


@dataclass(frozen=True)
class Actor:
    """A figure in a scene. It stands still between its acts, and may walk out of the picture.

    Attributes
    ----------
    acts
        What it does and when, as `Act` or plain tuples that do not overlap.
    x, ground
        Where its feet are in the first frame, as fractions of the picture's width and height.
    height
        As a fraction of the picture's height.
    direction
        1 faces right, -1 left.
    seed
        Decides its build, clothes, pace and vigour.
    """

    acts: Sequence[tuple[str, float, float]]
    x: float = 0.5
    ground: float = 0.9
    height: float = 0.55
    direction: int = 1
    seed: int = 0


@dataclass(frozen=True)
class Scene:
    """Drawn frames, and the truth about them."""

    frames: Bytes
    """``(time, row, column)``, with a last axis of RGB when in colour."""
    boxes: Floats
    """``(actor, time, 4)`` pixel corners, cut to the picture. NaN while out of view."""


class _Stroke(NamedTuple):
    """A limb that tapers from one round end to the other: ``(time, 2)`` pixels for each end."""

    ends: tuple[Floats, Floats]
    radii: tuple[float, float]
    color: Sequence[float]


def draw_clip(
    action: str,
    *,
    seed: int,
    seconds: float = 2.0,
    size: tuple[int, int] = (160, 120),
    color: bool = False,
) -> Bytes:
    """Draw one figure that does `action` throughout. See `clip_scene`, which has its boxes too.

    Examples
    --------
    >>> draw_clip("wave", seed=0).shape
    (50, 120, 160)
    """
    return clip_scene(action, seed=seed, seconds=seconds, size=size, color=color).frames


def clip_scene(
    action: str,
    *,
    seed: int,
    seconds: float = 2.0,
    size: tuple[int, int] = (160, 120),
    color: bool = False,
) -> Scene:
    """Draw one figure that does `action` throughout.

    `seed` decides the figure, its height and the background, so clips with one seed are like the
    clips of one subject. Place and direction vary with the action too. Walkers and runners pass
    the middle of the picture halfway through the clip.
    """
    height = np.random.default_rng(seed).uniform(0.48, 0.6)
    random = np.random.default_rng([seed, *action.encode()])
    direction, ground = int(random.choice((-1, 1))), random.uniform(0.84, 0.94)
    _, way = _perform([Act(action)], np.arange(round(seconds * RATE)) / RATE, seed)
    covered = direction * way[-1] * height * size[1] / size[0]
    x = 0.5 - covered / 2 if covered else random.uniform(0.3, 0.7)
    actor = Actor([Act(action)], x, ground, height, direction, seed)
    return draw_scene([actor], seconds=seconds, size=size, seed=seed, color=color)


def draw_scene(
    actors: Sequence[Actor],
    *,
    seconds: float,
    size: tuple[int, int] = (320, 120),
    seed: int = 0,
    color: bool = False,
    noise: float = 1.5,
) -> Scene:
    """Draw any number of figures, later ones in front.

    Parameters
    ----------
    size
        Width and height in pixels.
    seed
        Decides the background and the noise.
    noise
        The sensor noise's standard deviation, in grey levels.
    """
    times = np.arange(round(seconds * RATE)) / RATE
    random = np.random.default_rng(seed)
    background = _background(size, random)
    figures = [_figure(actor, times, size) for actor in actors]
    frames = np.empty((len(times), *background.shape[: 3 if color else 2]), np.uint8)
    for number, frame in enumerate(frames):
        picture = background.copy()
        for strokes in figures:
            for stroke in strokes:
                _paint(picture, stroke, number)
        grain = noise * random.standard_normal(picture.shape[:2], dtype=np.float32)
        if color:
            frame[:] = np.clip(picture + grain[..., None] + 0.5, 0, 255)
        else:
            frame[:] = np.clip(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) + grain + 0.5, 0, 255)
    boxes = np.array([_outline(strokes, size) for strokes in figures])
    return Scene(frames, boxes.reshape(len(actors), len(times), 4))


def _perform(
    acts: Sequence[tuple[str, float, float]], times: Floats, seed: int
) -> tuple[Floats, Floats]:
    """Return the table of joint angles, and the way covered so far in heights."""
    random = np.random.default_rng(seed)
    pace, vigour, offset = random.uniform((0.85, 0.88, 0), (1.15, 1.08, 2 * np.pi))
    rest = as_table(Pose(), len(times))
    table, speed = rest.copy(), np.zeros(len(times))
    for action, start, end in acts:
        if action not in MOVES:
            raise UsageError(f"expected one of {', '.join(ACTIONS)}, got {action!r}")
        move, cycles = MOVES[action]
        phase = 2 * np.pi * cycles * pace * (times - max(start, 0)) + offset * (start < 0)
        weight = np.clip(np.minimum(times - start, end - times) / _EASE + 0.5, 0, 1)
        pose = move(phase)
        table += vigour * weight * (as_table(pose, len(times)) - rest)
        speed += vigour * weight * pose.stride * cycles * pace
    return table, (np.cumsum(speed) - speed) / RATE


def _figure(actor: Actor, times: Floats, size: tuple[int, int]) -> list[_Stroke]:
    """Dress the joints, from the far limbs to the near ones."""
    random = np.random.default_rng([actor.seed, 1])
    legs, girth = random.uniform((0.44, 0.85), (0.5, 1.25))
    shirt, trousers, skin = (random.choice(choices) for choices in (_SHIRTS, _TROUSERS, _SKINS))
    table, way = _perform(actor.acts, times, actor.seed)
    scale = actor.height * size[1]
    feet = np.array([actor.x, actor.ground]) * size
    at = {
        name: feet + scale * (joint + way[:, None] * (1, 0)) * (actor.direction, 1)
        for name, joint in place_joints(table, legs=legs).items()
    }
    strokes: list[_Stroke] = []

    def add(a: Floats, b: Floats, radii: tuple[float, float], color: Floats) -> None:
        thick, thin = (radius * girth * scale for radius in radii)
        strokes.append(_Stroke((a, b), (thick, thin), color.tolist()))

    def leg(side: int, light: float) -> None:
        add(at["hip"][side], at["knee"][side], (0.046, 0.034), light * trousers)
        add(at["knee"][side], at["ankle"][side], (0.034, 0.022), light * trousers)
        add(at["ankle"][side], at["toe"][side], (0.022, 0.016), np.array(_HAIR))

    def arm(side: int, light: float) -> None:
        add(at["elbow"][side], at["hand"][side], (0.023, 0.02), light * skin)
        add(at["shoulder"][side], at["elbow"][side], (0.031, 0.026), light * shirt)

    arm(0, 0.8)
    leg(0, 0.8)
    leg(1, 1.1)
    head, neck = at["head"][0], at["neck"][0]
    add(neck, head, (0.022, 0.022), 0.9 * skin)
    for side in (0, 1):
        waist, chest = at["hip"][side], at["shoulder"][side]
        add(
            0.85 * waist + 0.15 * neck, 0.5 * chest + 0.4 * neck + 0.1 * waist, (0.05, 0.055), shirt
        )
    crown = head + 0.14 * (head - neck) - (0.008 * scale * actor.direction, 0)
    add(crown, crown, (0.06 / girth,) * 2, np.array(_HAIR))
    add(head, head, (0.056 / girth,) * 2, skin)
    arm(1, 1.15)
    return strokes


def _paint(picture: Bytes, stroke: _Stroke, frame: int) -> None:
    """Draw a limb as the hull of its two round ends."""
    around = np.exp(2j * np.pi * np.arange(12) / 12).view(float).reshape(-1, 2)
    rims = [end[frame] + r * around for end, r in zip(stroke.ends, stroke.radii, strict=True)]
    corners = ((np.concatenate(rims) - 0.5) * 2**_SHIFT).astype(np.int32)
    cv2.fillConvexPoly(picture, cv2.convexHull(corners), stroke.color, cv2.LINE_AA, _SHIFT)


def _outline(strokes: Sequence[_Stroke], size: tuple[int, int]) -> Floats:
    """Return the figure's box in each frame."""
    ends = np.array([end for stroke in strokes for end in stroke.ends])
    radii = np.array([radius for stroke in strokes for radius in stroke.radii])[:, None, None]
    boxes = np.hstack([(ends - radii).min(axis=0), (ends + radii).max(axis=0)])
    boxes = boxes.clip(0, size * 2)
    return np.where((boxes[:, 2] > boxes[:, 0])[:, None], boxes, np.nan)


def _background(size: tuple[int, int], random: np.random.Generator) -> Bytes:
    """Paint a pale wall with panels and a floor, both mottled at several scales."""
    width, height = size
    wall = random.uniform(196, 222) + random.uniform(-12, 12) * np.array([1, 0.2, -1])
    floor = random.uniform(150, 178) + random.uniform(2, 16) * np.array([1, 0.3, -1])
    horizon = round(height * random.uniform(0.66, 0.76))
    picture = np.empty((height, width, 3), np.float32)
    picture[:horizon], picture[horizon:] = wall, floor
    picture[horizon - max(height // 50, 1) : horizon] = wall - 34
    top, bottom = (height * random.uniform((0.08, 0.36), (0.2, 0.5))).astype(int)
    step = round(height * random.uniform(0.4, 0.7))
    for left in range(int(random.integers(step // 2)), width, step):
        picture[top:bottom, left : left + step * 3 // 5] += random.uniform(-22, 20) + np.array(
            [-8, 0, 10]
        )
    for rows, strength in (3, 5.0), (12, 3.0), (48, 3.0):
        coarse = random.normal(0, strength, (rows, max(rows * width // height, 1)))
        picture += cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)[..., None]
    return cv2.GaussianBlur(picture, (0, 0), 0.6).clip(0, 255).astype(np.uint8)
