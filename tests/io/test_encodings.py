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


def test_a_named_encoding_holds_however_long_the_text_passes_for_utf8(write):
    path = write(("a,茅,0\n" * 600 + "a,东京,1\n").encode("gbk"))
    assert set(tggbench.load(path, encoding="gbk").node_ids) == {"a", "茅", "东京"}


def test_letters_that_look_like_a_byte_order_mark(write):
    assert "ÿþ" in tggbench.load(write("a,b,0\nÿþ,b,1\n".encode("cp1252"))).node_ids


def test_a_refusal_names_the_true_cause(write):
    with pytest.raises(tggbench.InputError, match="line 2: this is neither"):
        tggbench.load(write("a,\ufffd,0\n".encode() + b"a,\xe9,1\n"))
    with pytest.raises(tggbench.InputError, match="is not utf-8 text"):
        tggbench.load(write(b"a,\xe9,1\n"), encoding="utf-8")
