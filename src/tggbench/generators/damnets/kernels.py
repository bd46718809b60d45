"""The decoder of ``network``, compiled, to draw one decision after another.

All is float32. A state is the 2 x d array [h; c], and a linear map is one matrix whose last row is
the bias. The tests hold this file's log-probabilities equal to the network's.
"""

from typing import NamedTuple

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.compiled import jit

# As in ``batching.Head``. For plain integers Numba would compile a kernel once for each value.
_ROOT, _LEFT, _RIGHT, _ADD = np.arange(4, dtype="int64")
_MAX_DEPTH = 40
_QUIET_ROWS = 16  # unchanged rows before looking ahead: a short run is slower than its rows
_ONE, _TWO = np.float32(1), np.float32(2)
_NORM_EPSILON = 1e-5


class RowWeights(NamedTuple):
    """The Transformer's maps are stacked by layer."""

    project: AnyArray
    merge: AnyArray
    expand: AnyArray
    contract: AnyArray
    root_hidden: AnyArray
    root_output: AnyArray
    start: AnyArray
    heads: int


class TreeWeights(NamedTuple):
    """The maps of the five heads are stacked."""

    up: AnyArray
    left: AnyArray
    middle: AnyArray
    right: AnyArray
    head_hidden: AnyArray
    head_output: AnyArray
    leaves: AnyArray
    bit_embedding: AnyArray
    codes: AnyArray


@jit
def _put(target: AnyArray, source: AnyArray) -> None:
    """``target[:] = source``, which Numba takes seconds to compile."""
    for k in range(source.size):
        target.flat[k] = source.flat[k]


@jit
def _add(target: AnyArray, source: AnyArray) -> None:
    for k in range(source.size):
        target.flat[k] += source.flat[k]


@jit
def _linear(x: AnyArray, weights: AnyArray) -> AnyArray:
    result = np.empty((len(x), weights.shape[1]), np.float32)
    if len(x) == 1:  # a matrix product would first repack the weights
        np.dot(x[0], weights[:-1], result[0])
    else:
        np.dot(x, weights[:-1], result)
    for row in range(len(x)):
        _add(result[row], weights[-1])
    return result


@jit
def _joined(first: AnyArray, second: AnyArray) -> AnyArray:
    result = np.empty((len(first), first.shape[1] + second.shape[1]), np.float32)
    for row in range(len(first)):
        _put(result[row], first[row])
        _put(result[row][first.shape[1] :], second[row])
    return result


@jit
def _perceptron(x: AnyArray, hidden: AnyArray, output: AnyArray) -> AnyArray:
    inner = _linear(x, hidden)
    for k in range(inner.size):  # ELU, without a branch to mispredict
        value, zero = inner.flat[k], np.float32(0)
        inner.flat[k] = max(value, zero) + np.exp(min(value, zero)) - _ONE
    return _linear(inner, output)


@jit
def _normalised(x: AnyArray) -> AnyArray:
    result, width = x.copy(), x.shape[1]
    for row in range(len(x)):
        mean = variance = 0.0
        for k in range(width):
            mean += x[row, k]
        mean /= width
        for k in range(width):
            variance += (x[row, k] - mean) * (x[row, k] - mean)
        scale = 1 / np.sqrt(variance / width + _NORM_EPSILON)
        for k in range(width):
            result[row, k] = (x[row, k] - mean) * scale
    return result


@jit
def _sigmoid(x: np.float32) -> np.float32:
    return np.float32(_ONE / (_ONE + np.exp(-x)))


@jit
def _cell(weights: AnyArray, first: AnyArray, second: AnyArray) -> AnyArray:
    """``second`` is another state, an input of 1 x d, or 1 x 0 for neither."""
    width = first.shape[1]
    gates = _linear(_joined(first[:1], second[:1]), weights)[0]
    result = first.copy()
    for k in range(width):  # tanh(x) = 2 sigmoid(2x) - 1, which is quicker
        c = _sigmoid(gates[k]) * (_TWO * _sigmoid(_TWO * gates[2 * width + k]) - _ONE)
        c += _sigmoid(gates[3 * width + k]) * first[1, k]
        if len(second) == 2:
            c += _sigmoid(gates[4 * width + k]) * second[1, k]
        result[0, k] = _sigmoid(gates[width + k]) * (_TWO * _sigmoid(_TWO * c) - _ONE)
        result[1, k] = c
    return result


