"""DINOv2-small (Oquab et al. 2023), a vision transformer, for pictures of any whole patches.

Its published parameters are rearranged once: gains and shifts go into the linear layers beside
them, and those are rounded to bytes.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from actionvote.network.functions import gelu, normalize, softmax2
from actionvote.network.linear import Linear
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints

PATCH = 14
"""The side of a patch, in pixels."""
WIDTH = 384
"""The values of a token."""

_LAYERS, _HEADS, _GRID = 12, 6, 37
_MEAN, _SPREAD = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_LINEARS = ("attend", "mix", "widen", "narrow")


class Tokens(NamedTuple):
    """What the network makes of a picture."""

    whole: Floats
    """``(WIDTH,)``: the class token."""
    patches: Floats
    """``(chosen, WIDTH)``."""
    chosen: Ints
    """Their numbers, row by row."""
    attention: Floats
    """How much the class token attends to each of them in the last layer."""


@dataclass(frozen=True)
class _Layer:
    gains: Floats
    """``(2, WIDTH)``: for the inputs of `attend` and of `widen`."""
    attend: Linear
    mix: Linear
    widen: Linear
    narrow: Linear

    def heads(self, tokens: Floats) -> Floats:
        """Give the queries, keys and values: ``(3, heads, tokens, values)``."""
        found = self.attend(normalize(tokens, self.gains[0]))
        return found.reshape(len(tokens), 3, _HEADS, -1).transpose(1, 2, 0, 3)

    def update(self, tokens: Floats, queries: Floats, keys: Floats, values: Floats) -> Floats:
        """Take those tokens through the layer whose `queries` are given."""
        gathered = (_attention(queries, keys) @ values).swapaxes(0, 1)
        tokens = tokens + self.mix(gathered.reshape(tokens.shape))
        gelu(hidden := self.widen(normalize(tokens, self.gains[1])))
        return tokens + self.narrow(hidden)


class Network:
    """Is made from what `prepare` gives. Any number of threads may use it at once."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self._layers = [
            _Layer(
                arrays[f"{layer}.gains"].copy(),
                *(Linear.restore(arrays, f"{layer}.{name}") for name in _LINEARS),
            )
            for layer in range(_LAYERS)
        ]
        self._gain, self._shift = arrays["last"].copy()
        self._places = cache(self._place_patches)

    def __call__(self, picture: Bytes, choose: Callable[[Floats], Ints] | None = None) -> Tokens:
        """Look at ``(row, column, RGB)``.

        `choose` is given the attention to each patch, and names the patches that are wanted. The
        others are spared the last layer.
        """
        rows, columns = (side // PATCH for side in picture.shape[:2])
        if picture.shape != (rows * PATCH, columns * PATCH, 3) or picture.size == 0:
            raise ValueError(f"expected whole patches in colour, got {picture.shape}")
        pixels = picture.reshape(rows, PATCH, columns, -1).swapaxes(1, 2).astype(np.float32)
        patches = pixels.reshape(rows * columns, -1) @ self._arrays["embedding"]
        tokens = np.vstack([self._arrays["class"], patches + self._places(rows, columns)])
        *layers, last = self._layers
        for layer in layers:
            tokens = layer.update(tokens, *layer.heads(tokens))
        queries, keys, values = last.heads(tokens)
        attention = _attention(queries[:, :1], keys).mean(axis=0)[0, 1:]
        chosen = choose(attention) if choose else np.arange(len(attention))
        wanted = np.r_[0, chosen + 1]
        tokens = last.update(tokens[wanted], queries[:, wanted], keys, values)
        tokens = normalize(tokens, self._gain) + self._shift
        return Tokens(tokens[0], tokens[1:], chosen, attention[chosen])

    def _place_patches(self, rows: int, columns: int) -> Floats:
        """Resample the learned positions bicubically, as the reference does."""
        down, across = (
            cv2.resize(np.eye(_GRID, dtype=np.float32), (_GRID, n), interpolation=cv2.INTER_CUBIC)
            for n in (rows, columns)
        )
        lines = (down @ self._arrays["places"].reshape(_GRID, -1)).reshape(rows, _GRID, WIDTH)
        return np.asarray(across @ lines).reshape(-1, WIDTH)


def _attention(queries: Floats, keys: Floats) -> Floats:
    scores: Floats = np.ascontiguousarray(queries @ keys.swapaxes(1, 2))
    softmax2(scores.reshape(-1, scores.shape[2]))
    return scores


def prepare(published: Mapping[str, Floats]) -> dict[str, Array]:
    """Turn the parameters, under their names in the published file, into a `Network`'s."""

    def pair(name: str) -> tuple[Floats, Floats]:
        return published[f"{name}.weight"], published[f"{name}.bias"]

    filters, bias = pair("embeddings.patch_embeddings.projection")
    filters = filters.transpose(2, 3, 1, 0) / _SPREAD[:, None]
    places = published["embeddings.position_embeddings"][0]
    arrays = {
        "embedding": filters.reshape(-1, WIDTH),
        "places": places[1:] + bias - (filters * _MEAN[:, None]).sum(axis=(0, 1, 2)),
        "class": published["embeddings.cls_token"][0] + places[:1],
        "last": np.array(pair("layernorm")),
    }
    for layer in range(_LAYERS):
        own = f"encoder.layer.{layer}"
        query, *others = (pair(f"{own}.attention.attention.{n}") for n in ("query", "key", "value"))
        sharpness = np.full(WIDTH, np.log2(np.e) / np.sqrt(WIDTH / _HEADS), np.float32)
        matrix, shift = map(np.concatenate, zip(_scaled(*query, sharpness), *others, strict=True))
        first, attend = _after_norm(matrix, shift, *pair(f"{own}.norm1"))
        second, widen = _after_norm(*pair(f"{own}.mlp.fc1"), *pair(f"{own}.norm2"))
        mix, narrow = (
            Linear.of(*_scaled(*pair(f"{own}.{name}"), published[f"{own}.layer_scale{n}.lambda1"]))
            for n, name in ((1, "attention.output.dense"), (2, "mlp.fc2"))
        )
        arrays[f"{layer}.gains"] = np.array([first, second])
        for name, linear in zip(_LINEARS, (attend, mix, widen, narrow), strict=True):
            arrays |= linear.state(f"{layer}.{name}")
    return arrays


def _scaled(matrix: Floats, bias: Floats, factors: Floats) -> tuple[Floats, Floats]:
    return matrix * factors[:, None], bias * factors


def _after_norm(matrix: Floats, bias: Floats, gain: Floats, shift: Floats) -> tuple[Floats, Linear]:
    """Fold a norm into the next layer. Inputs and weights then share each input's unevenness
    equally, which makes both lose least in rounding (Xiao et al. 2023)."""
    folded = matrix * gain
    shared = np.sqrt(np.linalg.norm(folded, axis=0) + np.float32(1e-6))
    return shared, Linear.of(folded / shared, bias + matrix @ shift)
