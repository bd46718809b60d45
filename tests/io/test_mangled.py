"""Whatever is done to a file, it is read or refused with an InputError."""

import gzip
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tggbench

from strategies import named_events

CLEAN = "src,dst,t\n007,7,0\nNA,é,1\n7,NA,3\n"
TEXTS = [
    CLEAN,
    "Calls\nfrom;to;date;amount\na;b;31.01.2024 14:00;1,5\nb;c;01.02.2024 09:00;2\n",
    "% bip positive\n1 1 2 45322\n2 1 1 45323.5\n",
    "20 1 2 A B\n40 2 3 B A\n",
    "id,t,x\n007,0,1\n7,0,2\n",
    '<gexf><graph><nodes><node id="a" end="2"/></nodes><edges><edge source="a" target="b" '
    'startopen="1"/><edge source="b" target="c" timestamps="[1,3]"/></edges></graph></gexf>',
    '<graphml><key id="t" for="edge"/><graph><edge source="a" target="b"><data key="t">'
    "Jan 3, 2024</data></edge></graph></graphml>",
]
NOISE = st.text(',;"\n\r\t\0 .e-/:#%<>019²é', max_size=4)
OPTIONS = st.sampled_from(
    [{}, {}, {"columns": "1,2,3"}, {"weights": True}, {"time_format": "serial"}, {"bin": "1mo"}]
)


@st.composite
def mangled(draw, content, noise):
    for _ in range(draw(st.integers(1, 2))):
        at = draw(st.integers(0, len(content)))
        content = content[:at] + draw(noise) + content[at + draw(st.integers(0, 3)) :]
    return content


@settings(max_examples=200)
@given(st.sampled_from(TEXTS).flatmap(lambda text: mangled(text, NOISE)), OPTIONS)
def test_mangled_text(tmp_path_factory, text, options):
    path = tmp_path_factory.getbasetemp() / "mangled.txt"
    path.write_bytes(text.encode())
    real = tggbench.TemporalGraph([(0, 1, 0)], node_ids=["007", "7"])
    with suppress(tggbench.InputError):
        assert tggbench.load(path, **options).counts.rows
    with suppress(tggbench.InputError):
        tggbench.load_generated(path, real)
    for part in ("features", "labels"):
        with suppress(tggbench.InputError):
            assert getattr(tggbench.load(real, **{part: path}), part) is not None


@settings(max_examples=120)
@given(mangled("NA,é,1\n", NOISE))
def test_a_mangled_row_never_changes_the_others(tmp_path_factory, row):
    path = tmp_path_factory.getbasetemp() / "mangled.csv"
    path.write_bytes(f"src,dst,t\na,b,0\n{row}\nb,c,0\n".encode())
    with suppress(tggbench.InputError):
        pairs = {event[:2] for event in named_events(tggbench.load(path))}
        assert {("a", "b"), ("b", "c")} <= pairs


@pytest.fixture(scope="module", params=[".npz", ".parquet", ".gz"])
def packed(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / f"g{request.param}"
    if request.param == ".gz":
        return path, gzip.compress(CLEAN.encode(), mtime=0)
    tggbench.save(tggbench.TemporalGraph([(0, 1, 0), (1, 2, 1)]), path)
    return path, path.read_bytes()


@settings(max_examples=50)
@given(st.data())
def test_mangled_bytes(packed, data):
    path, content = packed
    path.write_bytes(data.draw(mangled(content, st.binary(max_size=3))))
    with suppress(tggbench.InputError):
        assert tggbench.load(path).counts.rows