@jit
def _attend(projected: AnyArray, cache: AnyArray, first: int) -> AnyArray:
    """Causal attention from position ``first``. ``cache`` is 2 x heads x length x head width."""
    count, (_, heads, _, size) = len(projected), cache.shape
    width, scale = heads * size, np.float32(1 / np.sqrt(size))
    result = np.empty((count, width), np.float32)
    scores, mixed = np.empty(first + count, np.float32), np.empty(size, np.float32)
    for row in range(count):
        seen = first + row + 1
        weights = scores[:seen]
        for head in range(heads):
            own, keys, values = projected[row][head * size :], cache[0, head], cache[1, head]
            _put(keys[seen - 1], own[width : width + size])
            _put(values[seen - 1], own[2 * width : 2 * width + size])
            np.dot(keys[:seen], own[:size], weights)
            highest, total = weights[0], np.float32(0)
            for k in range(seen):
                highest = max(highest, weights[k])
            for k in range(seen):
                weights[k] = np.exp((weights[k] - highest) * scale)
                total += weights[k]
            np.dot(weights, values[:seen], mixed)
            for k in range(size):
                result[row, head * size + k] = mixed[k] / total
    return result


@jit
def _root_states(
    weights: RowWeights, x: AnyArray, encoded: AnyArray, cache: AnyArray, first: int
) -> AnyArray:
    """top.h for a run of tokens. Their keys and values replace any cached from ``first`` on."""
    for layer in range(len(cache)):
        attended = _attend(_linear(_normalised(x), weights.project[layer]), cache[layer], first)
        _add(x, _linear(attended, weights.merge[layer]))
        inner = _linear(_normalised(x), weights.expand[layer])
        for k in range(inner.size):
            inner.flat[k] = max(inner.flat[k], np.float32(0))
        _add(x, _linear(inner, weights.contract[layer]))
    return _perceptron(_joined(_normalised(x), encoded), weights.root_hidden, weights.root_output)


@jit
def _count(old: Ints, first: int, end: int) -> int:
    return int(np.searchsorted(old, end) - np.searchsorted(old, first))


@jit
def _decide(
    tree: TreeWeights, head: int, h: AnyArray, old: Ints, cuts: Ints, chance: float
) -> tuple[bool, float]:
    """Whether a half of ``cuts`` changes, by the uniform ``chance``, and the log-probability."""
    half = int(head == _RIGHT)
    features = np.empty((1, tree.head_hidden.shape[1] - 1 - h.shape[1]), np.float32)
    for place in range(0, features.shape[1], 3):
        side = 1 - half if place else half
        count = _count(old, cuts[side], cuts[side + 1])
        features[0, place] = np.log1p(count)
        features[0, place + 1] = count > 0
        features[0, place + 2] = np.log1p(cuts[side + 1] - cuts[side] - count)
    if cuts[half + 1] - cuts[half] == 1:
        head = _ADD + _count(old, cuts[half], cuts[half + 1])
    logit = _perceptron(_joined(h, features), tree.head_hidden[head], tree.head_output[head])[0, 0]
    changes = chance < 1 / (1 + np.exp(-np.float64(logit)))
    return changes, -np.logaddexp(0.0, np.float64(-logit if changes else logit))


