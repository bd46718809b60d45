"""The table for a paper, read back from its LaTeX and compared with sums done by hand."""

import re
import shutil
import subprocess
import sys

import pytest
from made_up import ERROR, LINK, record

from tggbench import InputError, Result, Results
from tggbench.report.page import write_report

FIDELITY, COPIED, BY_ID = "summary/fidelity_error", "privacy/copied", "privacy/pair_overlap"


def fits(model, values, score=ERROR, **fields):
    return [
        record(model, {score: value}, seed=seed, fit_seed=seed, **fields)
        for seed, value in enumerate(values)
    ]


def latex(records, *scores, **options):
    return Results(map(Result.model_validate, records)).to_latex(*scores, **options)


def lines(text):
    """For each model, its cells as plain text: a star for bold, and no marks."""
    body = re.search(r"\\midrule\n(.*?)\n\\bottomrule", text, re.DOTALL)[1]
    body = re.sub(r"\\textsuperscript{.*?}|\\textit|\\tiny|\\midrule\n| \\\\", "", body)
    body = re.sub(r"[{}$]", "", body).replace(r"\textbf", "*").replace(r"\pm", "±")
    rows = [[cell.strip() for cell in line.split("&")] for line in body.splitlines()]
    return {row[0]: [a + b for a, b in zip(row[1::2], row[2::2], strict=True)] for row in rows}


def notes(text, model, column=None):
    """What the marks on a model's name say, or those on one of its cells."""
    meanings = dict(re.findall(r"^\\textsuperscript{(\w+)}(.*)", text, re.MULTILINE))
    (line,) = re.findall(rf"^(?:\\textit{{)?{model}\b.*&.*", text, re.MULTILINE)
    cell = line.split("&")[0 if column is None else 2 + 2 * column]
    marks = re.findall(r"\\textsuperscript{(.*?)}", cell)
    return [meanings[letter] for found in marks for letter in found.split(",")]


OTHER = {"dataset": "other", "data_hash": "def"}
STUDY = [
    *fits("copy", [0, 0, 0]),
    *fits("a", [0.1, 0.2, 0.3]),
    *fits("b", [0.5, 0.6, 0.7]),
    *fits("a", [0.1, 0.2, 0.3], **OTHER),
    *fits("b", [0.25, 0.35, 0.45], **OTHER),
]


def test_models_by_datasets_with_bold_only_where_a_model_stands_clear():
    text = latex(STUDY, [ERROR])
    assert lines(text) == {
        "a": ["*0.200±0.100", "0.200±0.100"],
        "b": ["0.600±0.100", "0.350±0.100"],
        "copy": ["0.000±0.000", "--"],
    }
    assert notes(text, "copy", 1) == ["It was not run."]
    assert "over 3 fits" in text


def test_the_choice_sets_the_order_and_the_titles():
    text = latex(STUDY, {ERROR: "E"}, models={"b": "B", "a": "A"}, datasets=["other", "toy"])
    assert list(lines(text).items()) == [
        ("B", ["0.350±0.100", "0.600±0.100"]),
        ("A", ["0.200±0.100", "*0.200±0.100"]),
    ]
    assert text.index("other") < text.index("toy")
    assert r"{E $\downarrow$}" in text


def test_higher_is_better_where_the_score_says_so():
    records = [*fits("a", [0.5, 0.5], LINK), *fits("b", [0.9, 0.9], LINK)]
    assert lines(latex(records, LINK, decimals=1)) == {"a": ["0.5±0.0"], "b": ["*0.9±0.0"]}


def test_the_spread_is_over_fits_and_one_fit_has_none():
    def samples(model, by_fit):
        return [
            record(model, {ERROR: value}, seed=seed, fit_seed=fit)
            for fit, values in enumerate(by_fit)
            for seed, value in enumerate(values)
        ]

    records = [*samples("a", [[0.0, 0.1, 0.2], [0.3]]), *samples("b", [[0.89, 0.9, 0.91]])]
    assert lines(latex(records, ERROR)) == {"a": ["0.200±0.141"], "b": ["0.900"]}


def test_the_rankings_sum_is_taken_within_each_fit():
    records = [
        record("a", {FIDELITY: error, COPIED: copied}, seed=seed, fit_seed=seed)
        for seed, (error, copied) in enumerate([(0.1, 0.4), (0.2, 0.3), (0.3, 0.2)])
    ]
    text = latex(records, ["ranking", COPIED])
    assert lines(text) == {"a": ["0.500±0.000", "0.300±0.100"]}
    assert lines(latex(records, models="a")) == {"a": ["0.500±0.000"]}


@pytest.mark.parametrize(
    "difference", [{"data_hash": "xyz"}, {"protocol": 2}, {"evaluation": {"holdout": 0.2}}]
)
def test_results_that_may_not_be_compared_share_no_column(difference):
    text = latex([*fits("a", [0.1, 0.1]), *fits("b", [0.9, 0.9], **difference)], ERROR)
    assert lines(text) == {"a": ["0.100±0.000", "--"], "b": ["--", "0.900±0.000"]}
    assert r"Not ranked with toy \#2" in text


def test_an_earlier_definition_of_a_score_is_left_out():
    records = [*fits("a", [0.1, 0.1]), *fits("b", [0.9, 0.9], revisions={ERROR: 99})]
    text = latex(records, ERROR)
    assert lines(text) == {"a": ["--"], "b": ["0.900±0.000"]}
    assert "earlier definition" in notes(text, "a")[-1]


