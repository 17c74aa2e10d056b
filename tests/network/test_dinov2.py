import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file

from actionvote.network import dinov2
from actionvote.network.weights import load_network, published_file
from tests.network import reference


def cosines(found):
    expected = np.load(reference.STORED).astype(np.float32)[:, :-1]
    tokens = np.vstack([found.whole, found.patches])
    assert_allclose(np.linalg.norm(tokens), np.linalg.norm(expected), rtol=0.02)
    lengths = np.linalg.norm(tokens, axis=1) * np.linalg.norm(expected, axis=1)
    return (tokens * expected).sum(axis=1) / lengths


class Unrounded:
    """The twin of `Linear`."""

    def __init__(self, matrix, bias):
        self.matrix, self.bias = matrix, bias

    of = classmethod(lambda cls, matrix, bias: cls(matrix, bias))
    restore = staticmethod(lambda state, name: state[name])

    def state(self, name):
        return {name: self}

    def __call__(self, inputs):
        return inputs @ self.matrix.T + self.bias


def test_without_rounding_it_gives_the_reference_implementations_output(monkeypatch):
    monkeypatch.setattr(dinov2, "Linear", Unrounded)
    found = dinov2.Network(dinov2.prepare(load_file(published_file())))(reference.picture())
    assert cosines(found).min() > 0.9999
    assert_allclose(found.attention, np.load(reference.STORED)[1:, -1], rtol=0.02, atol=1e-5)


def test_on_bytes_it_stays_near_the_reference():
    found = cosines(load_network()(reference.picture()))
    assert found[0] > 0.98
    assert np.median(found) > 0.97  # The patches of an empty sky stray farther.


def test_chosen_patches_are_what_they_are_among_all():
    every = load_network()(reference.picture())
    some = load_network()(reference.picture(), lambda attention: np.argsort(-attention)[:5])
    assert_array_equal(some.attention, np.sort(every.attention)[::-1][:5])
    assert_allclose(some.patches, every.patches[some.chosen], atol=0.3)


@pytest.mark.parametrize("shape", [(28, 30, 3), (28, 28), (0, 28, 3), (28, 28, 4)])
def test_other_shapes_are_refused(shape):
    with pytest.raises(ValueError, match="whole patches in colour"):
        load_network()(np.zeros(shape, np.uint8))
