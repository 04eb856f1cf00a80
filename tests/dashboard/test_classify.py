"""The Use page, and calibration's place on every page."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from stclib import Settings
from stclib.model.confidence import calibration
from stclib.model.confidence.calibration import out_of_fold
from stclib.model.model_file import model_bytes
from stclib.views.routing import routing_report
from tests.browsing import download, go_to, nudge, press, upload, visit
from tests.dashboard import test_pages as pages
from tests.dashboard.test_pages import checked, opened, said, work
from tests.made import NEWS, ROOT, TICKETS, experiment_on

CONFIDENCE = "A confidence threshold, in place of a target"


def on_tab(app, name):
    return pages.on_tab(app, "Use", name)


def give(app, name, data, place=-1):
    return checked(app.main.file_uploader[place].set_value((name, data, "application/octet-stream")).run())


def test_no_slider_move_calibrates(monkeypatch):
    calls = []
    monkeypatch.setattr(calibration, "out_of_fold", lambda *a, **k: calls.append(1) or out_of_fold(*a, **k))
    app, weights = opened(sample="news_en", target_accuracy="0.9"), (quarter / 4 for quarter in range(5, 20))

    def move():
        before = len(calls)
        pages.moved(app, title_weight=next(weights))
        assert len(calls) == before

    move()
    assert not calls
    pages.on_tab(app, "Home", "Mistakes")
    move()
    on_tab(app, "One text").text_area(key="typed_body").set_value("pupils at school")
    checked(next(button for button in app.button if button.label == "Classify").click().run())
    move()
    assert "not applied until" in said(app)
    give(on_tab(app, "A file"), "new.csv", b"text\npupils at school\n")
    move()
    on_tab(app, "How often is it right?")
    for title in (CONFIDENCE, "Can the probabilities be trusted?"):
        pages.open_panel(app, title)
        move()
    checked(app.button(key="calibrate_target").click().run())
    assert work(app).experiment.routing(work(app).settings).promise.summary in said(app)
    before = len(calls)
    checked(app.slider(key="target_accuracy").set_value(99.0).run())
    assert (len(calls), work(app).settings.target_accuracy) == (before, 0.99)


def test_a_files_text_column_is_kept_for_that_file_only():
    app = give(on_tab(opened(sample="tickets_en"), "A file"), "a.csv", b"text,note\nmy parcel is late,refund my card\n")
    first = app.dataframe[0].value["predicted"].item()
    chosen = checked(app.selectbox(key="to_label_body").set_value("note").run()).dataframe[0].value["predicted"].item()
    assert first != chosen
    assert on_tab(pages.go_to(app, "Home"), "A file").dataframe[0].value["predicted"].item() == chosen
    give(app, "b.csv", b"note,text\nrefund my card,my parcel is late\n")
    assert (app.selectbox(key="to_label_body").value, app.dataframe[0].value["predicted"].item()) == (None, first)


def test_a_files_encoding_can_be_corrected():
    app = give(on_tab(opened(sample="tickets_en"), "A file"), "a.csv", "text\nparcel для\n".encode("cp1251"))
    checked(app.selectbox(key="to_label_0_encoding").set_value("cp1251").run())
    assert app.dataframe[0].value["text"].item() == "parcel для"


def test_a_loaded_model_is_named_and_takes_a_target_unless_it_is_of_version_1(news):
    app = give(on_tab(opened(), "How often is it right?"), "mine.stclib", model_bytes(news.train()), 0)
    checked(app.toggle(key="routes").set_value(True).run())
    checked(app.slider(key="target_accuracy").set_value(90.0).run())
    assert "Using mine.stclib" in said(app)
    assert news.train(Settings(target_accuracy=0.9)).promise.summary in said(app)
    assert work(app).settings.target_accuracy is None
    give(app, "old.stclib", (ROOT / "tests" / "fixtures" / "model-v1.stclib").read_bytes(), 0)
    assert "must be trained again" in said(app)
    assert give(on_tab(app, "A file"), "a.csv", b"text\npupils at school\n").dataframe[0].value["predicted"].item()


def test_choose_a_target_and_route_a_file_in_the_browser(new_page, address, tmp_path):
    headlines = experiment_on(ROOT / "sample_data" / "headlines_en.csv")
    page, settings = new_page(), Settings(target_accuracy=0.9)
    mixed = pd.concat([pd.read_csv(NEWS)[["body"]][:60], pd.read_csv(TICKETS)["text"][:60].to_frame("body")])
    mixed.to_csv(tmp_path / "mixed.csv", index=False)
    visit(page, f"{address}/?sample=headlines_en&target_accuracy=0.89")
    go_to(page, "Use")
    press(page, "How often is it right?", "tab")
    nudge(page, "target_accuracy", 1)
    routed = headlines.routing(settings)
    expect(page.get_by_text(routed.promise.summary)).to_be_visible()
    expect(page.get_by_text(routed.delivery)).to_be_visible()

    press(page, "A file", "tab")
    upload(page, "texts_upload", tmp_path / "mixed.csv")
    expect(page.get_by_text("This file has drifted")).to_be_visible()
    press(page, "For a person", "radio")
    left, model = pd.read_csv(download(page, "for-a-person.csv", tmp_path)), headlines.train(settings)
    chances = model.predict_proba(mixed)[(model.predict(mixed)["predicted"] == "").to_numpy()]
    known = left["probability"].notna().to_numpy()
    best_two = chances.columns.to_numpy()[(-chances.to_numpy()).argsort(axis=1, kind="stable")[:, :2]]
    assert left[["first guess", "second guess"]][known].to_numpy().tolist() == best_two[known].tolist()
    assert known.sum() > 20
    press(page, "Labelled automatically", "radio")
    automatic = pd.read_excel(download(page, "labelled-automatically.xlsx", tmp_path), engine="calamine")
    assert len(automatic) + len(left) == 120
    assert automatic["probability"].min() >= model.promise.threshold > left["probability"].max()


@pytest.mark.parametrize("rows", [b"a,x one\na,x two\nb,y one\nb,y two\n", b"a,p\na,q\na,r\nb,s\nb,t\nb,u\n"])
def test_a_corpus_too_small_to_promise_anything_says_so(rows):
    app = on_tab(pages.upload(opened(target_accuracy="0.95"), b"label,text\n" + rows), "How often is it right?")
    assert "too few documents to tell" in said(app)
    assert "It labels" in said(pages.open_panel(app, CONFIDENCE))
    assert "1 to a person" in said(give(on_tab(app, "A file"), "a.csv", b"text\nx one\n"))
    report = routing_report(work(app).experiment, work(app).settings)
    assert all(chart.svg().startswith("<svg") for chart in (report.curve, report.reliability))
