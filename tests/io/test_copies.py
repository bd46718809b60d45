"""However a copy is written, it is read as the copy that it is, or refused."""

import random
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


@pytest.mark.parametrize("row", ["a,b,,5", "a,b,NULL,5", "a,b,0,", "a,b,0,NaN"])
def test_a_real_row_cannot_be_skipped_for_a_null(write, row):
    header, options = "src,dst,t,amount\n", {"weights": True, "skip_incomplete": True}
    real = tggbench.load(write(header + "a,b,0,5\nb,c,1,6\n"), interactions=True, **options)
    with pytest.raises(InputError, match=r"line 3.*never skipped"):
        tggbench.load_generated(write(f"{header}a,c,0,1\n{row}\n"), real, **options)
    assert tggbench.load_generated(write(header + "a,c,0,1\na,,0,\n"), real, **options).num_edges


def test_real_amounts_cannot_hide_under_another_name(write):
    real = tggbench.load(write("src,dst,t,sum\na,b,0,5\n"), weights="sum", interactions=True)
    with pytest.raises(InputError, match=r"could hide in \['total'\]"):
        tggbench.load_generated(write("src,dst,t,total\na,b,0,5\n"), real, weights="sum")
    indexed = tggbench.load_generated(write(",src,dst,t\n0,a,b,0\n"), real, weights="sum")
    assert indexed.interactions.amounts is None


@pytest.mark.parametrize(("snapshots", "new_ids"), [(100, 0), (8, 0), (60, 100)])
@pytest.mark.parametrize("order", ["tuv", "utv"])
def test_a_copy_with_no_header_and_its_columns_in_another_order(write, snapshots, new_ids, order):
    rng = random.Random(0)
    rows = [(rng.randrange(40), 40 + rng.randrange(40), t % snapshots) for t in range(200)]

    def text(order, shift=0):
        cells = ({"u": u + shift, "v": v + shift, "t": t} for u, v, t in rows)
        return "".join(" ".join(str(row[name]) for name in order) + "\n" for row in cells)

    real = tggbench.load(write(text("uvt")), columns="1,2,3")
    path = write(text(order, new_ids))
    with pytest.raises(InputError, match="Give it a header"):
        tggbench.load_generated(path, real, columns="1,2,3", times="snapshots")
    assert tggbench.load_generated(write(text("uvt", new_ids)), real).num_edges == real.num_edges


@pytest.mark.parametrize("delay", [5, 24, 2400])
def test_a_copy_at_later_times_fails_the_recommended_gate(write, command_line, delay):
    rng = random.Random(0)
    rows = [(*rng.sample(range(60), 2), rng.randrange(240)) for _ in range(600)]
    for name, shift, ids in (("real", 0, "n"), ("fake", delay, "m")):
        body = "".join(f"{ids}{u},{ids}{v},{hour + shift}\n" for u, v, hour in rows)
        write(f"src,dst,t\nx,y,0\n{body}", f"{name}.csv")
    gate = "--require privacy/copied<0.1 --require privacy/replayed<0.05"
    options = "--bin 24 --interactions --generated-times original --metrics overlap,interactions"
    printed = command_line(f"evaluate real.csv fake.csv {options} {gate}", 1).err
    assert "copied < 0.1; it is" in printed
    assert "replayed < 0.05; it is" in printed


@pytest.mark.parametrize("score", ["edge_overlap", "matched_overlap"])
def test_a_delay_does_not_get_a_copy_under_a_limit_on_overlap(write, command_line, score):
    rng = random.Random(0)
    real, new = ([(*rng.sample(range(60), 2), t % 10) for t in range(600)] for _ in range(2))
    for name, rows, delay in (("real", real, 0), ("late", real, 1), ("new", new, 0)):
        write("src,dst,t" + "".join(f"\n{u},{v},{t + delay}" for u, v, t in rows), f"{name}.csv")
    gate = f"--metrics overlap --require privacy/{score}<0.5"
    assert "a copy at other times" in command_line(f"evaluate real.csv late.csv {gate}", 1).err
    command_line(f"evaluate real.csv new.csv {gate}")
