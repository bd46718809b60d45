"""Interactions go in and come out with nothing lost."""

import json
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tggbench
from tggbench import InputError, Interactions, TemporalGraph
from tggbench.bins import Bins
from tggbench.graph import renamed

BANK = """Umsätze Januar
Buchungstag;Sender IBAN;Receiver IBAN;Betrag;Text
31.01.2024;DE02 1203;DE89 3704;1.234,50 €;Miete
02.01.2024;DE89 3704;DE02 1203;-0,10 €;"Zins; Rest"
02.01.2024;DE89 3704;DE02 1203;-0,10 €;
15.01.2024;DE89 3704;DE89 3704;12,00- €;
"""
BANK_OPTIONS = {"columns": "2,3,1", "weights": "Betrag", "interactions": True, "bin": "1w"}
LEDGER = """src,dst,time,amount
DE89 3704,DE02 1203,2024-01-02,-0.10
DE89 3704,DE02 1203,2024-01-02,-0.10
DE89 3704,DE89 3704,2024-01-15,-12.00
DE02 1203,DE89 3704,2024-01-31,1234.50
"""
HEADER = "src,dst,time,amount\n"


def rows_of(graph):
    held, ids = graph.interactions, graph.node_ids
    amounts = [None] * len(held) if held.amounts is None else held.amounts.tolist()
    return [
        (ids[u], ids[v], int(tick) * held.resolution, a and Fraction(a, 10**held.decimals))
        for u, v, tick, a in zip(held.sources, held.targets, held.ticks, amounts, strict=True)
    ]


def test_a_bank_export_comes_out_as_a_ledger(write, tmp_path, command_line):
    path = write(BANK.encode("cp1252"))
    options = "--columns 2,3,1 --weights Betrag --interactions --bin 1w"
    assert "4 interactions" in command_line(f"convert graph.csv {options} -o out.csv").out
    assert (tmp_path / "out.csv").read_text() == LEDGER
    assert json.loads(command_line("describe out.csv --json").out)["interactions"] == 4
    graph, plain = (
        tggbench.load(path, **BANK_OPTIONS),
        tggbench.load(path, columns="2,3,1", bin="1w"),
    )
    assert (graph.data_hash, graph.counts) == (plain.fingerprint, plain.counts)
    tggbench.save(graph, tmp_path / "safe.csv", spreadsheet_safe=True)
    assert (tmp_path / "safe.csv").read_text().splitlines()[1].endswith('"2024-01-02",-0.10')


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_under_new_ids_it_is_still_a_ledger_and_names_no_account(write, tmp_path, zone):
    graph = tggbench.load(write(BANK), **BANK_OPTIONS, time_zone=zone)
    tggbench.save(new := renamed(graph, np.random.default_rng(0)), path := tmp_path / "out.csv")
    ledger = pd.read_csv(path, dtype=str)
    assert {*ledger.src, *ledger.dst} == {"0", "1"}
    assert ledger.iloc[:, 2:].equals(pd.read_csv(write(LEDGER), dtype=str).iloc[:, 2:])
    assert "DE" not in (tmp_path / "out.csv.meta.json").read_text()
    assert tggbench.load(path) == new
    tggbench.save(new, tmp_path / "out.parquet")
    typed = pd.read_parquet(tmp_path / "out.parquet")
    assert (typed.time.dtype.kind, typed.amount[3]) == ("M", Decimal("1234.50"))


def test_a_command_says_what_it_drops(write, command_line):
    write(LEDGER)
    generate = "generate graph.csv --bin 1w --weights amount -o out.npz --model"
    assert "has no weights" in command_line(f"{generate} random").err
    assert "has no" not in command_line(f"{generate} copy --interactions").err
    convert = "convert graph.csv --bin 1w -o out.csv"
    assert "Weights are ignored" in command_line(f"{convert} --interactions").err
    assert "leaves out the weights" in command_line(f"{convert} --weights amount").err


