"""The routes that long files take give what the row-by-row ones give."""

import random

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tggbench
from tggbench import InputError
from tggbench.io.parsing import text_table
from tggbench.io.parsing.amounts import as_floats, as_units, plain_numbers
from tggbench.io.parsing.ids import natural_key, natural_order
from tggbench.io.parsing.texts import Packed
from tggbench.io.parsing.times import Spelling, parse_times
from tggbench.io.readers import text

ODD_LINES = [
    "",
    "   ",
    ",,,",
    "# a comment",
    "#tag,b,3,1",
    "\xa0#tag,b,3,1",
    "\ufeffa,b,3,1",
    "a, b,3,1",
    'a, "b",3,1',
    '"a""x","b,c","3","1"',
    '"a\n\nb",b,3,1',
    'a"x,b,3,1',
    '"a"x,b,3,1',
    '"",b,3,1',
    "a,,3,1",
    "a,NULL,3,1",
    "a,b,3,1,",
    "a,b,3",
    "a,b,soon,1",
    "a,b,3,1\rc,d,4,1",
    "é,b\0,3,1.5",
]


def outcome(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except InputError as error:
        return str(error)


def packed(texts):
    return Packed(pyarrow.chunked_array([texts[:1], texts[1:]], "string"))


@pytest.mark.parametrize("odd", ODD_LINES)
@pytest.mark.parametrize(
    ("delimiter", "ending"), [(",", "\n"), (";", "\r\n"), (" ", "\n"), ("\t", "\n")]
)
def test_blocks_give_the_same_graph_notice_or_refusal(
    write, monkeypatch, caplog, odd, delimiter, ending
):
    rng = random.Random(odd)
    rows = [f"n{rng.randrange(9)},n{rng.randrange(9)},{t // 9},{t}" for t in range(90)]
    rows.insert(rng.randrange(50, 80), odd)
    path = write(ending.join(["src,dst,t,amount", *rows, ""]).replace(",", delimiter))
    options = {"weights": True, "interactions": True, "skip_incomplete": delimiter != ","}
    expected = outcome(tggbench.load, path, **options), caplog.messages
    caplog.clear()
    blocks = []
    split = text.split_plain
    monkeypatch.setattr(text, "split_plain", lambda *given: blocks.append(1) or split(*given))
    for module in (text, text_table):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 10)
    monkeypatch.setattr(text, "_OPENING_LINES", 10)
    monkeypatch.setattr(text, "BLOCK_SIZE", 40)
    assert (outcome(tggbench.load, path, **options), caplog.messages) == expected
    assert blocks


@given(
    st.lists(
        st.text("0019a\0\1é\U0001f600 ", min_size=1, max_size=6) | st.text("0129ab", min_size=1)
    )
)
def test_natural_order(ids):
    for chosen in (ids, [node for node in ids if min(node) > "\1"]):
        assert [chosen[i] for i in natural_order(chosen)] == sorted(chosen, key=natural_key)


@pytest.mark.parametrize(
    "texts",
    [
        ["1700000000", "007", "-5"],
        ["0", "0"],
        ["1.50", "2.25", "3"],
        ["1.500", "2.000"],
        ["20240131", "20240201"],
        ["45322", "45323"],
        ["2024-01-31T14:00:05", "1969-12-31 23:59", "2024-02-29 00:00:00.25"],
        ["2024-01-31T14:00:05Z", "2024-01-31 14:00:05 UTC", "2024-01-31 14:00-08:30"],
        ["2024-01-31T14:00:05Z", "2024-01-31T14:00:05"],
        ["2024-02-30 10:00", "2024-01-01 10:00"],
        ["01.02.2024 10:00:01", "13.02.2024 10:00:02"],
        ["01/02/2024 10:00", "02/02/2024 10:00"],
        ["2024-01-31 10:00", "13.02.2024 10:00"],
    ],
)
def test_times_at_once(texts):
    def parsed(column, spelling):
        times = parse_times(column, str, spelling)
        return times.ticks[times.codes].tolist(), times.scale, times.dates, times.note

    formats = [Spelling(name) for name in (None, "number", "milliseconds", "month-first", "serial")]
    for spelling in (*formats, Spelling(semicolons=True), Spelling(zone="Europe/Berlin")):
        assert outcome(parsed, packed(texts), spelling) == outcome(parsed, texts, spelling)


@given(
    st.lists(
        st.from_regex(r"-?[0-9]{1,19}([.,][0-9]{1,3})?", fullmatch=True), min_size=1, max_size=3
    ),
    st.sampled_from([None, "point", "comma"]),
    st.booleans(),
)
def test_amounts_at_once(texts, decimal, semicolons):
    def parsed(column):
        plain = plain_numbers(column, str, decimal, semicolons=semicolons)
        units, decimals = as_units(plain, str)
        return units.tolist(), decimals, as_floats(plain).tolist()

    assert outcome(parsed, packed(texts)) == outcome(parsed, texts)
