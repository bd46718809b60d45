import json

import numpy as np
import pytest
from plain_kernel import early_or_late

from tggbench import InputError
from tggbench.cli.kernel import app
from tggbench.kernel import protocols


@pytest.fixture
def run(capsys):
    def run(*arguments):
        app(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr().out

    return run


def test_classify_a_folder(run, tmp_path, monkeypatch):
    monkeypatch.setattr(protocols, "STAGED", protocols.WHOLE)
    monkeypatch.setattr(protocols, "_PUBLISHED_GRAPHS", 10)
    monkeypatch.setattr(protocols, "_PUBLISHED_PENALTIES", np.array([100.0]))
    graphs, classes = early_or_late(20)
    parts = {
        "A": np.vstack([events[:, :2] + 10 * g + 1 for g, events in enumerate(graphs)]),
        "edge_attributes": np.vstack(graphs)[:, 2],
        "graph_indicator": np.arange(200) // 10 + 1,
        "graph_labels": classes,
    }
    for part, table in parts.items():
        np.savetxt(tmp_path / f"mine_{part}.txt", table, "%d", ", ")
    result = json.loads(run("classify", tmp_path, "--set", "layers=2", "--seed", 3, "--json"))
    assert [result[key] for key in ("set", "protocol", "seed")] == ["mine", "nested", 3]
    assert (result["accuracy"], result["accuracy_std"], result["settings"]["layers"]) == (1, 0, 2)
    text = run("classify", tmp_path, "--protocol", "published")
    assert all(words in text for words in ("1.000 ±0.000", "Weisfeiler", "unused", "optimistic"))
    with pytest.raises(InputError, match="Unknown setting 'seed'"):
        run("classify", tmp_path, "--set", "seed=1")


def test_forecast_a_file(run, write):
    rows = [
        f"{u},{v},{t},{1 + (u + v) % 3}\n" for u in range(4) for v in range(4) for t in range(10)
    ]
    fixed = ("--set", "recent=5", "--set", "layers=1")
    unusual = write("src,dst,t,tonnes\n" + "".join(rows), "unusual.csv")
    result = json.loads(run("forecast", unusual, "--weights", "tonnes", "--json", *fixed))
    assert result["baselines"]["repeat_last_step"]["ndcg"] == pytest.approx(1)
    assert result["settings"]["recent"] == 5
    assert "repeat last step" in run(
        "forecast", write("src,dst,t,weight\n" + "".join(rows)), *fixed
    )
    with pytest.raises(InputError, match="--weights COLUMN"):
        run("forecast", unusual)


@pytest.mark.slow
def test_forecast_england_covid(run, dataset):
    dataset("england_covid")
    result = json.loads(run("forecast", "england_covid", "--json"))
    print(json.dumps(result))
    repeated, shared = (baseline["ndcg"] for baseline in result["baselines"].values())
    assert repeated > 0.95 > result["ndcg"] > shared
