"""Linking moving blobs into actors' tracks."""

from dataclasses import replace

from actionvote.features.points import Features


class Tracker:
    """Fills in `track`. Feed it a video's stretches in order."""

    def link(self, features: Features) -> Features:
        points, blobs = features.points.copy(), features.blobs.copy()
        points["track"] = blobs["track"] = 0
        return replace(features, points=points, blobs=blobs)
