"""However a copy spells its ids, it is read as the copy that it is."""

from pathlib import Path
from unicodedata import normalize

import pytest

import tggbench
from tggbench import InputError, TemporalGraph

CASES = Path(__file__).with_name("cases")
EDGES = [(0, 1, 0), (1, 2, 0), (2, 3, 1), (0, 3, 1), (0, 2, 2)]
NUMBERS = ["7", "12", "1300", "45000"]
NAMES = ["Zoë", "Ann Lee", "0xAbC", "DE89 3704"]


def table(sources, targets, header="src,dst,t"):
    quoted = [['"' + node.replace('"', '""') + '"' for node in ids] for ids in (sources, targets)]
    return header + "".join(f"\n{quoted[0][u]},{quoted[1][v]},{t}" for u, v, t in EDGES)


def named_edges(graph):
    return {(frozenset((graph.node_ids[u], graph.node_ids[v])), t) for u, v, t in graph.events}


def test_a_copy_with_float_ids_fails_the_gate(command_line):
    files = f"{CASES / 'ids.csv'} {CASES / 'ids_as_floats.csv'}"
    for score in ("edge_overlap", "snapshot_overlap"):
        printed = command_line(
            f"evaluate {files} --metrics overlap --require privacy/{score}<.9", 1
        )
        assert "it is 1.0" in printed.err


@pytest.mark.parametrize(
    ("ids", "spell"),
    [
        (NUMBERS, "{}.0".format),
        (NUMBERS, "{},00".format),
        (NUMBERS, "{:0>6}".format),
        (NUMBERS, "+{}".format),
        (NUMBERS, "tensor({})".format),
        (NUMBERS, "np.int64({})".format),
        (NUMBERS, '="{}"'.format),
        (NUMBERS, lambda node: f"{int(node):.18e}"),
        (NUMBERS, lambda node: f"{int(node):,}"),
        (NUMBERS, lambda node: "".join(chr(0xFF10 + int(digit)) for digit in node)),
        (["007", "012", "100", "099"], lambda node: str(int(node))),
        (["7.0", "12.0", "13.0", "4.0"], lambda node: node[:-2]),
        (NAMES, str.lower),
        (NAMES, str.upper),
        (NAMES, " {} ".format),
        (NAMES, "'{}".format),
        (NAMES, '"{}"'.format),
        (NAMES, "b'{}'".format),
        (NAMES, "\ufeff{}\u200b".format),
        (NAMES, lambda node: node.replace(" ", "\xa0")),
        (NAMES, lambda node: node.replace(" ", "")),
        (NAMES, lambda node: normalize("NFD", node)),
        (NAMES, lambda node: node.encode().decode("cp1252")),
    ],
)
def test_another_spelling_in_one_column_or_both_or_in_a_whole_graph(write, ids, spell):
    real, spelled = tggbench.load(write(table(ids, ids))), list(map(spell, ids))
    for sources in (ids, spelled):
        assert tggbench.load_generated(write(table(sources, spelled)), real) == real
    whole = tggbench.load_generated(TemporalGraph(EDGES, node_ids=spelled), real)
    assert named_edges(whole) == named_edges(real)


def test_nodes_that_the_original_or_a_whole_graph_tells_apart_stay_apart(write):
    ids = ["7", "007", "a", "A"]
    real = tggbench.load(path := write(table(ids, ids)))
    assert tggbench.load_generated(path, real) == real
    plain, twins = (TemporalGraph(EDGES, node_ids=nodes) for nodes in ("7abc", ids))
    assert tggbench.load_generated(twins, plain) == twins


def test_a_copy_under_new_ids_is_not_split_by_floats(write):
    real = tggbench.load(write(table(NAMES, NAMES)))
    mixed = table(NUMBERS, NUMBERS).replace('"7"', "7.0", 1).replace('"12"', "12.0", 1)
    assert tggbench.load_generated(write(mixed), real).node_ids == tuple(NUMBERS)


def test_a_copy_that_merges_the_originals_twins_is_refused(write):
    real = tggbench.load(write(table(NUMBERS, [node.zfill(6) for node in NUMBERS])))
    with pytest.raises(InputError, match="one spelling where the original has two"):
        tggbench.load_generated(write(table(NUMBERS, NUMBERS)), real)


@pytest.mark.parametrize(
    "spell",
    ["{:.5E}".format, "{:.0f}".format, lambda n: str(float(n)), lambda n: f"{n // 10**4}0000"],
)
def test_long_ids_that_lost_their_digits_are_refused(write, spell):
    numbers = [1234567890123456789 + 10**15 * i for i in range(4)]
    ids = list(map(str, numbers))
    real = tggbench.load(write(table(ids, ids)))
    with pytest.raises(InputError, match="lost digits"):
        tggbench.load_generated(write(table(ids, list(map(spell, numbers)))), real)


def test_a_bipartite_copy_with_its_columns_swapped_or_as_floats(write):
    real = tggbench.load(write(table(NUMBERS, NUMBERS)), bipartite=True)
    floats = [f"{node}.0" for node in NUMBERS]
    for text in (table(NUMBERS, NUMBERS, "dst,src,t"), table(floats, floats)):
        assert named_edges(tggbench.load_generated(write(text), real)) == named_edges(real)


def test_a_header_of_users_and_items_does_not_split_a_copy(write):
    real = tggbench.load(write(table(NUMBERS, NUMBERS)))
    assert tggbench.load_generated(write(table(NUMBERS, NUMBERS, "user,item,t")), real) == real
