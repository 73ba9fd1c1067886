"""A matrix product for the shapes that a tagger meets.

BLAS repacks its right-hand matrix on every call, which costs as much as the product itself when a
time step has few rows. Here `pack` runs once and `accumulate` many times. Every output element is
summed in one fixed order, so a row's result does not depend on the rows around it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic

from auxtag.kernels import kernel
from auxtag.runtime.arrays import Floats

# A tile of 6 x 16 sums fills 12 of the 16 AVX2 registers, or 24 of NEON's 32. AVX-512 needs twice
# the lanes to keep 12 busy. Lanes never meet, so their number changes no result.
TILE_ROWS = 6
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 32 if "+avx512f" in _FEATURES else 16
# A single row has too few sums to keep the processor busy, so it takes this many panels at once.
ROW_SPAN = 3
# This many rows of a packed matrix stay in the level-2 cache.
BLOCK_DEPTH = 104
# Values that lie a multiple of this many bytes apart compete for the same few sets of the cache.
CLASHING_STRIDE = 2048
GATHERED_ROWS = 3 * TILE_ROWS
# A transposed matrix is packed in squares of this side.
SQUARE = 8


VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Call:
    """The arguments of an intrinsic, while LLVM code is emitted for it."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.builder, self.kinds, self.args = context, builder, signature.args, args

    def array(self, argument: int) -> Any:
        """Give an argument as Numba's structure for an array."""
        make = self.context.make_array(self.kinds[argument])
        return make(self.context, self.builder, self.args[argument])

    def element(self, argument: int, *index: Any) -> Any:
        """Give a pointer to one element of an argument."""
        kind, array = self.kinds[argument], self.array(argument)
        return cgutils.get_item_pointer(self.context, self.builder, kind, array, index)

    def lanes(self, argument: int, *index: Any) -> Any:
        """Give a pointer to one vector; the last index counts vectors, not elements."""
        column = self.builder.mul(index[-1], cgutils.intp_t(LANES))
        return self.vector(LANES, argument, *index[:-1], column)

    def vector(self, size: int, argument: int, *index: Any) -> Any:
        """Give a pointer to `size` elements that lie side by side."""
        kind = ir.VectorType(ir.FloatType(), size).as_pointer()
        return self.builder.bitcast(self.element(argument, *index), kind)

    def plus(self, index: Any, step: int) -> Any:
        return self.builder.add(index, cgutils.intp_t(step))


@intrinsic
def _copy_lanes(_: Any, b: Any, k: Any, packed: Any, panel: Any) -> Any:
    """Emit `packed[panel, k] = b[k, panel's lanes]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        call, (_, k, _, panel) = _Call(context, builder, signature, args), args
        lanes = builder.load(call.lanes(0, k, panel), align=4)
        builder.store(lanes, call.lanes(2, panel, k, cgutils.intp_t(0)), align=4)

    return types.void(b, types.intp, packed, types.intp), emit


@intrinsic
def _turn_square(_: Any, b: Any, k: Any, column: Any, packed: Any) -> Any:
    """Emit the packing of the square of `b` that starts at `[k, column]`, where k runs fastest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        call, (_, k, column, _) = _Call(context, builder, signature, args), args
        side, places = range(SQUARE), ir.VectorType(ir.IntType(32), SQUARE)
        vectors = [
            builder.load(call.vector(SQUARE, 0, k, call.plus(column, i)), align=4) for i in side
        ]
        # Each round swaps the two blocks off the diagonal of every square of twice its size.
        for size in (1, 2, 4):
            upper = places([SQUARE + j - size if j & size else j for j in side])
            lower = places([SQUARE + j if j & size else j + size for j in side])
            masks = [lower if i & size else upper for i in side]
            pairs = [(vectors[i & ~size], vectors[i | size]) for i in side]
            vectors = [builder.shuffle_vector(*pairs[i], masks[i]) for i in side]
        lanes = cgutils.intp_t(LANES)
        panel, lane = builder.udiv(column, lanes), builder.urem(column, lanes)
        for i, vector in enumerate(vectors):
            builder.store(vector, call.vector(SQUARE, 3, panel, call.plus(k, i), lane), align=4)

    return types.void(b, types.intp, types.intp, packed), emit


