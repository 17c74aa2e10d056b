"""Where each value stands in a ``motion`` descriptor.

First come the histograms of a block of cells, ordered (time, row, column, channel, direction).
Direction 0 is right and 2 is down. The channels are:

====  ===========================================================================
0     the grey gradient
1     the flow, less the actor's sideways travel: what the limbs do on the body
2, 3  the gradients of the flow's x and y parts (motion boundaries, Dalal 2006)
4     the gradient of the change between frames, which outlines the silhouette
====  ===========================================================================

Then come the values of `place`, which say where on its actor the point lies and how that actor
moves. Those that change sign in a mirror are stored with both signs, so that mirroring a whole
descriptor is a permutation.
"""

import numpy as np

STRIDE = 2
"""Motion is measured between every second working frame. Such a pair is a stride."""

SIDE, DEPTH = 3, 3
CHANNELS, DIRECTIONS = 5, 8
BINS = CHANNELS * DIRECTIONS
HISTOGRAM_VALUES = DEPTH * SIDE * SIDE * BINS
PLACE_VALUES = 9
VALUES = HISTOGRAM_VALUES + PLACE_VALUES

_direction = np.arange(DIRECTIONS)
_flip_x, _flip_y = (4 - _direction) % DIRECTIONS, -_direction % DIRECTIONS
# Mirroring negates the flow's x part as well as x, so only its gradient's y part changes sign.
_turns = np.stack([_flip_x, _flip_x, _flip_y, _flip_x, _flip_x])
_bins = (_turns + DIRECTIONS * np.arange(CHANNELS)[:, None]).ravel()
_cells = np.arange(HISTOGRAM_VALUES).reshape(DEPTH, SIDE, SIDE, BINS)

MIRROR = np.r_[
    _cells[:, :, ::-1, _bins].ravel(), HISTOGRAM_VALUES + np.r_[1, 0, 3, 2, 4:PLACE_VALUES]
]
"""``descriptors[:, MIRROR]`` describes the left-right mirror image."""

_opposite = (_direction + 4) % DIRECTIONS
_backwards = np.stack([_direction, _opposite, _opposite, _opposite, _direction])
_backward_bins = (_backwards + DIRECTIONS * np.arange(CHANNELS)[:, None]).ravel()

REVERSED = _cells[::-1, :, :, _backward_bins].ravel()
"""The same for the histograms of the video played backwards, in which all flow is opposite."""
SHUFFLED = _cells[[1, 0, 2]].ravel()
"""And for histograms whose first two thirds of time have changed places."""
TRAVEL = np.array([2, 3, 5])
"""The values of `place` that change sign when time is reversed."""
