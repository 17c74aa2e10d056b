import numba
import numpy as np

from actionvote.features.stip import lanes
from actionvote.features.stip.planes import new_planes


def use_everything(source, out):
    a, b = lanes.load(source, (1, 0, -3)), lanes.load(source, (0, 1, 5))
    results = (
        2 * a + b * a - 0.5,
        lanes.larger(a, b),
        lanes.if_above(a, 0, b),
        lanes.floor(lanes.magnitude(a)),
        lanes.evens(a, b),
        lanes.weave_low(a, b),
        lanes.weave_high(a, b),
        lanes.spread(lanes.total(a)),
        lanes.spread(1.0 if lanes.any_above(a, 0) else 0.0),
        lanes.spread(1.0 if lanes.any_above(a, a) else 0.0),
    )
    for row in range(len(results)):
        lanes.store(out, (0, row, 0), results[row])


def test_compiled_lanes_do_what_their_python_bodies_say():
    source, compiled, plain = new_planes(2, 2, 21), new_planes(1, 10, 16), new_planes(1, 10, 16)
    source[:] = np.random.default_rng(0).normal(0, 5, source.shape)
    numba.njit(use_everything)(source, compiled)
    use_everything(source, plain)
    np.testing.assert_allclose(compiled, plain, rtol=1e-5)
    np.testing.assert_array_equal(compiled[0, 5, 6::2], source[1, 0, :5])
