import hashlib
import json
import os
import signal
import subprocess
import sys
import time

import openpyxl
import pandas as pd
import psutil
import pytest

import stclib
from stclib import Settings
from stclib.project.file import ProjectFile
from stclib.project.project import Project
from stclib.project.source import Source
from tests.made import NEWS, ROOT, random_frame


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    paths = [tmp_path / "a.csv", tmp_path / "b.csv", tmp_path / "other" / "b.csv"]
    paths[-1].parent.mkdir()
    for seed, path in enumerate(paths):
        random_frame(seed, signal=0.06).to_csv(path, index=False)
    return paths


def test_schemes_and_a_formula_with_every_kind_of_output(run, files, tmp_path):
    formula = Settings(scheme="custom", local_formula="sqrt(tf)", global_formula="K")
    formula.save(tmp_path / "mine.json")
    outputs = [part for kind in ("tex", "md", "csv", "xlsx", "svg") for part in ("-o", tmp_path / f"t.{kind}")]
    arguments = ["--schemes", "tfidf,scikit-learn", "--method", tmp_path / "mine.json", "--json", *outputs]
    printed = run("benchmark", *files, tmp_path / "gone.csv", *arguments)
    content = json.loads(printed.out)
    expected = stclib.benchmark(files, {"tfidf": "tfidf", "scikit-learn": "scikit-learn", "mine": formula})
    assert list(content["scores"]) == ["a.csv", str(files[1]), str(files[2])]
    assert all(content[key] == getattr(expected, key) for key in ("scores", "mean_ranks", "friedman_p", "pairs"))
    assert "gone.csv failed" in printed.err
    assert any(note.startswith("Too few corpora") for note in content["notes"])
    assert pd.read_csv(tmp_path / "t.csv")["mine"].tolist() == pytest.approx(expected.table["mine"].tolist())
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").sheetnames == ["Scores", "Ranks", "Pairs", "Methods"]
    digest = hashlib.sha256(files[0].read_bytes()).hexdigest()[:16]
    for name in ("t.md", "t.tex"):
        assert all(part in (tmp_path / name).read_text() for part in (digest, "seed 0", "sqrt(tf)", "SciPy", "Demšar"))
    assert "Mean rank" in (tmp_path / "t.svg").read_text()
    assert not list((tmp_path / "cache").rglob("*.txt"))


def test_a_figure_alone_comes_with_the_methods_paragraph(run, files, tmp_path):
    arguments = ["--selectors", "df,tp", "--sizes", "5,20", "-o", tmp_path / "curves.pdf"]
    assert "all terms" in run("benchmark", *files, *arguments).out
    assert (tmp_path / "curves.pdf").read_bytes().startswith(b"%PDF")
    assert "Pinto" in (tmp_path / "curves.pdf.methods.txt").read_text()


def test_an_output_that_cannot_be_is_refused_before_any_work(run, tmp_path):
    assert "End its name in" in run("benchmark", "absent.csv", "-o", tmp_path / "t.doc", status=2).err
    for command, name in (("benchmark", "t.tex"), ("compare", "t.tex"), ("tune", "t.json")):
        assert "Cannot write" in run(command, "absent.csv", "-o", tmp_path / "absent" / name, status=2).err


def test_compare_says_that_it_pools_and_writes_its_tables(run, files, tmp_path):
    content = json.loads(run("compare", *files[:2], "--json", "-o", tmp_path / "t.xlsx").out)
    assert "stclib benchmark" in content["notes"][0]
    sheets = pd.read_excel(tmp_path / "t.xlsx", None, engine="openpyxl")
    assert sheets["Leaderboard"]["macro_f1"].tolist() == pytest.approx(
        [row["macro_f1"] for row in content["leaderboard"]]
    )
    assert "… + K" in sheets["Ablation"]["method"].tolist()


def started(tmp_path, *arguments):
    (tmp_path / "scratch").mkdir(exist_ok=True)
    folders = dict.fromkeys(["TMPDIR", "JOBLIB_TEMP_FOLDER"], str(tmp_path / "scratch"))
    command = [sys.executable, "-m", "stclib", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, env=os.environ | folders, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def wait_until(is_so):
    deadline = time.monotonic() + 180
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_killed_benchmark_resumes_with_the_same_command(run, files, tmp_path):
    arguments = ["benchmark", *files, "--schemes", "tfidf,itc", "--repeats", 10, "--json"]
    with started(tmp_path, *arguments) as process:
        wait_until(lambda: any(path.stat().st_size > 500 for path in (tmp_path / "cache").rglob("*.txt")))
        process.kill()
    resumed, fresh = (json.loads(run(*arguments).out) for _ in range(2))
    assert resumed["scores"] == fresh["scores"]
    assert [any(note.startswith("Resumed") for note in each["notes"]) for each in (resumed, fresh)] == [True, False]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_search_leaves_no_worker_and_no_file(tmp_path, how):
    with started(tmp_path, "tune", NEWS, "--preset", "accurate", "--jobs", 2, "--trials", 4000) as process:
        parent = psutil.Process(process.pid)
        wait_until(
            lambda: sum(child.num_threads() > 1 and child.cpu_times().user > 1 for child in parent.children()) >= 2
        )
        children = parent.children(recursive=True)
        assert not list((tmp_path / "scratch").iterdir())
        process.send_signal(how)
        errors = process.communicate(timeout=120)[1].decode()
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    assert how == signal.SIGKILL or "Traceback" not in errors
    assert not list((tmp_path / "scratch").iterdir())


def test_a_reading_choice_can_be_for_one_file(run, files):
    pd.read_csv(files[0]).to_csv(files[0], index=False, sep="~")
    content = json.loads(run("benchmark", *files[:2], "--schemes", "itc", "--separator", "a.csv=~", "--json").out)
    assert list(content["scores"]) == ["a.csv", "b.csv"]


def test_evaluate_gives_the_routing_of_a_target(run, news):
    content = json.loads(run("evaluate", NEWS, "--target-accuracy", 0.9, "--json").out)
    assert content["routing"] == news.routing(Settings(target_accuracy=0.9)).to_dict()


def test_a_preset_among_the_schemes_is_itself_and_a_formula_is_never_left_out(run, files):
    arguments = ["--preset", "accurate", "--schemes", "fast,accurate", "--local-formula", "tf", "--json"]
    scores = json.loads(run("benchmark", files[0], *arguments).out)["scores"]["a.csv"]
    assert list(scores) == ["fast", "accurate", "custom"]
    assert scores["fast"] == stclib.benchmark(files[0], {"it": Settings()}).scores["a.csv"]["it"] != scores["accurate"]
    compared = json.loads(run("compare", files[0], "--schemes", "itc", "--local-formula", "tf", "--json").out)
    assert "custom, centroid" in [row["method"] for row in compared["leaderboard"]]


@pytest.mark.parametrize("command", [["compare"], ["tune", "--trials", 1]])
def test_idle_formulas_are_mentioned(run, files, command):
    assert "formulas have no effect" in run(*command, files[0], "--scheme", "itc", "--local-formula", "tf").out


def test_a_project_file_is_a_corpus(files, tmp_path):
    ProjectFile(tmp_path / "mine.stcproj").create(Project.of(Source.of([str(files[0])])).named("mine"))
    found = stclib.benchmark([tmp_path / "mine.stcproj", files[0]], ["itc"])
    assert found.scores["mine.stcproj"] == found.scores["a.csv"]
