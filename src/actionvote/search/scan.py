"""The kernel that compares queries with stored vectors and keeps the nearest.

Stored vectors lie in panels of 32, interleaved: a few values of the first vector, the same few
of the second, and so on. A register then holds a slice of many vectors, each lane sums one
vector's distance, and nothing has to be summed across a register. Four queries meet a panel at
once, so that each load is used four times.

L1 takes slices of 8 values. L2 takes slices of 4, and processors multiply unsigned bytes by
signed ones, so it uses::

    |x - q|^2 = 2 x.(127 - q) + x.(x - 254) + q.q

whose last two terms, the *biases*, are computed beforehand. All arithmetic is exact.

A candidate is one 64-bit key, its distance above its row. Keys are totally ordered, so the
nearest do not depend on the order in which they are met.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from actionvote.runtime.arrays import Bytes, Ints
from actionvote.runtime.instructions import I8, I32, I64, Instructions, Value
from actionvote.runtime.kernels import kernel

PANEL = 32
"""Stored vectors in a panel."""
TEAM = 4
"""Queries that meet a panel together."""
SLICE = {"l1": 8, "l2": 4}
"""Values of one vector that lie side by side in a panel."""
KEYS = 8
"""Keys that are moved at once: a row of keys has a multiple of this many."""

_AHEAD = 4096
"""Bytes. A processor's own prefetcher takes too long to notice that a short list is being read."""

_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic


@kernel
def scan_lists(
    panels: Bytes,
    biases: Ints,
    rows: Ints,
    starts: Ints,
    queries: Bytes,
    query_biases: Ints,
    probes: Ints,
    k: int,
    keys: Ints,
) -> None:
    """Merge into each query's sorted `keys` the vectors of the lists that it probes."""
    # The queries are sorted by list, so that a list comes from memory once for all of them.
    ends = np.zeros(len(starts), np.int64)
    for query in range(len(probes)):
        for place in range(probes.shape[1]):
            if probes[query, place] >= 0:
                ends[probes[query, place] + 1] += 1
    for number in range(1, len(ends)):
        ends[number] += ends[number - 1]
    visitors = np.empty(ends[len(ends) - 1], np.int32)
    for query in range(len(probes)):
        for place in range(probes.shape[1]):
            number = probes[query, place]
            if number >= 0:
                visitors[ends[number]] = query
                ends[number] += 1

    distances = np.empty((TEAM, PANEL), np.int32)
    begin = 0
    for number in range(len(starts) - 1):
        last = ends[number] - 1
        for first in range(begin, last + 1, TEAM):
            team = (
                visitors[first],
                visitors[first + (first < last)],
                visitors[first + 2 * (first + 1 < last)],
                visitors[first + 3 * (first + 2 < last)],
            )
            for panel in range(starts[number], starts[number + 1]):
                _measure(panels, biases, panel, queries, team, distances)
                for member in range(TEAM):
                    if first + member > last:
                        break
                    query = visitors[first + member]
                    bias = query_biases[query]
                    near = _within(distances, member, (keys[query, k - 1] >> 32) - bias)
                    while near:
                        slot = trailing_zeros(near)
                        near &= near - 1
                        if rows[panel, slot] >= 0:
                            distance = distances[member, slot] + bias
                            _insert(keys, query, distance << 32 | rows[panel, slot])
        begin = last + 1


