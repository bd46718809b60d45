"""DTW of one series against ``LANES`` others at once, in float32 SIMD registers.

Numba vectorises loops but cannot keep a tile of sums in registers, so the vectors are explicit
here. LLVM splits them to fit any processor. Taking the costs from a matrix product would be
40% slower, since each would then go through memory.
"""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from tggbench.arrays import Floats, Ints
from tggbench.compiled import jit
from tggbench.metrics.privacy.nearest.bounds import Singles, Terms

LANES = 16
_ROWS = 4
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    pass


_vector = _VectorType("lanes")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _vector(array, types.intp), build


@intrinsic
def _store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _vector), build


@intrinsic
def _repeated(_: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _vector(types.float32), build


@intrinsic
def _add_product(_: Any, total: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, [*arguments[1:], arguments[0]])

    return _vector(_vector, _vector, _vector), build


@intrinsic
def _add_least(_: Any, cost: Any, diagonal: Any, left: Any, above: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, least, *others = arguments
        for other in others:
            least = builder.select(builder.fcmp_ordered("<", least, other), least, other)
        return builder.fadd(total, least)

    return _vector(_vector, _vector, _vector, _vector), build


def in_lanes(candidates: Terms) -> Terms:
    """Up to ``LANES`` candidates, with their values laid out as L x (W + 2) x ``LANES``."""
    block = np.zeros((*candidates.values.shape[1:], LANES), np.float32)
    block[..., : len(candidates.values)] = candidates.values.transpose(1, 2, 0)
    return Terms(block, candidates.lengths)


def warp_lanes(queries: Terms, blocks: list[Terms]) -> Floats:
    """Q x C: DTW with the candidates of each block, a cell costing the dot product of its terms."""
    return np.hstack([_warp(*queries, *block) for block in blocks])


@jit
def _warp(queries: Singles, heights: Ints, block: Singles, lengths: Ints) -> Floats:
    columns, terms = block.shape[:2]
    totals = np.empty((len(queries), len(lengths)))
    # The last four rows of the table: column x row x lane.
    table = np.empty((columns, _ROWS, LANES), np.float32)
    tile = np.empty((terms, _ROWS), np.float32)
    zero, never = _repeated(0.0), _repeated(np.inf)
    for query, height in enumerate(heights):
        table.fill(np.inf)
        for top in range(0, height, _ROWS):
            for row in range(_ROWS):
                for term in range(terms):
                    tile[term, row] = queries[query, min(top + row, height - 1), term]
            diagonal = zero if top == 0 else never
            left0 = left1 = left2 = left3 = never
            for column in range(columns):
                cost0 = cost1 = cost2 = cost3 = zero
                for term in range(terms):
                    theirs = _load(block, (column * terms + term) * LANES)
                    cost0 = _add_product(cost0, _repeated(tile[term, 0]), theirs)
                    cost1 = _add_product(cost1, _repeated(tile[term, 1]), theirs)
                    cost2 = _add_product(cost2, _repeated(tile[term, 2]), theirs)
                    cost3 = _add_product(cost3, _repeated(tile[term, 3]), theirs)
                at = column * _ROWS * LANES
                above = _load(table, at + 3 * LANES)
                cell0 = _add_least(cost0, diagonal, left0, above)
                cell1 = _add_least(cost1, left0, left1, cell0)
                cell2 = _add_least(cost2, left1, left2, cell1)
                cell3 = _add_least(cost3, left2, left3, cell2)
                _store(table, at, cell0)
                _store(table, at + LANES, cell1)
                _store(table, at + 2 * LANES, cell2)
                _store(table, at + 3 * LANES, cell3)
                diagonal, left0, left1, left2, left3 = above, cell0, cell1, cell2, cell3
        for lane, length in enumerate(lengths):
            totals[query, lane] = table[length - 1, (height - 1) % _ROWS, lane]
    return totals
