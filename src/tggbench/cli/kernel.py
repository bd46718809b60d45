"""``kernel classify`` and ``kernel forecast``."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

import tggbench
from tggbench.cli import options
from tggbench.cli.reading import Reading, reads_graph

app = typer.Typer(
    help="Classify graphs, or forecast flows, with the Temp-G3NTK kernel.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)


@app.command()
def classify(
    source: Annotated[
        str, typer.Argument(metavar="SET", help="A *_ct1 set's name, or a folder in its format.")
    ],
    protocol: Annotated[
        str,
        typer.Option(
            metavar="nested|published",
            help="Score on held-out folds, or take the best setting's score as the authors do.",
        ),
    ] = "nested",
    node_labels: Annotated[
        bool, typer.Option("--node-labels", help="Let the kernels see the nodes' labels.")
    ] = False,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Cross-validate an SVM on a set of graphs, beside a Weisfeiler-Lehman baseline."""
    from tggbench.datasets.collections import load_collection
    from tggbench.kernel import classification

    settings = options.parse_assignments(assignments)
    classification.ClassifySettings.checked(settings, "--set")
    result = classification.classify(
        load_collection(source),
        protocol=protocol,
        node_labels=node_labels,
        seed=seed,
        device=device,
        **settings,
    )
    if as_json:
        options.print_json(result)
        return
    columns = {"accuracy": "accuracy"}
    if result.get("accuracy_on_unused_graphs") is not None:
        columns["accuracy_on_unused_graphs"] = "on the unused graphs"
    title = f"{result['set']}: {result['graphs']} graphs, {protocol} protocol"
    _print(title, columns, {"Temp-G3NTK": result, "Weisfeiler-Lehman": result["baseline"]})
    print(f"Always guessing the largest class gives {result['largest_class']:.3f}.")
    if protocol == "published":
        print("The accuracy is the best of 1,200 settings on the same folds, so it is optimistic.")


@app.command()
@reads_graph
def forecast(
    graph: options.Graph,
    seed: Annotated[int, typer.Option(min=0, help="Every seed gives the same forecast.")] = 0,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Rank where each node's outflow will go, beside repeating the last step. It needs weights."""
    from tggbench.kernel import forecasting

    settings = options.parse_assignments(assignments)
    forecasting.ForecastSettings.checked(settings, "--set")
    weighted = tggbench.load(graph, **{**reading, "weights": reading.get("weights") or True})
    result = forecasting.forecast(weighted, device=device, **settings)
    if as_json:
        options.print_json(result)
        return
    baselines = {name.replace("_", " "): scores for name, scores in result["baselines"].items()}
    _print(
        f"{graph}: NDCG@10 (higher is better) over {len(result['steps']['test'])} test steps",
        {"ndcg": "test", "validation_ndcg": "validation"},
        {"Temp-G3NTK": result, **baselines},
    )


def _print(title: str, columns: Mapping[str, str], methods: Mapping[str, Any]) -> None:
    from tggbench.terminal import print_table

    def cell(result: Mapping[str, float], key: str) -> str:
        spread = result.get(f"{key}_std")
        return f"{result[key]:.3f}" + ("" if spread is None else f" ±{spread:.3f}")

    rows = [[name, *(cell(result, key) for key in columns)] for name, result in methods.items()]
    print_table(title, ["method", *columns.values()], rows)