def test_results_with_and_without_rows_and_amounts_rank_together(write):
    path, choices = write(BANK), [{}, {"weights": "Betrag"}, {"interactions": True}, BANK_OPTIONS]
    graphs = [tggbench.load(path, **{"columns": "2,3,1", "bin": "1w"} | more) for more in choices]
    assert (len({graph.data_hash for graph in graphs}), len(set(graphs))) == (1, 4)


@pytest.mark.parametrize(
    ("time", "amount"),
    [
        (
            "2024-01-31 14:00:05",
            "115792089237316195423570985008687907853269984665640564039457584007913",
        ),
        ("2024-01-31 14:00:05.250", "0.000000000000000001"),
        ("2024-01-31 14:00:05.000000001", "-10"),
        ("1969-12-31 23:59:59.5", str(2**256 - 1)),
        ("1700000000123456789", "1000000000000000001"),
        ("-0.25", "123456789012345678901234567890.12"),
    ],
)
@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.npz"])
def test_every_digit_is_kept(write, tmp_path, time, amount, name):
    graph = tggbench.load(write(f"{HEADER}b,a,{time},{amount}\n"), weights=True, interactions=True)
    assert rows_of(graph)[0][3] == Decimal(amount)
    tggbench.save(graph, tmp_path / name)
    (tmp_path / f"{name}.meta.json").unlink(missing_ok=True)
    tggbench.save(
        tggbench.load(tmp_path / name, weights=True, interactions=True), tmp_path / "2.csv"
    )
    assert (tmp_path / "2.csv").read_text() == f"{HEADER}b,a,{time.replace('250', '25')},{amount}\n"


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(*[st.integers(0, 2)] * 2, st.integers(-9, 9), st.integers(-(2**70), 2**70))),
    st.sampled_from([1, 60, Fraction(1, 3), Fraction(1, 1000)]),
    st.sampled_from([None, 0, 1, 18]),
    st.sampled_from([{}, {"dates": True}, {"dates": True, "zone": "Asia/Kolkata"}]),
    st.sampled_from(["g.csv", "g.parquet", "g.npz"]),
)
def test_any_rows_read_back_in_their_units(tmp_path, rows, step, decimals, kind, name):
    sources, targets, ticks, amounts = ([row[i] for row in rows] for i in range(4))
    held = Interactions(
        sources, targets, ticks, step, *(() if decimals is None else (amounts, decimals))
    )
    bins = Bins(Fraction(-600), Fraction(601), 3, **kind)
    graph = TemporalGraph.from_interactions(held, bins, node_ids=["=1", "007", "#a", "alone"])
    tggbench.save(graph, tmp_path / name, spreadsheet_safe=name == "g.csv")
    again = tggbench.load(tmp_path / name)
    assert (again, again.bins, again.interactions.resolution) == (graph, bins, step)
    assert again.interactions.decimals == held.decimals


def test_every_kind_of_source_gives_the_same_rows(write, tmp_path):
    rows = [("b", "a", 1, -2.5), ("b", "a", 1, 3.0), ("a", "c", 2, 1.0)]
    frame = pd.DataFrame(rows, columns=["source", "target", "time", "weight"])
    network = nx.from_pandas_edgelist(frame, edge_attr=True, create_using=nx.MultiDiGraph)
    frame.to_excel(tmp_path / "g.xlsx", index=False)
    nx.write_graphml(network, tmp_path / "g.graphml")
    nx.write_gexf(network, tmp_path / "g.gexf")
    (tmp_path / "days").mkdir()
    write("src,dst,weight\nb,a,-2.5\nb,a,3\n", "days/1.csv")
    write("src;dst;weight\na;c;1,0\n", "days/2.csv")
    files = [tmp_path / name for name in ("g.xlsx", "g.graphml", "g.gexf", "days")]
    for source in (frame, network, *files):
        assert rows_of(tggbench.load(source, weights=True, interactions=True)) == rows
    snapshots = [nx.MultiDiGraph(), network.subgraph("ab"), network.subgraph("ac")]
    assert rows_of(tggbench.load(snapshots, weights=True, interactions=True)) == rows