@intrinsic(prefer_literal=True)
def _tile(
    _: Any, height: Any, span: Any, a: Any, packed: Any, out: Any, row: Any, panel: Any
) -> Any:
    """Emit `out += a @ packed` for `height` rows from `row`, and `span` panels from `panel`.

    Numba has no vector type, so this one loop is written in LLVM's, which LLVM lowers to whatever
    the host has. The sizes must be literals: the sums have to be named to live in registers.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        call, (*_, row, panel) = _Call(context, builder, signature, args), args
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(VECTOR, [VECTOR] * 3), f"llvm.fmuladd.v{LANES}f32"
        )
        zero = cgutils.intp_t(0)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        rows = [call.plus(row, i) for i in range(height.literal_value)]
        panels = [call.plus(panel, j) for j in range(span.literal_value)]
        sums = [[cgutils.alloca_once_value(builder, VECTOR(None)) for _ in panels] for _ in rows]
        with cgutils.for_range(builder, builder.extract_value(call.array(2).shape, 1)) as k:
            rights = [builder.load(call.lanes(3, j, k.index, zero), align=4) for j in panels]
            for i, totals in zip(rows, sums, strict=True):
                scalar = builder.load(call.element(2, i, k.index))
                left = builder.insert_element(VECTOR(None), scalar, zero)
                left = builder.shuffle_vector(left, left, first_lane)
                for right, total in zip(rights, totals, strict=True):
                    terms = [left, right, builder.load(total)]
                    builder.store(builder.call(multiply_add, terms), total)
        for i, totals in zip(rows, sums, strict=True):
            for j, total in zip(panels, totals, strict=True):
                target = call.lanes(4, i, j)
                result = builder.fadd(builder.load(target, align=4), builder.load(total))
                builder.store(result, target, align=4)

    return types.void(height, span, a, packed, out, types.intp, types.intp), emit


@kernel
def padded(width: int) -> int:
    """Round a width up to whole panels."""
    return -(-width // LANES) * LANES


@kernel
def pack(b: Floats) -> Floats:
    """Cut `b` [depth, width] into zero-padded panels [panels, depth, LANES]."""
    depth, width = b.shape
    whole = width // LANES
    packed = np.empty((padded(width) // LANES, depth, LANES), np.float32)
    packed[whole:] = 0
    done = 0
    if b.strides[1] == b.itemsize:
        done = whole * LANES
        for k in range(depth):
            for panel in range(whole):
                _copy_lanes(b, k, packed, panel)
    elif b.strides[0] == b.itemsize and depth >= SQUARE:
        done = width - width % SQUARE
        for column in range(0, done, SQUARE):
            for k in range(0, depth, SQUARE):
                _turn_square(b, min(k, depth - SQUARE), column, packed)
    for column in range(done, width):
        for k in range(depth):
            packed[column // LANES, k, column % LANES] = b[k, column]
    return packed


@kernel
def accumulate(a: Floats, packed: Floats, out: Floats) -> None:
    """Add `a @ b` to `out` [rows, padded(width)], given `packed = pack(b)`."""
    for row in range(0, len(a), TILE_ROWS):
        height, first = len(a) - row, 0
        while height == 1 and first + ROW_SPAN <= len(packed):
            _tile(1, ROW_SPAN, a, packed, out, row, first)
            first += ROW_SPAN
        for panel in range(first, len(packed)):
            if height >= TILE_ROWS:
                _tile(6, 1, a, packed, out, row, panel)
            elif height == 5:
                _tile(5, 1, a, packed, out, row, panel)
            elif height == 4:
                _tile(4, 1, a, packed, out, row, panel)
            elif height == 3:
                _tile(3, 1, a, packed, out, row, panel)
            elif height == 2:
                _tile(2, 1, a, packed, out, row, panel)
            else:
                _tile(1, 1, a, packed, out, row, panel)


@kernel
def add_product(a: Floats, b: Floats, out: Floats) -> None:
    """Add `a @ b` to `out` [rows, padded(width)]; `a` and `b` may have any strides."""
    blocks = -(-len(b) // BLOCK_DEPTH)
    for block in range(blocks):
        start, stop = block * len(b) // blocks, (block + 1) * len(b) // blocks
        packed = pack(b[start:stop])
        if a.strides[1] % CLASHING_STRIDE:
            accumulate(a[:, start:stop], packed, out)
            continue
        # Such a transposed `a` would not stay in the cache, so a few rows are gathered first.
        gathered = np.empty((stop - start, GATHERED_ROWS), np.float32)
        for row in range(0, len(a), GATHERED_ROWS):
            rows = a[row : row + GATHERED_ROWS, start:stop]
            for k in range(stop - start):
                for i in range(len(rows)):
                    gathered[k, i] = rows[i, k]
            accumulate(gathered.T[: len(rows)], packed, out[row:])
