"""Byte arithmetic on vector registers, written as LLVM IR.

Each operation has a portable form, which is right on any processor. LLVM finds the special
instructions for sums of byte differences and products only where a whole register is summed to
one number. Our lanes belong to different stored vectors, so on x86 and Arm they are asked for by
name, as far as the processor has them.
"""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

Value = Any
"""A value in the IR."""

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))

# x86's instructions, by the bytes in a register.
_SAD = {16: "x86.sse2.psad.bw", 32: "x86.avx2.psad.bw", 64: "x86.avx512.psad.bw.512"}
_PAIRS = {16: "x86.sse2.pmadd.wd", 32: "x86.avx2.pmadd.wd", 64: "x86.avx512.pmaddw.d.512"}
_DOT = {32: "x86.avx512.vpdpbusd.256", 64: "x86.avx512.vpdpbusd.512"}


class Instructions:
    """Emits vector operations for one processor, given as LLVM's triple and feature list."""

    def __init__(self, builder: ir.IRBuilder, triple: str, features: str) -> None:
        has = set(features.split(","))
        self.builder = builder
        self.width = 64 if "+avx512bw" in has else 32 if "+avx2" in has else 16
        """Bytes in a register."""
        self._x86 = triple.startswith("x86_64")
        self._arm = triple.startswith(("aarch64", "arm64"))
        self._vnni = {64: "+avx512vnni", 32: "+avxvnni"}.get(self.width) in has

    def register(self, lane: ir.IntType) -> ir.VectorType:
        """Return the type of one register full of such lanes."""
        return ir.VectorType(lane, self.width * 8 // lane.width)

    def load(self, address: Value, kind: ir.Type, offset: int = 0) -> Value:
        """Read from `offset` bytes past a byte pointer, however it is aligned."""
        return self.builder.load(self._pointer(address, kind, offset), typ=kind, align=1)

    def store(self, value: Value, address: Value, offset: int = 0) -> None:
        """Write to `offset` bytes past a byte pointer, however it is aligned."""
        self.builder.store(value, self._pointer(address, value.type, offset), align=1)

    def prefetch(self, address: Value, offset: int) -> None:
        """Start fetching `offset` bytes past a byte pointer. An invalid address does no harm."""
        kind = ir.FunctionType(ir.VoidType(), [address.type, I32, I32, I32])
        function = cgutils.get_or_insert_function(self.builder.module, kind, "llvm.prefetch.p0")
        read, keep_close, data = I32(0), I32(3), I32(1)
        self.builder.call(function, [self._pointer(address, I8, offset), read, keep_close, data])

    def pick(self, first: Value, second: Value, lanes: Iterable[int]) -> Value:
        """Make a vector from the given lanes of two vectors laid end to end."""
        order = list(lanes)
        return self.builder.shuffle_vector(first, second, ir.VectorType(I32, len(order))(order))

    def repeat(self, scalar: Value, count: int) -> Value:
        """Make a vector of `count` equal lanes."""
        single = self.builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, I32(0))
        return self.pick(single, single, [0] * count)

    def add_neighbours(self, first: Value, second: Value) -> Value:
        """Lay two vectors end to end, and add each even lane to the odd one after it."""
        total = 2 * first.type.count
        even, odd = (self.pick(first, second, range(start, total, 2)) for start in (0, 1))
        return self.builder.add(even, odd)

    def add_differences(self, sums: Value, first: Value, second: Value) -> Value:
        """Add each 8 bytes' absolute differences to the two 32-bit `sums` in the same place."""
        builder = self.builder
        first, second = (builder.bitcast(side, self.register(I8)) for side in (first, second))
        if self._x86:
            found = builder.bitcast(self._call(_SAD[self.width], I64, first, second), sums.type)
        else:
            low, high = self.order(first, second)
            found = self._widen(self._widen(builder.sub(high, low), signed=False), signed=False)
        return builder.add(sums, found)

    def add_products(self, sums: Value, unsigned: Value, signed: Value) -> Value:
        """Add each 4 bytes' products to the 32-bit lane of `sums` in the same place."""
        builder = self.builder
        if self._vnni:
            sides = (builder.bitcast(side, sums.type) for side in (unsigned, signed))
            return self._call(_DOT[self.width], I32, sums, *sides)
        words = self.register(I16)
        unsigned, signed, byte = (
            builder.bitcast(unsigned, words),
            builder.bitcast(signed, words),
            words([8] * words.count),
        )
        for left, right in (
            (unsigned, signed),
            (builder.shl(unsigned, byte), builder.shl(signed, byte)),
        ):
            left, right = builder.lshr(left, byte), builder.ashr(right, byte)
            if self._x86:
                found = self._call(_PAIRS[self.width], I32, left, right)
            else:
                # 255 * -128 still fits 16 bits.
                found = self._widen(builder.mul(left, right), signed=True)
            sums = builder.add(sums, found)
        return sums

    def order(self, first: Value, second: Value) -> tuple[Value, Value]:
        """Return the lesser and the greater of each pair of unsigned lanes."""
        less = self.builder.icmp_unsigned("<", first, second)
        return self.builder.select(less, first, second), self.builder.select(less, second, first)

    def _widen(self, value: Value, *, signed: bool) -> Value:
        """Add neighbouring lanes into half as many of twice the width."""
        count, bits = value.type.count, value.type.element.width
        if self._arm:
            types = f"v{count // 2}i{2 * bits}.v{count}i{bits}"
            name = f"aarch64.neon.{'s' if signed else 'u'}addlp.{types}"
            return self._call(name, ir.IntType(2 * bits), value)
        extend = self.builder.sext if signed else self.builder.zext
        wide = extend(value, ir.VectorType(ir.IntType(2 * bits), count))
        even, odd = (self.pick(wide, wide, range(start, count, 2)) for start in (0, 1))
        return self.builder.add(even, odd)

    def _call(self, name: str, lane: ir.IntType, *arguments: Value) -> Value:
        kind = ir.FunctionType(self.register(lane), [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, arguments)

    def _pointer(self, address: Value, kind: ir.Type, offset: int) -> Value:
        return self.builder.bitcast(self.builder.gep(address, [I64(offset)]), kind.as_pointer())
