"""``describe`` and ``convert``."""

import tggbench
from tggbench.cli import options
from tggbench.cli.reading import Reading, input_files, reads_graph


@reads_graph
def describe(
    graph: options.Graph,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Count a graph's nodes, snapshots and edges, as read."""
    from tggbench.terminal import print_table

    counts = tggbench.load(graph, **reading).describe()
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


@reads_graph
def convert(
    graph: options.Graph,
    output: options.Output,
    times: options.Times = "snapshots",
    spreadsheet_safe: options.SpreadsheetSafe = False,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Write a graph as .npz, .csv or .parquet."""
    from tggbench.io.storage.writing import check_destination

    check_destination(output, times, spreadsheet_safe=spreadsheet_safe)
    options.refuse_overwriting_inputs(output, *input_files(graph, reading))
    loaded = tggbench.load(graph, **reading)
    tggbench.save(loaded, output, times=times, spreadsheet_safe=spreadsheet_safe)
    if as_json:
        options.print_json({"output": str(output), **loaded.describe()})
    elif loaded.interactions is not None:
        print(f"Wrote {output}: {len(loaded.interactions)} interactions.")
    else:
        print(
            f"Wrote {output}: {loaded.num_edges} edges in {loaded.num_snapshots} snapshots "
            f"({loaded.counts.self_loops} self loops dropped, {loaded.counts.merged} rows merged)."
        )
