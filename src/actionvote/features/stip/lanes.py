"""Sixteen float32 values that kernels treat as one number.

Left to itself, LLVM does not keep a filter's sums in registers across its taps. With this type the
kernels say so themselves, and stay portable: it is a plain LLVM vector, which becomes one AVX-512
register, two of AVX2 or four of NEON. ``+``, ``-`` and ``*`` work lane by lane, also with a scalar.

Each function's Python body says what it means; its decorator says what is compiled in its place.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from actionvote.runtime.arrays import Floats
from actionvote.runtime.kernels import Function

LANES = 16
Lanes = Floats

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_TYPE = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _compiled_as(emit: Callable[..., Any], returns: Any = _TYPE) -> Callable[[Function], Function]:
    """Compile calls as ``emit(builder, *arguments)``, with every scalar spread over the lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = []
        for kind, value in zip(signature.args, values, strict=True):
            if isinstance(kind, types.Number):
                scalar = context.cast(builder, value, kind, types.float32)
                value = builder.insert_element(_VECTOR(None), scalar, _INT(0))
                value = _shuffle(builder, value, value, [0] * LANES)
            elif isinstance(kind, types.Array):
                value = context.make_array(kind)(context, builder, value)
            arguments.append(value)
        result = emit(builder, *arguments)
        return context.get_dummy_value() if returns is types.none else result

    def register(function: Function) -> Function:
        def typer(first: Any, second: Any = None, third: Any = None) -> Any:
            ours = function.__module__ == __name__ or _TYPE in (first, second)
            return returns if ours else None

        type_callable(function)(lambda context: typer)
        if function.__module__ == __name__:
            lower_builtin(function, types.VarArg(types.Any))(lower)
        else:
            for pair in (_TYPE, _TYPE), (_TYPE, types.Number), (types.Number, _TYPE):
                lower_builtin(function, *pair)(lower)
        return function

    return register


def _shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, LANES)(list(map(int, order))))


def _address(builder: Any, planes: Any, index: Any) -> Any:
    plane, row, column = cgutils.unpack_tuple(builder, index)
    plane_bytes, row_bytes, _ = cgutils.unpack_tuple(builder, planes.strides)
    offset = builder.add(builder.mul(plane, plane_bytes), builder.mul(row, row_bytes))
    start = builder.gep(builder.bitcast(planes.data, cgutils.voidptr_t), [offset])
    first = builder.gep(builder.bitcast(start, planes.data.type), [column])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _emit_total(builder: Any, values: Any) -> Any:
    for half in (8, 4, 2, 1):
        values = builder.fadd(values, _shuffle(builder, values, values, np.arange(LANES) ^ half))
    return builder.extract_element(values, _INT(0))


def _emit_any_above(builder: Any, first: Any, second: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", first, second), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _in_memory(planes: Floats, index: tuple[int, int, int]) -> Lanes:
    buffer: Any = planes.base
    origin = planes.ctypes.data - buffer.ctypes.data
    return np.ndarray(LANES, np.float32, buffer, origin + int(np.dot(index, planes.strides)))


@_compiled_as(lambda builder, *place: builder.load(_address(builder, *place), align=4))
def load(planes: Floats, index: tuple[int, int, int]) -> Lanes:
    """Read along a row from ``(plane, row, column)``. Unchecked: -1 is the margin, not the end."""
    return _in_memory(planes, index).copy()


@_compiled_as(lambda b, p, i, values: b.store(values, _address(b, p, i), align=4), types.none)
def store(planes: Floats, index: tuple[int, int, int], values: Lanes | float) -> None:
    """Write where `load` reads."""
    _in_memory(planes, index)[:] = values


@_compiled_as(lambda builder, values: values)
def spread(value: float) -> Lanes:
    """Put one value in every lane."""
    return np.full(LANES, value, np.float32)


@_compiled_as(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
def larger(first: Lanes, second: Lanes | float) -> Lanes:
    """Take the larger value of each lane."""
    return np.maximum(first, second)


@_compiled_as(lambda b, x, y, z: b.select(b.fcmp_ordered(">", x, y), z, _VECTOR(None)))
def if_above(first: Lanes, second: Lanes | float, values: Lanes) -> Lanes:
    """Keep the values where `first` is the greater, and zero the others."""
    return np.where(first > second, values, 0)


def _emit_magnitude(builder: Any, values: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fabs.v{LANES}f32")
    return builder.call(function, [values])


@_compiled_as(_emit_magnitude)
def magnitude(values: Lanes) -> Lanes:
    """Drop the signs."""
    return np.abs(values)


@_compiled_as(lambda b, x: b.sitofp(b.fptosi(x, ir.VectorType(_INT, LANES)), _VECTOR))
def floor(values: Lanes) -> Lanes:
    """Drop the fractions of positive values."""
    return np.floor(values)


@_compiled_as(_emit_any_above, types.boolean)
def any_above(first: Lanes, second: Lanes | float) -> bool:
    """Tell whether `first` is the greater in any lane."""
    return bool(np.any(first > second))


@_compiled_as(_emit_total, types.float32)
def total(values: Lanes) -> float:
    """Sum the lanes."""
    return float(values.sum())


@_compiled_as(lambda b, x, y: _shuffle(b, x, y, range(0, 2 * LANES, 2)))
def evens(first: Lanes, second: Lanes) -> Lanes:
    """Take every second one of 32 values."""
    return np.concatenate([first, second])[::2]


_WOVEN = np.arange(2 * LANES).reshape(2, LANES).T.ravel()


@_compiled_as(lambda b, x, y: _shuffle(b, x, y, _WOVEN[:LANES]))
def weave_low(even: Lanes, odd: Lanes) -> Lanes:
    """Alternate the first halves of two runs."""
    return np.concatenate([even, odd])[_WOVEN[:LANES]]


@_compiled_as(lambda b, x, y: _shuffle(b, x, y, _WOVEN[LANES:]))
def weave_high(even: Lanes, odd: Lanes) -> Lanes:
    """Alternate the second halves of two runs."""
    return np.concatenate([even, odd])[_WOVEN[LANES:]]


for _operator, _emit in (
    (operator.add, ir.IRBuilder.fadd),
    (operator.iadd, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
):
    _compiled_as(_emit)(_operator)
