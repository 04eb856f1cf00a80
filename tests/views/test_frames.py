import json
import re
from html import unescape

import numpy as np
import pytest

from stclib import Settings
from stclib.catalogue import WEIGHTS
from stclib.evaluation.sweep import Sweep
from stclib.explain import frames
from stclib.settings import without_position
from stclib.studies.guide import guide, position_worth
from stclib.views import report
from stclib.views.overview import Overview
from stclib.wording import percent
from tests.made import experiment_on, markup_frame, random_frame


@pytest.fixture(autouse=True)
def quick_reports(monkeypatch):
    monkeypatch.setattr(report, "pictures", lambda charts, _: [b"<svg/>"] * len(charts))
    monkeypatch.setattr(frames, "_MOST_FRAMES", 16)


def frames_in(html):
    content = json.loads(re.search(r'id="frames">(.*?)</script>', html).group(1))
    texts = np.array(content["texts"], object)
    return {tuple(values): dict(zip(content["slots"], texts[row], strict=True)) for values, row in content["frames"]}


def assert_shows(frame, result):
    assert (frame["score"], frame["accuracy"]) == (percent(result.macro_f1), percent(result.accuracy))
    assert [frame[f"f-{row}"] for row in range(3)] == list(map(percent, result.per_class["f1"]))
    cells = [[int(frame[f"cell-{row}-{column}"] or 0) for column in range(3)] for row in range(3)]
    assert cells == result.confusion.tolist()


@pytest.mark.parametrize(
    ("settings", "split"),
    [(Settings(a=1.3, term_edits={"w1": 3}), {}), (Settings(), {"folds": 3}), (Settings.preset("accurate"), {})],
)
def test_each_frame_of_a_drag_equals_evaluate(settings, split):
    texts = random_frame(0, 120, signal=0.05)
    used = experiment_on(texts, **split)
    fresh = experiment_on(texts, **split)
    overview = Overview(used, used.evaluate(settings), used.evaluate(Settings(scheme="tfidf")), code=0)
    stops = [stop for stop in frames.drag_stops(used, settings) if stop.replace(title_weight=1) == settings]
    assert sorted(stop.title_weight for stop in stops) == [quarter / 4 for quarter in range(21)]
    assert [stop.title_weight for stop in stops[:4]] == [1, 0, 2, 5]
    shown = {stop: overview.frame(stop, None) for stop in stops}
    for stop in reversed(stops):
        assert_shows(shown[stop], fresh.evaluate(stop))
    assert len({frame["score"] for frame in shown.values()}) > 1


def test_a_report_holds_every_combination_and_shows_the_users_own_without_a_script():
    texts = random_frame(0, 120, signal=0.05)
    settings = Settings(title_weight=1.3)
    html = report.report_html(experiment_on(texts), settings)
    found = frames_in(html)
    fresh = experiment_on(texts)
    assert len(found) == 16
    for values, frame in found.items():
        assert_shows(frame, fresh.evaluate(Settings(**dict(zip(WEIGHTS, values, strict=True)))))
    for slot, text in re.findall(r'data-text="((?:score|f-|cell-|term-)[^"]*)"[^>]*>([^<]*)<', html):
        assert unescape(text) == found[frames.slider_values(settings)][slot]
    assert "Title 0, 1.3; Abstract 0, 0.5" in html
    assert "More stops would have taken too long" in html


@pytest.mark.parametrize("examples", [0, 2])
def test_a_report_holds_only_the_texts_that_it_says(examples):
    texts = random_frame(1, 240, signal=0.06)
    texts["title"] += [f" mark{number}x" for number in range(len(texts))]
    experiment = experiment_on(texts)
    html = report.report_html(experiment, Settings(title_weight=5), examples=examples)
    held = {int(number) for number in re.findall(r"mark(\d+)x", html)} & set(experiment.holdout.test.tolist())
    said = re.search(r"The report holds (.*?)\. It", unescape(html)).group(1)
    assert len(held) == examples
    assert set(map(int, re.findall(r"\d+", said)[1:])) == set(experiment.corpus.rows[sorted(held)].tolist())


def test_users_text_stays_text_in_a_reports_script():
    texts = markup_frame().replace({"label": {"__proto__": "</script><!--<script>"}})
    html = report.report_html(experiment_on(texts), Settings(title_weight=5))
    assert html.count("<script") == html.count("</script>") == 2
    assert "<img" not in html


def test_a_report_does_without_sliders_that_do_nothing_or_cost_too_much(monkeypatch):
    experiment = experiment_on(random_frame(0))
    assert "itc ignores where words stand" in report.report_html(experiment, Settings(scheme="itc"))
    monkeypatch.setattr(frames, "_LEAST_GRID_EFFORT", 1)
    html = report.report_html(experiment, Settings())
    assert "has no sliders" in html
    assert "<script" not in html


def test_a_guide_finds_the_zone_that_matters_and_never_reads_a_test_document():
    texts = random_frame(0, 600, signal=0.0).assign(title=random_frame(1, 600, signal=0.5)["title"])
    texts["abstract"] = random_frame(2, 600, signal=0.5)["abstract"].sample(frac=1, random_state=0).to_numpy()
    texts["split"] = ["train"] * 450 + ["test"] * 150
    flat = without_position(Settings())
    sweep = Sweep(experiment_on(texts).training_folds(flat))
    found = guide(sweep, flat, "title_weight")
    assert found.advice.startswith("+")
    assert position_worth(sweep, flat.replace(title_weight=5)).startswith("Position helps")
    assert position_worth(sweep, flat.replace(a=0.001)).startswith("Position is worth little")
    texts.loc[450:, "title"] = "w1"
    again = guide(Sweep(experiment_on(texts).training_folds(flat)), flat, "title_weight")
    np.testing.assert_allclose(again.gains, found.gains)
