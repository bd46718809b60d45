"""What trains no network gives the same numbers with and without vector instructions."""

import ast
import json
import os
import platform
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tggbench.metrics.privacy.copying import alike

SOURCE = Path(__file__).parents[1] / "src"
SORTS = ("argsort", "argpartition", "topk")
# Hubs with many leaves, so that most nodes have twins.
_SCRIPT = """
import json
import numpy as np
import tggbench
from tggbench.generators.dymond.fitting import fit_motifs
from tggbench.generators.dymond.sampling import MotifSampler
from tggbench.generators.dymond.settings import DymondSettings
from tggbench.generators.registry import control_names
from tggbench.metrics.privacy.copying import strategy

rng = np.random.default_rng(0)
pages, users = (rng.random(1500) ** 5 * 375).astype(int), rng.integers(1500, 3000, size=1500)
real = tggbench.TemporalGraph(np.column_stack([pages, users, rng.integers(6, size=1500)]))
evaluator = tggbench.Evaluator(real, "quality,temporal,overlap,kernel", device="cpu")
found = {}
samples = {name: tggbench.generator(name).fit(real).sample(1) for name in control_names()}
# Not through the generator, which would import Lightning.
drawn = MotifSampler(fit_motifs(real.linked_events(), 6), 6, DymondSettings(), 1).events()
samples["dymond"] = tggbench.TemporalGraph(drawn)
for name, sample in samples.items():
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
        if not any(name in text for name in SORTS):
            continue
        for call in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)):
            if getattr(call.func, "attr", "") in SORTS:
                is_stable = any("stable" in ast.unparse(keyword) for keyword in call.keywords)
                if not is_stable and "ties" not in text.splitlines()[call.end_lineno - 1]:
                    loose.append(f"{path.name}:{call.lineno}")
    assert loose == []


@given(
    arrays(float, (70, 4), elements=st.sampled_from([0, 0, 1, 2.5])),
    st.integers(1, 70),
    st.integers(0, 2**28),
    st.booleans(),
)
@settings(max_examples=30)
def test_the_nearest_are_those_of_a_stable_sort_with_numpys_lots(rows, count, skipped, is_sparse):
    points, rng = rows[::-1][:count], np.random.default_rng(0)
    rng.bit_generator.advance(skipped // 2)
    lots = rng.random(skipped % 2 + len(rows) * count, np.float32)[skipped % 2 :].reshape(-1, count)
    exact = np.square(rows[:, None] - points).sum(axis=2) + np.float32(1e-5) * lots
    rounding = 1e-12 * rng.normal(size=rows.shape) * (rows > 0)
    with patch.object(alike, "_NOT_WORTH_COMPILING", -np.inf if is_sparse else np.inf):
        found, distances = alike.nearest(rows + rounding, points, skipped)
    assert found.tolist() == np.argsort(exact, kind="stable")[:, :12].tolist()
    assert distances.tolist() == np.sort(exact)[:, :12].tolist()
