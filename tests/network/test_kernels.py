import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite import ir
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from actionvote.network import functions
from actionvote.network.linear import Linear, round_rows
from actionvote.network.tiles import BLOCK, ZERO, ShortSums, emit_tile
from actionvote.runtime.instructions import I8, I64
from tests.processors import assembly, without


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def plain_product(linear, inputs):
    """Multiply the same rounded numbers in 64 bits."""
    rows, _, scales = round_rows(inputs)
    rows = (rows * scales[..., None].astype(float)).swapaxes(1, 2).reshape(-1, inputs.shape[1])
    weights = (linear.weights.astype(float) - ZERO) * linear.scales[:, :, None, :, None]
    matrix = weights.transpose(0, 3, 1, 2, 4).reshape(len(linear.bias), -1)
    return rows[: len(inputs)] @ matrix.T + linear.bias


def check_hardest_cases():
    """Rows that point along the weights give the largest sums that there can be."""
    matrix = noise(64, 2 * BLOCK)
    matrix[:4] = [[1], [-1], [0], [1e-30]]
    matrix[4:12] = np.sign(matrix[4:12]) * (np.arange(2 * BLOCK) % BLOCK < 4 * np.c_[1:9])
    matrix[12] *= np.arange(2 * BLOCK) % 4 < 2
    linear, inputs = Linear.of(matrix, noise(64)), np.vstack([matrix, -3 * matrix[:13]])
    assert_allclose(linear(inputs), plain_product(linear, inputs), rtol=1e-5, atol=1e-4)


def test_no_sum_overflows():
    check_hardest_cases()


@given(st.integers(1, 14), st.integers(1, 3), st.integers(1, 3), st.integers(0, 99))
def test_a_product_is_near_the_true_one_and_the_same_in_any_batch(rows, tiles, blocks, seed):
    matrix, bias = noise(32 * tiles, BLOCK * blocks, seed=seed), noise(32 * tiles)
    linear, inputs = Linear.of(matrix, bias), noise(rows, BLOCK * blocks, seed=seed + 1)
    found, expected = linear(inputs), inputs @ matrix.T + bias
    assert np.linalg.norm(found - expected) < 0.04 * np.linalg.norm(expected)
    assert_array_equal(linear(inputs[-1:]), found[-1:])


def test_shapes_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="does not divide into tiles"):
        Linear.of(noise(32, 100), noise(32))
    with pytest.raises(ValueError, match="expected rows of 192 values"):
        Linear.of(noise(32, BLOCK), noise(32))(noise(3, 2 * BLOCK))


@pytest.mark.parametrize(
    "features",
    [
        pytest.param(without("avx512vnni", "avxvnni", "avx10"), id="no VNNI"),
        pytest.param(without("avx512", "avxvnni", "avx10"), id="AVX2 at most"),
        pytest.param("", id="baseline"),
    ],
)
def test_lesser_instruction_sets_give_the_same_sums(features, tmp_path):
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    subprocess.run(
        [sys.executable, "-c", "import tests.network.test_kernels as k; k.check_hardest_cases()"],
        env=os.environ | settings | {"NUMBA_CACHE_DIR": str(tmp_path)},
        cwd=Path(__file__).parents[2],
        check=True,
    )


@pytest.mark.parametrize(
    ("triple", "features", "instructions"),
    [
        ("aarch64-unknown-linux-gnu", "+neon", ["smull"]),
        ("aarch64-unknown-linux-gnu", "+neon,+dotprod", ["sdot"]),
        ("x86_64-unknown-linux-gnu", "+avx2", ["vpmaddubsw", "vpaddw", "ymm"]),
        ("x86_64-unknown-linux-gnu", "+avx2,+avxvnni", ["vpdpbusd", "ymm"]),
        ("x86_64-unknown-linux-gnu", "+avx512bw", ["vpmaddubsw", "zmm"]),
        ("x86_64-unknown-linux-gnu", "+avx512bw,+avx512vnni", ["vpdpbusd", "zmm"]),
    ],
)
def test_each_target_gets_its_vector_instructions(triple, features, instructions):
    module = ir.Module()
    kind = ir.FunctionType(ir.VoidType(), [I64, I64] + [I8.as_pointer()] * 6)
    function = ir.Function(module, kind, "tile")
    emit = ShortSums(ir.IRBuilder(function.append_basic_block()), triple, features)
    emit_tile(emit, *function.args[:2], function.args[2:6], function.args[6:])
    emit.builder.ret_void()
    code = assembly(module, triple, features)
    assert [name for name in instructions if name not in code] == []


def test_the_other_functions_match_their_twins():
    rows, gain = noise(5, 77) * np.float32([[0.01], [1], [3], [30], [1000]]), noise(77, seed=1)
    standard = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + 1e-6)
    assert_allclose(functions.normalize(rows, gain), standard * gain, atol=1e-5)
    functions.gelu(found := rows.copy())
    assert_allclose(found, rows * special.ndtr(rows), atol=6e-4)
    functions.softmax2(found := rows.copy())
    assert_allclose(found, special.softmax(rows * np.log(2), axis=1), atol=1e-5)
