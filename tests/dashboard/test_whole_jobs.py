"""Jobs that cross many features, from the upload to the files that are taken away, in real Chromium."""

import io
import json
import re

import pandas as pd
from playwright.sync_api import expect

import stclib
from stclib.labelling.history import current_labels
from stclib.project.file import project_of
from stclib.wording import percent
from tests.browsing import download, drag, frames_ready, go_to, press, settle, slider, slot, upload, visit
from tests.made import several_labels_frame
from tests.model.unlabelled.test_unlabelled import topical_frame


def name_classes(page, box, names):
    page.get_by_role("textbox", name=box).fill(names)
    page.keyboard.press("Enter")
    settle(page)


def predictions_on_the_page(page, folder):
    go_to(page, "Use")
    press(page, "A file", "tab")
    upload(page, "texts_upload", folder / "new.csv")
    return pd.read_csv(download(page, "predictions.csv", folder), keep_default_na=False)["predicted"].tolist()


def test_dated_partly_labelled_tickets_with_threads_and_several_labels(browser, start, run, tmp_path):
    frame = several_labels_frame(0, 360)
    frame[300:].drop(columns="label").to_csv(tmp_path / "new.csv", index=False)
    frame = frame[:300].assign(
        label=lambda rows: rows["label"].where(rows.index % 3 > 0, ""),
        thread_id=lambda rows: 700 + rows.index // 2,
        created=pd.date_range("2025-01-01", periods=300).strftime("%d/%m/%Y"),
    )
    frame.to_csv(tmp_path / "tickets.csv", index=False)
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    with start() as address:
        visit(page, address)
        upload(page, "home_upload", tmp_path / "tickets.csv")
        expect(page.get_by_text('the latest 40% by "created", with rows with the same "thread_id"')).to_be_visible()
        go_to(page, "Label")
        press(page, "Describe the classes", "tab")
        name_classes(page, "Name more classes", "urgent")
        press(page, "Label next", "tab")
        given = []
        for done, keys in enumerate(["1", "23", "6"], 1):
            for key in keys:
                page.keyboard.press(key)
            ticked = page.locator('[class*="st-key-label_tick"]:has(input:checked) code:first-of-type')
            given.append(sorted(text.strip() for text in ticked.all_inner_texts()))
            page.keyboard.press("Enter")
            expect(page.locator(".st-key-label_progress")).to_contain_text([f"{done} labelled here"])
            settle(page)
        press(page, "Check labels", "tab")
        expect(page.get_by_text(re.compile("seems (missing|wrong)\\.$"))).to_be_visible()
        press(page, "Accept")

        go_to(page, "Home")
        frames_ready(page)
        drag(page, "title_weight", 3)
        expect(slot(page, "changed")).to_have_text("Title 1 → 3:")
        page.mouse.up()
        settle(page)
        term = slot(page, "term-0").inner_text()
        slot(page, "term-0").click()
        press(page, "Ignore it")
        score = slot(page).inner_text()

    with start():
        page.reload()
        settle(page)
        expect(slot(page)).to_have_text(score)
        expect(slider(page, "title_weight")).to_have_value("3")
        on_page = predictions_on_the_page(page, tmp_path)
        press(page, "Take it away", "tab")
        model, report = (download(page, name, tmp_path) for name in ("model.stclib", "report.html"))

    (project,) = (tmp_path / "data").rglob("*.stcproj")
    printed = pd.read_csv(io.StringIO(run("predict", model, tmp_path / "new.csv").out), keep_default_na=False)
    assert printed["predicted"].tolist() == on_page
    loaded = stclib.load_model(model)
    assert "urgent" in loaded.labels
    assert (loaded.settings.title_weight, loaded.settings.term_edits) == (3, ((term, 0),))
    assert percent(json.loads(run("evaluate", project, "--json").out)["micro_f1"]) == score
    edits = current_labels(project_of(project.read_bytes()).history).edits
    assert [json.loads(edit.labels[0]) for edit in edits[:3]] == given
    assert any(given) and edits[3].action == "corrected"
    page.goto(report.as_uri())
    expect(slot(page)).to_have_text(score)
    page.close()


def test_from_no_labels_to_a_model_and_a_first_score(new_page, address, tmp_path):
    frame, new = topical_frame(0, 300), topical_frame(5, 30)
    frame[["body"]].to_csv(tmp_path / "texts.csv", index=False)
    new[["body"]].to_csv(tmp_path / "new.csv", index=False)
    visit(page := new_page(), address)
    upload(page, "home_upload", tmp_path / "texts.csv")
    name_classes(page, "Class names", "violin, apple, a tool")
    expect(page.get_by_text("no score and no promise")).to_be_visible()
    expect(page.get_by_text('No text holds a word of "a tool"')).to_be_visible()
    name_classes(page, "Keywords", "hammer")
    expect(page.get_by_text("No text holds a word")).to_have_count(0)
    truth = dict(zip(frame.index + 2, frame["label"].replace("hammer", "a tool"), strict=True))
    right = pd.Series(predictions_on_the_page(page, tmp_path)) == new["label"].replace("hammer", "a tool")
    assert right.mean() > 0.8

    go_to(page, "Label")
    for done in range(1, 11):
        row = int(re.match(r"Row (\d+)", page.locator(".st-key-label_row").inner_text())[1])
        page.locator(".st-key-label_classes").get_by_role("button", name=truth[row]).click()
        expect(page.locator(".st-key-label_progress")).to_contain_text([f"{done} labelled here"])
        settle(page)
    go_to(page, "Home")
    expect(slot(page, "tested")).to_have_text("3 test documents")
    expect(page.get_by_text("The 290 unlabelled rows")).to_be_visible()