def test_collegemsg_has_whole_minutes_and_the_same_snapshots(dataset):
    graph = tggbench.load("collegemsg", interactions=True)
    assert (len(graph.interactions), graph.interactions.resolution) == (59_835, 60)
    assert graph.data_hash == dataset("collegemsg").fingerprint


def test_times_too_fine_for_64_bits_are_rounded_within_their_snapshots(write, caplog):
    path = write("a,b,0.1234567890123456789\nb,c,1000.1234567890123456789\nc,a,1000.1\n")
    graph = tggbench.load(path, bin=1000, interactions=True)
    assert graph.data_hash == tggbench.load(path, bin=1000).fingerprint
    assert "rounded down to steps of 1e-15" in caplog.text


def test_a_generated_ledger_is_read_on_the_originals_scale(write, tmp_path, caplog):
    real = tggbench.load(path := write(BANK), **BANK_OPTIONS)
    assert tggbench.load_generated(path, real, columns="2,3,1", weights="Betrag") == real
    assert tggbench.load_generated(write(LEDGER), real, columns="2,3,1", weights="Betrag") == real
    later = tggbench.load_generated(
        write(HEADER + "x,y,2024-01-09 23:59,1\nx,y,2024-02-05,2\n"), real
    )
    assert later.edges_per_snapshot.tolist() == [0, 1, 0, 0, 0, 1]
    assert later.interactions.ticks.tolist() == [19_731, 19_758]
    assert tggbench.load_generated(write("src,dst,t\nx,y,3\n"), real).interactions is None
    assert "no interactions to score" in caplog.text


@pytest.mark.parametrize("name", ["copy.csv", "copy.npz"])
def test_a_copy_in_other_bins_is_cut_as_the_original(write, tmp_path, name):
    real = tggbench.load(path := write(BANK), **BANK_OPTIONS)
    tggbench.save(tggbench.load(path, **BANK_OPTIONS | {"bin": "1d"}), tmp_path / name)
    assert tggbench.load_generated(tmp_path / name, real) == real
    assert name == "copy.npz" or tggbench.load(tmp_path / name, bin="1w") == real


@pytest.mark.parametrize(
    ("amounts", "values"),
    [
        (["($1,200.50)", "-$3", "$ 0.5"], [-1200.5, -3, 0.5]),
        (["CHF 1'200.50", "\u22123", "1e2"], [1200.5, -3, 100]),
        (["1 200,50 EUR", "3-", "+0,5"], [1200.5, -3, 0.5]),
    ],
)
def test_amounts_as_banks_print_them(write, amounts, values):
    text = HEADER + "".join(f'a,b,{t},"{amount}"\n' for t, amount in enumerate(amounts))
    assert (
        tggbench.load(write(text), weights=True, interactions=True).interactions.values.tolist()
        == values
    )


@pytest.mark.parametrize(
    ("amount", "message"),
    [
        ("2 USD", "one currency"),
        ("(-2)", "not a finite"),
        ("2-3", "not a finite"),
        ("1e-200", "150"),
    ],
)
def test_amounts_that_are_refused(write, amount, message):
    with pytest.raises(InputError, match=f"line 3.*{message}"):
        tggbench.load(
            write(f"{HEADER}a,b,0,1 EUR\na,b,0,{amount}\n"), weights=True, interactions=True
        )


def test_sources_that_have_no_interactions(write):
    spell = (
        '<gexf><graph><edges><edge source="a" target="b" start="0" end="2"/></edges></graph></gexf>'
    )
    for source, message in (
        (write(spell, "g.gexf"), "last for spells"),
        ("synthetic_community_decay", "no direction or exact times"),
        (TemporalGraph([(0, 1, 0)]), "already has its snapshots"),
    ):
        with pytest.raises(InputError, match=message):
            tggbench.load(source, interactions=True)