def emit_distances(
    emit: Instructions,
    metric: str,
    slices: Value,
    panel: Value,
    biases: Value,
    queries: Sequence[Value],
    distances: Value,
) -> None:
    """Emit code that fills ``distances[query, slot]`` for one panel, less the query's bias."""
    builder, size, lanes = emit.builder, SLICE[metric], emit.register(I32)
    add = emit.add_differences if metric == "l1" else emit.add_products
    # Two registers of the panel at a time: eight running sums fit any processor's registers.
    for start in range(0, PANEL * size, 2 * emit.width):
        sums = [
            [cgutils.alloca_once_value(builder, lanes(None)) for _ in range(2)] for _ in queries
        ]
        with cgutils.for_range(builder, slices) as loop:
            line = builder.gep(panel, [builder.mul(loop.index, I64(PANEL * size))])
            emit.prefetch(line, start + _AHEAD)
            stored = [emit.load(line, lanes, start + half * emit.width) for half in range(2)]
            for query, pair in zip(queries, sums, strict=True):
                address = builder.gep(query, [builder.mul(loop.index, I64(size))])
                values = emit.repeat(emit.load(address, ir.IntType(8 * size)), emit.width // size)
                for half, total in zip(stored, pair, strict=True):
                    builder.store(add(builder.load(total), half, values), total)
        offset = 4 * start // size
        for member, pair in enumerate(sums):
            first, second = (builder.load(total) for total in pair)
            if metric == "l1":
                found = emit.add_neighbours(first, second)
            else:
                dots = emit.pick(first, second, range(2 * lanes.count))
                found = builder.add(builder.add(dots, dots), emit.load(biases, dots.type, offset))
            emit.store(found, distances, 4 * PANEL * member + offset)


def emit_insertion(emit: Instructions, keys: Value, count: Value, key: Value) -> None:
    """Emit code that puts a key among `count` sorted ones and drops the last, without a branch.

    Each place takes the middle one of its old key, the old key before it and the new key.
    """
    builder, kind = emit.builder, ir.VectorType(I64, KEYS)
    new = emit.repeat(key, KEYS)
    before = cgutils.alloca_once_value(builder, kind(None))
    with cgutils.for_range(builder, builder.udiv(count, I64(KEYS))) as loop:
        address = builder.gep(keys, [builder.mul(loop.index, I64(8 * KEYS))])
        old = emit.load(address, kind)
        shifted = emit.pick(builder.load(before), old, range(KEYS - 1, 2 * KEYS - 1))
        emit.store(emit.order(old, emit.order(shifted, new)[1])[0], address)
        builder.store(old, before)


class _Call:
    """The arguments of an intrinsic, and the instructions of the processor it is compiled for."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        triple, _, features = context.codegen().magic_tuple()
        self.emit = Instructions(builder, triple, features)
        self.arguments = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]

    def length(self, array: Any, axis: int) -> Value:
        return self.emit.builder.extract_value(array.shape, axis)

    def row(self, array: Any, index: Value) -> Value:
        """Point to the first byte of ``array[index]``."""
        builder = self.emit.builder
        offset = builder.mul(builder.sext(index, I64), builder.extract_value(array.strides, 0))
        return builder.gep(builder.bitcast(array.data, I8.as_pointer()), [offset])


@_intrinsic
def _measure(
    _: Any, panels: Any, biases: Any, panel: Any, queries: Any, team: Any, distances: Any
) -> Any:
    """Fill `distances` from ``queries[team]`` to one panel, whose shape tells the metric."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        call = _Call(context, builder, signature, arguments)
        panels, biases, panel, queries, team, distances = call.arguments
        members = [call.row(queries, member) for member in cgutils.unpack_tuple(builder, team)]
        for metric, size in SLICE.items():
            with builder.if_then(builder.icmp_signed("==", call.length(panels, 3), I64(size))):
                emit_distances(
                    call.emit,
                    metric,
                    call.length(panels, 1),
                    call.row(panels, panel),
                    call.row(biases, panel),
                    members,
                    call.row(distances, I64(0)),
                )

    return types.void(panels, biases, types.int64, queries, team, distances), generate


@_intrinsic
def _within(_: Any, distances: Any, member: Any, limit: Any) -> Any:
    """Return one bit for each of ``distances[member]``, set where it is at most `limit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Value:
        call = _Call(context, builder, signature, arguments)
        distances, member, limit = call.arguments
        found = call.emit.load(call.row(distances, member), ir.VectorType(I32, PANEL))
        near = builder.icmp_signed("<=", found, call.emit.repeat(limit, PANEL))
        return builder.zext(builder.bitcast(near, ir.IntType(PANEL)), I64)

    return types.int64(distances, types.int64, types.int32), generate


@_intrinsic
def _insert(_: Any, keys: Any, query: Any, key: Any) -> Any:
    """Put `key` in its place among ``keys[query]``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        call = _Call(context, builder, signature, arguments)
        keys, query, key = call.arguments
        emit_insertion(call.emit, call.row(keys, query), call.length(keys, 1), key)

    return types.void(keys, types.int64, types.int64), generate
