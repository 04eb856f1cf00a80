"""Against real engines."""

import re
import shutil
import subprocess

import pandas as pd
import pytest

from stclib import Settings
from stclib.api import benchmark
from stclib.studies import compare
from stclib.views.benchmark import benchmark_write_up
from stclib.views.comparison import comparison_write_up
from stclib.views.latex import latex
from tests.made import MARKUP_LABELS, experiment_on, random_frame, require

LONG = [
    "Refunds, chargebacks and other disputes about card payments made abroad in a foreign currency " * 2,
    "Lost_or_stolen_card_reported_by_a_third_party_WITHOUT_ANY_SPACE_IN_ITS_NAME_" + "W" * 60,
    "économie – déjà vu",
    *MARKUP_LABELS,
]
FOREIGN = [
    "Πολιτική και οικονομία της Ευρωπαϊκής Ένωσης",
    "体育",
    "国际财经与科技新闻，以及其他的长标题" * 3,
    "Спорт",
    "Łódź ≥ 🔥",
]
PAPER = r"\documentclass[%s]{article}\usepackage{%s}\begin{document}Text.\input{table}\input{table}\end{document}"


def compiled(folder, source, paper=None):
    """The PDF's text without white space, once the engine that the file names has found no fault."""
    engine = re.match(r"% !TEX program = (\w+)", source)[1]
    require(shutil.which(engine) and shutil.which("pdftotext"), f"{engine} and pdftotext are needed")
    (folder / "table.tex").write_text(source, encoding="utf-8")
    (folder / "main.tex").write_text(paper or source, encoding="utf-8")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = (folder / "main.log").read_text(errors="replace")
    assert run.returncode == 0, log[-1500:]
    assert re.findall(r"(?:Overfull|Missing character|Float too large).*", log) == []
    text = subprocess.run(["pdftotext", "-raw", "main.pdf", "-"], cwd=folder, capture_output=True, check=True).stdout
    return "".join(text.decode().split())


def compared(labels):
    frame = random_frame(0, 6 * len(labels), len(labels))
    comparison = compare.Comparison(experiment_on(frame.assign(label=labels * 6)), Settings())
    methods = compare.contenders(Settings())
    tables = {"leaderboard": comparison.leaderboard(methods), "ablation": comparison.ablation()}
    return comparison_write_up(comparison, methods, tables).file(".tex").decode()


def test_long_greek_and_chinese_class_names_over_many_rows(tmp_path):
    source = compared([*LONG, *FOREIGN, *(f"class {number}" for number in range(70))])
    assert source.startswith("% !TEX program = xelatex")
    text = compiled(tmp_path, source)
    assert all("".join(name.split()) in text for name in [LONG[0], *FOREIGN[:4], "[fire]", "class 69"])
    compiled(tmp_path, source, PAPER % ("twocolumn,12pt", "booktabs,graphicx,fontspec"))


def test_latin_names_need_no_special_engine_or_package(tmp_path):
    source = compared(LONG)
    assert source.startswith("% !TEX program = pdflatex")
    assert "Pedregosa" in compiled(tmp_path, source)
    compiled(tmp_path, source, PAPER % ("10pt", "ifthen"))  # nothing is scaled here, so the widths must be right


def test_a_benchmark_of_many_methods(tmp_path):
    corpora = {name: random_frame(seed, 30, signal=0.05) for seed, name in enumerate([LONG[1], *FOREIGN[:3]])}
    methods = {
        f"{name} {a}": Settings(a=a) for a in range(3) for name in ("contrast-itc + subwords", "β-weight", "我的公式")
    }
    found = benchmark(corpora, methods)
    text = compiled(tmp_path, benchmark_write_up(found).file(".tex").decode())
    assert all(f"{100 * score:.1f}" in text for score in found.table.to_numpy().ravel())


@pytest.mark.parametrize(
    "table", [pd.DataFrame({"only": ["-1.5", "", "word " * 900]}), pd.DataFrame(columns=["a", "b"])]
)
def test_odd_tables(tmp_path, table):
    assert table.columns[0] in compiled(tmp_path, latex(table))


def test_a_long_table_after_a_float_that_tops_the_next_page(tmp_path):
    before = r"\rule{1pt}{.8\textheight}\par\begin{figure}[t]\rule{1pt}{.5\textheight}\end{figure}"
    source = latex(pd.DataFrame({"Row": range(100)}))
    compiled(tmp_path, source, (PAPER % ("10pt", "booktabs,graphicx")).replace("Text.", before))
