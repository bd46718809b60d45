"""``describe`` and ``convert``."""

import tggbench
from tggbench.cli import options


def describe(
    graph: options.Graph,
    columns: options.Columns = None,
    bin: options.Bin = None,
    snapshots: options.Snapshots = None,
    drop_empty: options.DropEmpty = False,
    bipartite: options.Bipartite = False,
    as_json: options.Json = False,
) -> None:
    """Count a graph's nodes, snapshots and edges, as read."""
    from tggbench.tables import print_table

    counts = tggbench.load(
        graph,
        columns=columns,
        bin=bin,
        snapshots=snapshots,
        drop_empty=drop_empty,
        bipartite=bipartite,
    ).describe()
    if as_json:
        options.print_json(counts)
        return
    edges = counts["edges_per_snapshot"]
    counts["edges_per_snapshot"] = (
        f"{min(edges)} to {max(edges)}, mean {sum(edges) / len(edges):.2f}"
    )
    counts["bipartite"] = "yes" if counts["bipartite"] else "no"
    rows = [[name.replace("_", " "), str(value)] for name, value in counts.items()]
    print_table(graph, ["count", "value"], rows)


def convert(
    graph: options.Graph,
    output: options.Output,
    times: options.Times = "snapshots",
    columns: options.Columns = None,
    bin: options.Bin = None,
    snapshots: options.Snapshots = None,
    drop_empty: options.DropEmpty = False,
    bipartite: options.Bipartite = False,
    as_json: options.Json = False,
) -> None:
    """Write a graph as .npz, .csv or .parquet."""
    options.refuse_overwriting_inputs(output, graph)
    loaded = tggbench.load(
        graph,
        columns=columns,
        bin=bin,
        snapshots=snapshots,
        drop_empty=drop_empty,
        bipartite=bipartite,
    )
    tggbench.save(loaded, output, times=times)
    if as_json:
        options.print_json({"output": str(output), **loaded.describe()})
    else:
        print(
            f"Wrote {output}: {loaded.num_edges} edges in {loaded.num_snapshots} snapshots "
            f"({loaded.counts.self_loops} self loops dropped, {loaded.counts.merged} rows merged)."
        )
