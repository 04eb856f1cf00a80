"""Every page through AppTest, which runs the scripts without a browser."""

import json
import re
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from stclib import Settings
from stclib.catalogue import CLASSIFIERS
from stclib.dashboard import intake
from stclib.dashboard.controls import panel_key
from stclib.dashboard.navigation import PAGES
from tests.made import NEWS, ROOT, TICKETS, experiment_on, random_frame, several_labels_frame


def opened(**query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update(query)
    return checked(app.run())


def checked(app):
    assert [exception.value for exception in app.exception] == []
    return app


def go_to(app, name):
    return checked(app.switch_page(PAGES[name]).run())


def said(app):
    return unescape(" ".join(element.proto.body for element in app.get("html")))


def work(app):
    return app.session_state["workspace"]


def score_on(app):
    return re.search(r'data-text="score">([^<]*)', said(app))[1]


def moved(app, **weights):
    """AppTest cannot work the position sliders, which are a component. The browser tests do."""
    work(app).change(**weights)
    return checked(app.run())


def sliders(app):
    """By name: the value, and the reason why the slider is disabled or None."""
    found = {}
    for component in app.sidebar.get("bidi_component"):
        data = json.loads(component.proto.json)
        rows = re.split('<div class="slider(?=[" ])', data["markup"])[1:]
        for (name, value), row in zip(data["values"], rows, strict=True):
            found[name] = value, re.search('aria-label="([^"]*)', row)[1] if row.startswith(" idle") else None
    return found


def idle(app):
    return {name: why for name, (_, why) in sliders(app).items() if why}


def click(app, label):
    return checked(next(button for button in app.button if button.label == label).click().run())


def on_tab(app, page, tab):
    work(app).choose(f"{page.lower()}_tab", tab)
    assert tab in [each.label for each in go_to(app, page).main.tabs if each.children] or "notice error" in said(app)
    return app


def open_panel(app, title):
    work(app).choose(panel_key(title), True)
    return checked(app.run())


def upload(app, frame, name="mine.csv"):
    """As a new corpus."""
    data = frame if isinstance(frame, bytes) else frame.to_csv(index=False).encode()
    checked(go_to(app, "Corpus").main.file_uploader[0].set_value([(name, data, "text/csv")]).run())
    return click(app, "Open as a new corpus") if "What would you like to do" in said(app) else app


def tour(app):
    """Yields each page's name, once for each of its tabs, with every panel open."""
    for name in PAGES:
        for tab in [tab.label for tab in go_to(app, name).main.tabs] or [None]:
            if tab:
                on_tab(app, name, tab)
            if closed := [panel.label for panel in app.main.expander if not panel.children]:
                for title in closed:
                    work(app).choose(panel_key(title), True)
                checked(app.run())
            yield name


def test_home_opens_scored_and_follows_the_sliders(news):
    app = opened(sample="news_en")
    assert score_on(app) == f"{news.evaluate().macro_f1:.1%}"
    assert "exploratory" not in said(app)
    moved(app, title_weight=5)
    assert score_on(app) == f"{news.evaluate(Settings(title_weight=5)).macro_f1:.1%}"
    assert "exploratory" in said(app)
    assert "Loses to TF-IDF" in said(app)
    assert sliders(go_to(app, "Weights"))["title_weight"] == (5, None)
    assert sliders(app.button("reset").click().run())["title_weight"] == (1, None)
    assert "exploratory" not in said(go_to(app, "Home"))


def test_home_takes_the_users_own_file_and_says_why_one_is_refused():
    app, frame = opened(), random_frame(0)
    checked(app.main.file_uploader[0].set_value([("a.csv", frame.to_csv(index=False).encode(), "text/csv")]).run())
    assert score_on(app) == f"{experiment_on(frame).evaluate().macro_f1:.1%}"
    checked(app.main.file_uploader[0].set_value([("empty.csv", b"label,text\n", "text/csv")]).run())
    assert "empty.csv has no rows" in said(app) and work(app).corpus.name == "a.csv"


def test_a_document_on_weights_is_judged_by_one_model():
    app = on_tab(opened(), "Weights", "A document")
    open_panel(open_panel(app, "What each word adds to the score"), "What each slider does")
    for document in range(4):
        checked(app.selectbox("document").set_value(document).run())
        predicted = re.search(r"Predicted: (\w+)", said(app))[1]
        assert set(re.findall(r"never flips it: (\w+) wins", said(app))) == {predicted}


def test_a_page_shows_only_the_controls_that_affect_it():
    app = opened()
    counts = {name: len(sliders(go_to(app, name))) for name in ("Corpus", "Learn", "Use")}
    assert counts == {"Corpus": 0, "Learn": 0, "Use": 4}


@pytest.mark.parametrize(
    ("query", "frame", "step"),
    [
        ({}, None, "Learn"),
        ({"sample": "news_en", "title_weight": "5"}, None, "Compare"),
        ({"sample": "tickets_partly_en"}, None, "Label"),
        ({}, random_frame(0, 24, signal=0.9), "Corpus"),
        ({}, random_frame(0, 90, signal=0.9), "Use"),
    ],
)
def test_home_points_to_the_next_step(query, frame, step):
    app = opened(**query)
    app = app if frame is None else go_to(upload(app, frame), "Home")
    assert app.main.get("page_link")[-1].proto.page == step


def test_controls_that_cannot_matter_are_disabled_and_say_why():
    app = opened(scheme="tfidf")
    assert list(idle(app).values()) == ["tfidf ignores where words stand."] * 4
    assert not idle(go_to(app, "Compare"))  # where other schemes use them
    assert idle(opened(sample="tickets_en")) == {
        "title_weight": "No text here has a title.",
        "abstract_weight": "No text here has an abstract.",
    }


@pytest.mark.parametrize(
    "query",
    [
        *({"classifier": name} for name in CLASSIFIERS),
        {"scheme": "bm25f", "subwords": "true", "classifier": "naive-bayes", "folds": "3"},
        {"sample": "news_zh", "scheme": "improved-itc", "select": "ts", "word_pairs": "true", "min_confidence": "0.01"},
    ],
    ids=lambda query: " ".join(query.values()),
)
def test_every_page_and_tab_works(query):
    app = opened(**{"sample": "tickets_en"} | query)
    for name in tour(app):
        assert "notice error" not in said(app), name
        assert name == "Home" or app.title[0].value == name


@pytest.mark.parametrize("has_labels", [True, False], ids=["several labels", "names alone"])
def test_every_page_works_with_unlabelled_rows_and_a_named_class(has_labels):
    frame = several_labels_frame(0, 90)
    frame["label"] = frame["label"].where(frame.index < 50, "")
    app = upload(opened(use_unlabelled="true"), frame if has_labels else frame.drop(columns="label"))
    intake.reread(work(app), work(app).source.changed(classes={"c0w1": "", "<b>**x**": "c1w1"}))
    for name in tour(app):
        assert "notice error" not in said(app), name


def test_without_labels_some_pages_work_and_the_rest_say_what_they_need():
    app = upload(opened(), pd.read_csv(TICKETS).drop(columns="label"))
    for name in tour(app):
        assert "notice error" not in said(app), name
        if name not in ("Home", "Corpus", "Learn", "Label", "Selection"):
            assert "no label column" in said(app), name


@pytest.mark.parametrize("rows", [["a,x", "b,y", "a,x z"], ["a,x", "a,y", "b,z", "b,w"], ["a,x", "a,x", "b,y", "b,y"]])
def test_a_tiny_corpus_gets_results_or_messages_and_no_crash(rows):
    app = upload(opened(), "\n".join(["label,text", *rows]).encode())
    assert work(app).corpus.name == "mine.csv"
    assert set(tour(app)) == set(PAGES)


def test_a_failed_upload_changes_nothing():
    app = upload(opened(title_weight="3"), random_frame(0))
    upload(app, b"label,text\n", "empty.csv")
    assert "empty.csv has no rows" in said(app)
    assert (
        score_on(go_to(app, "Home"))
        == f"{experiment_on(random_frame(0)).evaluate(Settings(title_weight=3)).macro_f1:.1%}"
    )


def test_columns_classes_and_the_split_can_be_changed():
    app = upload(opened(), Path(NEWS).read_bytes())
    app.selectbox("abstract_column").set_value("").run()
    assert "abstract_weight" in idle(go_to(app, "Home"))
    on_tab(app, "Corpus", "Classes")

    def edit(button, *classes):
        app.multiselect[0].set_value(list(classes)).run()
        return work(checked(next(each for each in app.button if each.label == button).click().run())).corpus.labels

    assert edit("Merge", "car", "finance") == ("car + finance", "education", "military", "sports")
    assert edit("Merge", "car + finance", "sports") == ("car + finance + sports", "education", "military")
    assert edit("Leave out", "car + finance + sports") == ("education", "military")
    assert len(work(app).corpus.set_aside) == 126
    assert len(edit("Restore all classes")) == 5
    assert "5-fold" in said(on_tab(app, "Corpus", "Training and test").radio("split_kind").set_value("K-fold").run())


def test_the_smallest_vocabulary_goes_to_the_sidebar_in_one_click():
    app = go_to(opened(), "Selection")
    next(button for button in app.button if "Pinto" in button.label).click().run()
    called_out = said(app)
    settings = work(
        next(button for button in app.button if button.label == "Apply to the sidebar").click().run()
    ).settings
    assert f"{settings.keep:,} terms by {settings.select} " in called_out
    assert settings.stem == "english"
    assert "the" in settings.stop_words


def test_a_link_reproduces_the_view_and_a_bad_one_is_explained():
    app = opened(sample="news_zh", seed="3", stop_words="的,1,")
    moved(app, a=2)
    again = opened(**app.query_params)
    assert work(again).settings == Settings(a=2, stop_words=["的", "1"])
    assert score_on(again) == score_on(app)
    for query in ({"a": "-1"}, {"sample": "../app"}, {"folds": "[]"}):
        assert "were not applied" in said(opened(**query))


def test_slow_work_does_not_rerun_for_an_unrelated_control(monkeypatch):
    app = opened(classifier="svm", subwords="true", select="ts")
    for slow in ("fit_classifier", "rank_terms", "fit_space"):
        monkeypatch.setattr(f"stclib.model.training.{slow}", lambda *_, slow=slow: pytest.fail(f"{slow} ran again"))
    checked(app.main.selectbox[0].set_value(2).run())
    assert open_panel(app, "Text options").toggle("subwords").value


def test_what_the_unlabelled_rows_add_is_said_even_if_it_was_slow_to_score(monkeypatch):
    monkeypatch.setattr("stclib.dashboard.waiting._QUIET_SECONDS", -1)
    assert "The model learns nothing from the" in said(opened(sample="tickets_partly_en"))


def test_the_warning_about_a_slow_report_outlasts_its_progress_bar(monkeypatch):
    def report_without_charts(*_, warn, **__):
        warn("The report has its tables, but no charts.")
        return "<html></html>"

    monkeypatch.setattr("stclib.dashboard.waiting._QUIET_SECONDS", -1)
    monkeypatch.setattr("stclib.dashboard.use.export.report_html", report_without_charts)
    assert "but no charts" in said(click(on_tab(opened(), "Use", "Take it away"), "Download the report"))
