"""The innermost loop of a linear layer, written as LLVM IR: a few rows of bytes times a panel.

Processors without VNNI multiply bytes into 16-bit lanes, and widening each product to 32 bits takes
as long again. So the products are summed where they are. That cannot overflow, because `linear.py`
rounds each `BLOCK` of both factors to a length of at most `LONGEST` in each of two *halves*, and a
product of two vectors is at most that of their lengths. Every processor thus gets the same sums.

Weights are stored with `ZERO` added, as the instructions want one factor unsigned. Each sum starts
at minus what that adds. It may wrap round on the way, and comes back.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from actionvote.runtime.instructions import I8, I16, I32, I64, Instructions, Value

BLOCK = 192
"""Inputs that share a scale. Of every four, the first two are one half and the others the other."""
LONGEST = 181
ZERO = 63
"""Weights reach this far either way, so the sum of two products fits 16 bits too."""
PANEL = 16
"""Outputs whose weights are interleaved, four inputs at a time."""
TEAM, PANELS = 6, 2
"""The rows and the panels of a tile."""

_AHEAD = 2048  # bytes
_F32 = ir.FloatType()

_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic


class ShortSums(Instructions):
    """Emits sums of byte products that are known to fit 16 bits in each half."""

    def __init__(self, builder: ir.IRBuilder, triple: str, features: str) -> None:
        super().__init__(builder, triple, features)
        self._dot = self._arm and "+dotprod" in features.split(",")
        self._wide = self._vnni or self._dot
        self.kind = self.register(I32 if self._wide else I16)
        self.side_by_side = 4 if self._arm else 2
        """Registers of outputs whose sums for a whole team stay in registers."""

    def start(self, halves: Value) -> Value:
        """Spread the two 32-bit numbers at an address over a register of sums."""
        pair = self.load(halves, ir.VectorType(I32, 2))
        if self._wide:
            total = self.add_neighbours(pair, pair)
            return self.pick(total, total, [0] * self.kind.count)
        short = self.builder.trunc(pair, ir.VectorType(I16, 2))
        return self.pick(short, short, [0, 1] * (self.kind.count // 2))

    def add(self, sums: Value, weights: Value, inputs: Value) -> Value:
        """Add the products of two registers of bytes."""
        builder = self.builder
        if self._vnni:
            return self.add_products(sums, weights, inputs)
        if self._dot:
            return self._call("aarch64.neon.sdot.v4i32.v16i8", I32, sums, weights, inputs)
        if self._x86 and self.width > 16:
            name = "avx2.pmadd.ub.sw" if self.width == 32 else "avx512.pmaddubs.w.512"
            return builder.add(sums, self._call(f"x86.{name}", I16, weights, inputs))
        words = ir.VectorType(I16, self.width)
        products = builder.mul(builder.sext(weights, words), builder.sext(inputs, words))
        even, odd = (self.pick(products, products, range(at, self.width, 2)) for at in (0, 1))
        return builder.add(sums, builder.add(even, odd))

    def finish(self, sums: Value) -> Value:
        """Give each output's sum as a float."""
        if not self._wide:
            sums = self._widen(sums, signed=True)
        return self.builder.sitofp(sums, ir.VectorType(_F32, self.width // 4))


def emit_tile(
    emit: ShortSums, blocks: Value, outputs: Value, inputs: list[Value], weights: list[Value]
) -> None:
    """Emit code that adds a tile's products to ``inputs[-1]``, whose rows have `outputs` floats.

    `inputs` are the addresses of a team's bytes, starts, scales and outputs, and `weights` those of
    the panels' bytes and scales.
    """
    builder, floats = emit.builder, ir.VectorType(_F32, emit.width // 4)
    (rows, starts, row_scales, out), (panels, panel_scales) = inputs, weights

    def at(address: Value, index: Value, size: int) -> Value:
        return builder.gep(address, [builder.mul(index, I64(size))])

    def panel_at(address: Value, block: Value, offset: int, size: int) -> Value:
        panel, within = divmod(offset, 4 * PANEL)
        index = builder.add(builder.mul(blocks, I64(panel)), block)
        return builder.gep(at(address, index, size), [I64(within)])

    group = emit.side_by_side * emit.width
    for first in range(0, 4 * PANEL * PANELS, group):
        offsets = range(first, first + group, emit.width)
        with cgutils.for_range(builder, blocks) as block:
            own = at(rows, block.index, TEAM * BLOCK)
            lines = [panel_at(panels, block.index, offset, PANEL * BLOCK) for offset in offsets]
            sums = []
            for row in range(TEAM):
                start = emit.start(builder.gep(at(starts, block.index, 8 * TEAM), [I64(8 * row)]))
                sums.append([cgutils.alloca_once_value(builder, start) for _ in offsets])
            with cgutils.for_range(builder, I64(BLOCK // 4)) as four:
                addresses = [at(line, four.index, 4 * PANEL) for line in lines]
                loaded = [emit.load(address, emit.register(I8)) for address in addresses]
                emit.prefetch(addresses[0], _AHEAD)
                for row, totals in enumerate(sums):
                    word = emit.load(at(own, four.index, 4), I32, row * BLOCK)
                    spread = builder.bitcast(emit.repeat(word, floats.count), emit.register(I8))
                    for line, total in zip(loaded, totals, strict=True):
                        builder.store(emit.add(builder.load(total), line, spread), total)
            for row, totals in enumerate(sums):
                scale = emit.load(at(row_scales, block.index, 4 * TEAM), _F32, 4 * row)
                line = at(out, outputs, 4 * row)
                for offset, total in zip(offsets, totals, strict=True):
                    column = panel_at(panel_scales, block.index, offset, 4 * PANEL)
                    both = builder.fmul(emit.repeat(scale, floats.count), emit.load(column, floats))
                    found = builder.fmul(emit.finish(builder.load(total)), both)
                    emit.store(builder.fadd(emit.load(line, floats, offset), found), line, offset)


@_intrinsic
def add_tile(_: Any, inputs: Any, weights: Any, team: Any, panel: Any) -> Any:
    """Add one team's products with the panels from `panel` on. `linear.py` has the shapes.

    `inputs` and `weights` are tuples of the arrays that `emit_tile` names.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        triple, _, features = context.codegen().magic_tuple()
        (*rounded, out), panels = (
            [
                context.make_array(kind)(context, builder, value)
                for kind, value in zip(kinds, cgutils.unpack_tuple(builder, values), strict=True)
            ]
            for kinds, values in zip(signature.args[:2], arguments[:2], strict=True)
        )
        team, panel = arguments[2:]

        def row(array: Any, index: Value) -> Value:
            offset = builder.mul(index, builder.extract_value(array.strides, 0))
            return builder.gep(builder.bitcast(array.data, I8.as_pointer()), [offset])

        corner = row(out, builder.mul(team, I64(TEAM)))
        corner = builder.gep(corner, [builder.mul(panel, I64(4 * PANEL))])
        emit_tile(
            ShortSums(builder, triple, features),
            builder.extract_value(rounded[0].shape, 1),
            builder.extract_value(out.shape, 1),
            [*(row(array, team) for array in rounded), corner],
            [row(array, panel) for array in panels],
        )

    return types.void(inputs, weights, types.int64, types.int64), generate
