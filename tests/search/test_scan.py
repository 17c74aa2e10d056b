"""The scan is right on processors other than this one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import ir

from actionvote.runtime.instructions import I8, I64, Instructions
from actionvote.search.scan import TEAM, emit_distances, emit_insertion
from tests.processors import assembly, without

COMPARISON = """
from numpy.testing import assert_array_equal
from tests.search.plain import noise, plain_search
from actionvote.search.index import build_index

for metric in "l1", "l2":
    for dimension in 1, 64, 90, 162, 1000:
        stored, queries = noise(101, dimension), noise(7, dimension, 1)
        stored[:2] = queries[:2] = [[0], [255]]
        found = build_index(stored, metric=metric).search(queries, 101)
        assert_array_equal(found, plain_search(stored, queries, 101, metric))
"""

# On any x86 processor, runs the forms that other processors get.
PORTABLE = """
from actionvote.runtime import instructions
from actionvote.search import scan
scan.Instructions = lambda builder, *_: instructions.Instructions(builder, "portable", "")
"""


@pytest.mark.parametrize(
    ("features", "prelude"),
    [
        pytest.param(without("avx512vnni", "avxvnni", "avx10"), "", id="no byte products"),
        pytest.param(without("avx512", "avx10"), "", id="no AVX-512"),
        pytest.param(without("avx512", "avxvnni", "avx10"), "", id="AVX2 at most"),
        pytest.param("", "", id="baseline"),
        pytest.param("", PORTABLE, id="portable forms"),
    ],
)
def test_lesser_instruction_sets_give_the_same_answers(features, prelude, tmp_path):
    settings = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": features,
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    subprocess.run(
        [sys.executable, "-c", prelude + COMPARISON],
        env=os.environ | settings,
        cwd=Path(__file__).parents[2],
        check=True,
    )


def scan_assembly(triple, features):
    """Compile the scan's vector code alone, for any target."""
    module = ir.Module()
    kind = ir.FunctionType(ir.VoidType(), [I64, I64] + [I8.as_pointer()] * (3 + TEAM))
    for name in "l1", "l2", "insert":
        function = ir.Function(module, kind, name)
        emit = Instructions(ir.IRBuilder(function.append_basic_block()), triple, features)
        count, key, out, panel, biases, *queries = function.args
        if name == "insert":
            emit_insertion(emit, out, count, key)
        else:
            emit_distances(emit, name, count, panel, biases, queries, out)
        emit.builder.ret_void()
    return assembly(module, triple, features)


@pytest.mark.parametrize(
    ("triple", "features", "instructions"),
    [
        ("aarch64-unknown-linux-gnu", "+neon", ["uabd", "uadalp", "sadalp"]),
        ("x86_64-unknown-linux-gnu", "+avx2", ["vpsadbw", "vpmaddwd", "ymm"]),
        ("x86_64-unknown-linux-gnu", "+avx512bw,+avx512vnni", ["vpsadbw", "vpdpbusd", "zmm"]),
    ],
)
def test_each_target_gets_its_vector_instructions(triple, features, instructions):
    code = scan_assembly(triple, features)
    assert [name for name in instructions if name not in code] == []