def test_modes_stand_apart():
    records = [*fits("a", [0.4, 0.4]), *fits("a", [0.1, 0.1], mode="one-step")]
    assert lines(latex(records, ERROR)) == {"a": ["0.400±0.000"]}
    assert lines(latex(records, ERROR, mode="one-step")) == {"a": ["0.100±0.000"]}
    assert "given the real one before" in latex(records[2:], ERROR)


def test_new_ids_cannot_win_a_score_that_compares_ids():
    records = [
        *fits("a", [0, 0], BY_ID, keeps_node_ids=False),
        *fits("b", [0.2, 0.2], BY_ID),
        *fits("c", [0.4, 0.4], BY_ID),
    ]
    assert [cells[0][0] for cells in lines(latex(records, BY_ID)).values()] == ["0", "*", "0"]


def test_what_a_model_is_given_is_marked_and_no_named_class_is_imported():
    records = [
        *fits("ours", [0.1], generator="etn-gen"),
        *fits("dymond", [0.1]),
        *fits("mine", [0.1], generator="antigravity:Mine"),
        *fits("random", [0.1]),
    ]
    text = latex(records, ERROR)
    assert notes(text, "ours") == ["Given the first snapshot's degrees."]
    assert notes(text, "random") == ["Given the edge count of each snapshot."]
    assert notes(text, "dymond") == []
    assert notes(text, "mine") == ["What it is given is not recorded."]
    assert "antigravity" not in sys.modules
    text = latex(records, ERROR, given={"mine": [], "ours": "a hint"})
    assert notes(text, "mine") == []
    assert notes(text, "ours") == ["Given the first snapshot's degrees.", "Given a hint."]


def test_failures_tuning_and_estimates_are_marked_where_they_apply():
    records = [
        *fits("dymond", [0.1, 0.3]),
        record("dymond", {}, seed=2, fit_seed=2, state="failed"),
        *fits("dymond", [0.1, 0.2, 0.3], tuned={"trials": 5}, **OTHER),
        record("b", {}, state="failed"),
        *fits("b", [0.1, 0.2, 0.3], notes={ERROR: "Estimated."}, **OTHER),
    ]
    text = latex(records, ERROR)
    assert lines(text) == {"dymond": ["0.200±0.141", "0.200±0.100"], "b": ["--", "0.200±0.100"]}
    assert notes(text, "dymond", 0) == ["1 of 3 runs gave no result.", "Over 2 fits."]
    assert notes(text, "dymond", 1) == ["Its settings were tuned."]
    assert notes(text, "b", 0) == ["It gave no result (failed)."]
    assert notes(text, "b", 1) == ["Estimated."]


@pytest.mark.parametrize(
    ("value", "shown"),
    [(1234.56, "1235"), (12.3456, "12.35"), (-0.25, "-0.250"), (3e-5, "0.000030")],
)
def test_decimals_suit_the_values(value, shown):
    assert lines(latex(fits("a", [value]), ERROR)) == {"a": [shown]}


@pytest.mark.parametrize(("columns", "widths"), [(8, [6]), (5, [3, 3]), (2, [1, 2, 1, 2])])
def test_wide_tables_are_split_and_lose_no_value(columns, widths):
    records = [
        record("a", {ERROR: n, LINK: 3 + n}, dataset=f"d{n}", data_hash=str(n)) for n in range(3)
    ]
    text = latex(records, [ERROR, LINK], columns=columns, decimals=0, label="tab:x")
    parts = [lines(table)["a"] for table in text.split(r"\begin{table*}")[1:]]
    assert [len(part) for part in parts] == widths
    assert "".join(cell for part in parts for cell in part) == "012345"
    assert len(set(re.findall(r"\\label{tab:x.*?}", text))) == len(widths)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": "summary/eror"}, "Did you mean 'summary/error'"),
        ({"scores": []}, "at least one score"),
        ({"scores": 3}, "list of strings"),
        ({"scores": "ranking"}, "needs summary/fidelity_error"),
        ({"models": ["c"]}, "Choose from: a, b, copy"),
        ({"datasets": "toys"}, "Did you mean 'toy'"),
        ({"mode": "half"}, "Unknown mode"),
        ({"mode": "one-step"}, "No result is in the mode"),
        ({"given": ["x"]}, "takes a dict"),
        ({"given": {"c": "x"}}, "Unknown model"),
        ({"columns": 0}, "from 1"),
        ({"decimals": -1}, "whole number"),
        ({"label": "a}b"}, "A label holds"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        latex(STUDY, **{"scores": ERROR} | options)


def test_no_results_are_a_mistake():
    with pytest.raises(InputError, match="no results"):
        Results().to_latex(ERROR)


def test_with_no_argument_it_gives_the_reports_tables(tmp_path):
    *_, written = write_report(STUDY, tmp_path / "report.html")
    assert latex(STUDY) == written.read_text()


AWKWARD = r"[a] 5% & b_c #1 {$x^2$} \input ~<|>"


def test_names_stay_text():
    text = latex(fits(AWKWARD, [0.1], dataset=AWKWARD), {ERROR: AWKWARD}, given={AWKWARD: AWKWARD})
    assert r"\input" not in text
    assert not re.search(r"(?<!\\)[%#_^~]", text.partition("\n")[2])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles_with_booktabs_alone(tmp_path):
    records = [*STUDY, *fits(AWKWARD, [-0.1, 0.0], dataset=AWKWARD, data_hash="x")]
    tables = latex(records, {ERROR: AWKWARD}, given={"a": AWKWARD}, columns=2, label="tab:a_b")
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout
