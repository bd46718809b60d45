"""What trains no network gives the same numbers with and without vector instructions."""

import ast
import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tggbench.metrics.privacy.copying.signatures import closest

SOURCE = Path(__file__).parents[1] / "src"
# Hubs with many leaves, so that most nodes have twins.
_SCRIPT = """
import json
import numpy as np
import tggbench
from tggbench.generators.registry import control_names
from tggbench.metrics.privacy.copying import strategy

rng = np.random.default_rng(0)
pages, users = (rng.random(1500) ** 5 * 375).astype(int), rng.integers(1500, 3000, size=1500)
real = tggbench.TemporalGraph(np.column_stack([pages, users, rng.integers(6, size=1500)]))
evaluator = tggbench.Evaluator(real, "quality,temporal,overlap,kernel", device="cpu")
found = {}
for name in ["dymond", *control_names()]:
    sample = tggbench.generator(name).fit(real).sample(1)
    found[name] = {"graph": sample.fingerprint}
    if name in ("dymond", "configuration"):
        found[name] |= evaluator.evaluate(sample).scores
found["audit"] = tggbench.audit(real, tggbench.generator("configuration")).scores
strategy._MAX_COMPARED_IN_FULL, strategy._BUSIEST = 10, 100
uniform = tggbench.generator("random").fit(real).sample()
found["large"] = tggbench.evaluate(real, uniform, "overlap").scores
print(json.dumps(found))
"""


def results(**variables):
    ended = subprocess.run(
        [sys.executable, "-c", _SCRIPT], env=os.environ | variables, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout)


def test_samples_and_scores_do_not_depend_on_vector_instructions():
    features = np.show_config(mode="dicts")["SIMD Extensions"].get("found")
    if not features:
        pytest.skip("this processor has no optional vector instructions")
    old_blas = {"OPENBLAS_CORETYPE": "Nehalem"} if platform.machine() == "x86_64" else {}
    fast, plain = results(), results(NPY_DISABLE_CPU_FEATURES=" ".join(features), **old_blas)
    for name, values in fast.items():
        assert plain[name] == pytest.approx(values, abs=1e-7), name


def test_every_sort_fixes_the_order_of_ties_or_says_why_it_need_not():
    loose = []
    for path in SOURCE.rglob("*.py"):
        text = path.read_text()
        for call in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)):
            if getattr(call.func, "attr", "") in ("argsort", "argpartition", "topk"):
                is_stable = any("stable" in ast.unparse(keyword) for keyword in call.keywords)
                if not is_stable and "ties" not in text.splitlines()[call.end_lineno - 1]:
                    loose.append(f"{path.name}:{call.lineno}")
    assert loose == []


@given(arrays(float, (3, 9), elements=st.sampled_from([0, 1, 2.5])), st.integers(1, 9))
def test_the_closest_are_those_of_a_stable_sort(rows, count):
    expected = [sorted(range(9), key=row.__getitem__)[:count] for row in rows]
    rounding = 1e-12 * np.random.default_rng(0).normal(size=rows.shape)
    lots = np.zeros(rows.shape, np.float32)
    found, distances = closest(np.zeros(3), np.zeros(9), rounding - rows / 2, lots, count)
    assert (found.tolist(), distances.tolist()) == (expected, np.sort(rows)[:, :count].tolist())
