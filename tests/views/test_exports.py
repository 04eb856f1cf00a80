import io
import json
import shlex
import shutil
import sys
from html import escape
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest

import stclib
from stclib import Settings
from stclib.views import exports, report, reproduce
from stclib.views.comparison import paper_figure, verdicts_table
from stclib.views.latex import latex
from stclib.views.report import report_html
from stclib.views.scores import confusion_matrix, f_score_bars
from tests.made import MARKUP_LABELS, experiment_on, markup_frame, random_frame


def test_no_downloaded_cell_becomes_a_formula():
    cells = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =x", "\t=x", "-2.5", "+1.0", "a=b", "汉字"]
    data = exports.spreadsheet_csv(pd.DataFrame({"=name": cells, "number": -1.5}))
    table = pd.read_csv(io.BytesIO(data), encoding="utf-8-sig", dtype=str)
    assert table["'=name"].tolist() == [f"'{cell}" for cell in cells[:6]] + cells[6:]
    assert set(table["number"]) == {"-1.5"}


def test_amounts_and_telephone_numbers_are_unchanged_and_other_changes_are_announced():
    table = pd.DataFrame({"cell": ["+44 20 7946 0958", "-1.234,50", "+1 (555) 010-9999", "-", "-1e-05", None]})
    assert "'" not in exports.spreadsheet_csv(table).decode()
    assert exports.guard_note(table) == ""
    assert "before 2 cells" in exports.guard_note(table.assign(**{"=a": ["@sam hello", *"bcdef"]}))


def test_a_workbook_holds_every_cell_as_it_is():
    cells = ["=1+1", "{=1+1}", "+44 20", "007", "http://a.example", "汉字", "<r><t>a & b</t></r>"]
    data = exports.xlsx(pd.DataFrame({"=name": cells, "number": [1.5] * 6 + [None]}))
    names, numbers = openpyxl.load_workbook(io.BytesIO(data)).active.columns
    assert [(cell.value, cell.data_type) for cell in names] == [(text, "s") for text in ["=name", *cells]]
    assert [cell.value for cell in numbers] == ["number", *[1.5] * 6, None]
    with pytest.raises(stclib.StclibError, match="32,767 characters"):
        exports.xlsx(pd.DataFrame({"text": ["x" * 40_000]}))


def test_markdown_and_latex_are_escaped():
    table = pd.DataFrame({"a|b": ["<b>*x*</b>\n![i](u)"], "F": ["5% & $_#{}\\~^"]})
    assert exports.markdown(table).splitlines()[::2] == [
        r"| a\|b | F |",
        r"| \<b\>\*x\*\</b\> \!\[i\]\(u\) | 5% \& \$\_\#\{\}\\\~\^ |",
    ]
    assert r"5\% \& \$\_\#\{\}\textbackslash{}\textasciitilde{}\textasciicircum{} \\" in latex(table)


def test_charts_save_with_their_labels_as_text():
    result = experiment_on(markup_frame()).evaluate()
    figure = paper_figure({"itc": result}, 10)
    for chart in (f_score_bars(result, 10), confusion_matrix(result, 10), figure):
        assert set(ElementTree.fromstring(chart.svg()).itertext()) >= set(MARKUP_LABELS)
        assert chart.png().startswith(b"\x89PNG")


def test_the_report_escapes_what_users_wrote():
    experiment = experiment_on(markup_frame(), seed=7)
    html = report_html(experiment, Settings())
    assert f"<b>{experiment.evaluate().macro_f1:.1%}</b>" in html
    assert "seed: <b>7</b>" in html
    assert escape(experiment.routing(Settings(target_accuracy=0.95)).delivery) in html
    assert escape(MARKUP_LABELS[1]) in html
    assert "<img" not in html
    assert html.count("<script") == 2  # the frames, and the script that shows them


@pytest.mark.parametrize(
    ("reading", "split", "settings"),
    [
        ({}, {}, Settings()),
        (
            {
                "abstract_column": "",
                "header_row": 1,
                "merge": {"=1+1": "a=b", "constructor": "a=b"},
                "leave_out": MARKUP_LABELS[1:2],
            },
            {"folds": 3, "seed": 2},
            Settings(scheme="bm25f", title_weight=0.1, subwords=True, stop_words=["w1"], select="df", keep="5%"),
        ),
    ],
)
def test_the_python_and_the_command_give_the_same_score(run, capsys, tmp_path, reading, split, settings):
    files = [str(tmp_path / "it's mine.csv")]
    markup_frame().to_csv(files[0], index=False)
    expected = stclib.Experiment(stclib.read_corpus(files, **reading), **split).evaluate(settings)
    exec(reproduce.python_code(files, reading, split, settings), {})
    assert float(capsys.readouterr().out) == expected.macro_f1
    command = shlex.split(reproduce.shell_command(files, reading, split, settings))
    assert json.loads(run(*command[1:], "--json").out) == expected.to_dict()


def test_a_report_on_many_classes_shows_progress_and_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(report, "_EFFORT", 0)
    steps = []
    html = report_html(
        experiment_on(random_frame(0, 300, 50)), Settings(classifier="naive-bayes"), progress=steps.append
    )
    assert len(steps) > 3
    assert steps == sorted(steps)
    assert all(said in html for said in ("centroid on whole words only", "20 of 50 classes", "8 weakest of 50"))


def test_the_report_stands_without_its_figures(monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    html = report_html(experiment_on(random_frame(0).replace("class 0000", "a\x1b[2Jb")), Settings())
    assert "\x1b" not in html
    assert r"a\x1b[2Jb" in html
    assert html.count("could not be drawn") == 3
    assert "macro-F1 is <b>" in html


def test_no_table_shows_a_negative_zero_or_a_guarded_step():
    columns = {"method": ["+ K"], "macro_f1": 0.5, "low": 0.4, "high": 0.6, "difference": -1e-5, "p_value": 1.0}
    shown = verdicts_table(pd.DataFrame(columns).assign(verdict="no clear difference"))
    assert shown["Difference"].tolist() == ["+0.0"]
    assert "'" not in exports.spreadsheet_csv(shown).decode()
