"""The examples of docs/python.md, with classes defined on the spot, as a researcher runs them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jupyter_client.manager import run_kernel

ROOT = Path(__file__).parents[1]
_FINDINGS = """
import json
frame = results.to_frame()
best, study = _
found = {"names": list(frame["name"]), "errors": list(frame["summary/error"]), "best": best}
found |= {"trials": len(study.trials), "passed": bool(tggbench.check(Mine))}
json.dump(found, open("found.json", "w"))
"""
AS_WRITTEN = pytest.param(20, marks=pytest.mark.slow)


@pytest.fixture(params=[2, AS_WRITTEN], ids=["on a small file", "as written"])
def cells(request, tmp_path, empty_store):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    text = "\0".join(blocks).replace("tggbench.tune(", "_ = tggbench.tune(")
    if request.param != 20:
        text = text.replace('"collegemsg"', f'"{ROOT}/data/example.csv", bin="1d"')
        text = text.replace("trials=20", f"trials={request.param}")
    shutil.copytree(empty_store, tmp_path / "mlruns")
    compare, latex, tune, score = text.split("\0")
    yield [compare, latex, tune + _FINDINGS, score]

    found = json.loads((tmp_path / "found.json").read_text())
    assert found["names"][:8] == [*["mine"] * 3, *["dymond"] * 3, "theirs", "copy"]
    assert (len(set(found["errors"][:3])), found["errors"][7]) == (3, 0)
    assert (found["trials"], list(found["best"]), found["passed"]) == (
        request.param,
        ["keep"],
        True,
    )
    assert "theirs" in (tmp_path / "report.html").read_text()
    assert "Given the real edges." in (tmp_path / "table.tex").read_text()


def test_in_a_script_with_no_main_guard(cells, tmp_path):
    (tmp_path / "study.py").write_text("\n".join(cells))
    ended = subprocess.run(
        [sys.executable, "study.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.count("| hubs/largest ↓ |") == 1


def test_in_a_jupyter_kernel(cells, tmp_path, monkeypatch):
    for variable in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "jupyter"))
    messages = []
    with run_kernel(cwd=tmp_path) as kernel:
        for cell in [*cells, "results"]:
            reply = kernel.execute_interactive(cell, output_hook=messages.append)["content"]
            assert reply["status"] == "ok", reply["traceback"]
    *bars, table = filter(None, (m["content"].get("data", {}).get("text/html") for m in messages))
    for label in ("Comparing: dymond", "Tuning: trial 1"):
        assert any(bar.startswith("<progress value=") and label in bar for bar in bars)
    assert all(part in table for part in ("<table", ">mine<", "summary/"))