@jit
def _draw_tree(
    tree: TreeWeights, top: AnyArray, old: Ints, row: int, rng: np.random.Generator, found: Ints
) -> tuple[AnyArray, int, float]:
    """Walk a changed row, with a stack: Numba cannot cache recursion.

    Returns its summary, the number of keys written to ``found``, and the log-probability.
    """
    cuts, in_right = np.empty((_MAX_DEPTH, 3), np.int64), np.empty(_MAX_DEPTH, np.bool_)
    # An interval keeps its left half's top until that half is done, and then its summary.
    kept = np.empty((_MAX_DEPTH, 2, top.shape[1]), np.float32)
    first, end, changed, depth, count, log_p = 0, row, True, -1, 0, 0.0
    while True:
        while changed and end - first > 1:
            depth, middle = depth + 1, (first + end) // 2
            cuts[depth, 0], cuts[depth, 1], cuts[depth, 2] = first, middle, end
            changed, cost = _decide(tree, _LEFT, top[:1], old, cuts[depth], rng.random())
            given = tree.bit_embedding[int(changed) : int(changed) + 1].copy()
            _add(given[0], tree.codes[middle - first])
            top, end, log_p = _cell(tree.left, top, given), middle, log_p + cost
            _put(kept[depth], top)
            in_right[depth] = False
        summary = tree.leaves[1 + _count(old, first, end) if changed else 0]
        if changed:
            found[count] = row * (len(tree.codes) - 1) + first
            count += 1
        while depth >= 0 and in_right[depth]:
            summary, changed, depth = _cell(tree.up, kept[depth], summary), True, depth - 1
        if depth < 0:
            return summary, count, log_p
        first, end = cuts[depth, 1], cuts[depth, 2]
        if changed or end - first > 1:  # a forced leaf needs no state
            coded = summary.copy()
            for part in range(2):
                _add(coded[part], tree.codes[end - first])
            top = _cell(tree.middle, kept[depth], coded)
        _put(kept[depth], summary)
        in_right[depth] = True
        if changed:
            changed, cost = _decide(tree, _RIGHT, top[:1], old, cuts[depth], rng.random())
            log_p += cost
        else:
            changed = True
        if changed and end - first > 1:
            top = _cell(tree.right, top, np.empty((1, 0), np.float32))


@jit
def draw_changes(
    rows: RowWeights,
    tree: TreeWeights,
    encoded: AnyArray,
    offsets: Ints,
    neighbours: Ints,
    blocks: tuple[Ints, Ints, int],
    lookahead: int,
    limit: int,
    rng: np.random.Generator,
) -> tuple[Ints, float]:
    """The keys ``row * N + column`` of the changed pairs, and their log-probability.

    Up to ``lookahead`` rows go through the Transformer together, on the guess that none changes.
    Those after a change are computed again, so the guess costs no exactness. Gives up after the
    row that passes ``limit`` changes.
    """
    (size, width), (starts, firsts, length) = encoded.shape, blocks
    cache = np.empty((len(rows.project), 2, rows.heads, length, width // rows.heads), np.float32)
    before = np.empty((size + 1, 2, width), np.float32)  # g of the row before
    for row in range(size):
        _put(before[row], tree.leaves[0])
    found, cuts = np.empty(limit + size, np.int64), np.empty(3, np.int64)
    count, log_p, quiet = 0, 0.0, 0
    for block in range(len(starts)):
        row = start = starts[block]
        while row < start + length and count <= limit:
            first, guess = row, min(quiet // 2, lookahead) if quiet >= _QUIET_ROWS else 1
            end = min(max(first, firsts[block]) + guess, start + length)
            tokens = np.empty((end - first, width), np.float32)
            for k in range(first, end):
                _put(tokens[k - first], rows.start[0] if k == start else before[k, 0])
                _add(tokens[k - first], tree.codes[size - k])
            tops = _root_states(rows, tokens, encoded[first:end], cache, first - start)
            row, changed = max(first, firsts[block], 1), False
            while row < end and not changed:
                h, old = tops[row - first :][:1], neighbours[offsets[row] : offsets[row + 1]]
                cuts[0], cuts[1], cuts[2] = 0, row, size
                changed, cost = _decide(tree, _ROOT, h, old, cuts, rng.random())
                log_p += cost
                if changed:
                    top = before[row].copy()
                    _put(top[0], h[0])
                    summary, added, cost = _draw_tree(tree, top, old, row, rng, found[count:])
                    _put(before[row + 1], summary)
                    count, log_p = count + added, log_p + cost
                row, quiet = row + 1, 0 if changed else quiet + 1
    return found[:count], log_p
