"""Synthetic clips that only appearance tells apart: a fruit or a leaf, alike but for colour."""

from functools import cache

import cv2
import numpy as np

from actionvote import ActionRecognizer, Example

COLOURS = {"fruit": (255, 30, 20), "leaf": (0, 165, 0)}  # as bright as each other


def swinging(labels, seed, *, frames=30):
    """Swing one thing after another before a backdrop that the seed draws."""
    random = np.random.default_rng(seed)
    backdrop = cv2.resize(random.integers(150, 250, (6, 8, 3), np.uint8), (128, 96))
    video = np.tile(backdrop, (frames * len(labels), 1, 1, 1))
    x, y, pace, phase = random.uniform((50, 40, 3, 0), (78, 56, 4, 6))
    for t, picture in enumerate(video):
        centre = round(x + 16 * np.sin(t / pace + phase)), round(y)
        cv2.circle(picture, centre, 15, COLOURS[labels[t // frames]], -1)
        cv2.circle(picture, centre, 4, (10, 10, 10), -1)
    return video


@cache
def extracted(count=24):
    examples = [
        Example(swinging([label], seed), label, group=str(seed % 3))
        for seed, label in enumerate(list(COLOURS) * (count // 2))
    ]
    return ActionRecognizer(preset="appearance", jobs=1).extract_clips(examples)


def seeing():
    """Give a recogniser in which appearance has a weight."""
    return ActionRecognizer(preset="appearance", jobs=1).fit_clips(extracted())
