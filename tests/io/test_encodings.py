"""Text is read exactly or refused, however short it is and wherever its odd bytes lie."""

import pytest
from bs4 import dammit

import tggbench

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.fixture(autouse=True)
def no_detector_is_asked(monkeypatch):
    monkeypatch.setattr(dammit, "_chardet_dammit", lambda _: pytest.fail("It asked a detector."))


@pytest.mark.parametrize("named", [None, "cp1251"])
@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("node", ["b", "ÉÈ", "Ø", "Я", "東京", "😀"])
def test_one_row_of_unicode_whatever_is_named(write, node, encoding, named):
    path = write(f"a,{node},0".encode(encoding))
    assert set(tggbench.load(path, encoding=named).node_ids) == {"a", node}


@pytest.mark.parametrize(
    ("node", "named"),
    [("Müller", None), ("ÉÈ", None), ("€", None), ("Я", "koi8-r"), ("、東京", "shift_jis")],
)
@pytest.mark.parametrize("rows_before", [0, 5000])
def test_one_row_of_other_text(write, node, named, rows_before):
    path = write(("a,b,0\n" * rows_before + f"a,{node},0").encode(named or "cp1252"))
    assert node in tggbench.load(path, encoding=named).node_ids


@pytest.mark.parametrize(
    ("first", "last", "line"), [("utf-8", "cp1252", 5001), ("cp1252", "utf-8", 1)]
)
def test_a_late_row_in_another_encoding_is_refused(write, first, last, line):
    path = write("a,é,0\n".encode(first) * 5000 + "a,é,1\n".encode(last))
    with pytest.raises(tggbench.InputError, match=f"line {line}: this is neither"):
        tggbench.load(path)


@pytest.mark.parametrize("content", [b"a,b\0\xe9,0\n", b"a,\x81,0\n", bytes(range(256))])
def test_binary_is_refused(write, content):
    with pytest.raises(tggbench.InputError):
        tggbench.load(write(content))
