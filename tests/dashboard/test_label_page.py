"""The Label page in real Chromium, by keyboard."""

import re
import sys
from urllib.parse import urlsplit

import pandas as pd
from playwright.sync_api import expect

import stclib
from tests.browsing import download, go_to, press, serving, settle, slot, upload, visit
from tests.made import MARKUP_LABELS, markup_frame, random_frame


def class_buttons(page):
    return page.locator(".st-key-label_classes [class*=st-key-label_class] button:visible")


def class_names(page):
    return class_buttons(page).evaluate_all("all => all.map(button => button.querySelector('code').textContent)")


def shown_row(page):
    return int(re.search(r"\d+", page.locator(".st-key-label_row").inner_text()).group())


def counted_up_to(page, count):
    # As a list, since the old line stands beside the new one while the whole page is redrawn.
    expect(page.locator(".st-key-label_progress")).to_contain_text([re.compile(rf"^{count} labelled here")])
    page.wait_for_function("document.querySelector('[data-testid=stApp]').dataset.testScriptState == 'notRunning'")


def label_by_keyboard(page, truth, given, until):
    while len(given) < until:
        row, names = shown_row(page), class_names(page)
        assert row not in given
        given[row] = truth[row - 2]
        if given[row] in names:
            page.keyboard.press(str(names.index(given[row]) + 1))
        else:
            page.keyboard.type(f"n{given[row]}\n")
        counted_up_to(page, len(given))


def test_label_forty_texts_kill_the_server_go_on_and_export(browser, tmp_path):
    frame, given = random_frame(0, 400, classes=4), {}
    frame.drop(columns="label").to_csv(file := tmp_path / "texts.csv", index=False)
    command = [sys.executable, "-m", "stclib", "dashboard", "--no-browser", "--projects", tmp_path / "kept", "--port"]
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    with serving(lambda port: [*command, str(port)]) as (address, _):  # it ends with SIGKILL
        visit(page, f"{address}/Corpus")
        upload(page, "corpus_upload", file)
        go_to(page, "Label")
        label_by_keyboard(page, frame["label"], given, 15)
        skipped = shown_row(page)
        page.keyboard.press("1")
        counted_up_to(page, 16)
        page.keyboard.press("u")
        counted_up_to(page, 15)
        assert shown_row(page) == skipped
        page.keyboard.press("s")
        expect(page.locator(".st-key-label_progress")).to_contain_text(f"row {skipped} skipped")
        settle(page)
        label_by_keyboard(page, frame["label"], given, 40)
        project = urlsplit(page.url).query
    with serving(lambda port: [*command, str(port)]) as (address, _):
        visit(page, f"{address}/Label?{project}")
        counted_up_to(page, 40)
        label_by_keyboard(page, frame["label"], given, 45)
        page.keyboard.type(f"f{frame['body'][399].split(chr(10))[0]}\n")
        expect(page.locator(".st-key-label_row")).to_contain_text("found by your search")
        settle(page)
        label_by_keyboard(page, frame["label"], given, 46)
        page.get_by_role("tab", name="Label next").press("End")
        page.keyboard.press("Enter")
        settle(page)
        exported = pd.read_csv(download(page, "labelled.csv", tmp_path), dtype=str, keep_default_na=False)
        go_to(page, "Home")
        score = slot(page).inner_text()
    page.close()
    assert skipped not in given
    assert exported["label"].tolist() == [given.get(row, "") for row in range(2, 402)]
    assert exported["label_source"].tolist() == ["labelled here" * (row in given) for row in range(2, 402)]
    assert exported["title"].tolist() == frame["title"].tolist()
    result = stclib.Experiment(stclib.read_corpus(next((tmp_path / "kept").iterdir()))).evaluate()
    assert (result.test, f"{result.macro_f1:.1%}") == (15, score)


COUNTING_BUILDS = """
import runpy
from stclib.project import documents

def counted(*arguments, build=documents.labelled_corpus, **options):
    with open("builds", "a") as log:
        log.write(".")
    return build(*arguments, **options)

documents.labelled_corpus = counted
runpy.run_module("stclib", run_name="__main__")
"""


def test_a_key_between_refits_does_not_build_the_corpus_again(browser, tmp_path):
    frame, given = random_frame(0, 200, classes=3), {}
    frame.assign(label=frame["label"][:60]).to_csv(tmp_path / "texts.csv", index=False)
    command = [sys.executable, "-c", COUNTING_BUILDS, "dashboard", "texts.csv", "--no-browser", "--projects", "kept"]
    with serving(lambda port: [*command, "--port", str(port)], cwd=tmp_path) as (address, _):
        visit(page := browser.new_page(), f"{address}/Label")
        label_by_keyboard(page, frame["label"], given, 2)
        settle(page)
        builds = (tmp_path / "builds").read_text()
        label_by_keyboard(page, frame["label"], given, 6)
        assert (tmp_path / "builds").read_text() == builds
    page.close()


def test_class_names_stay_text_and_doubts_are_dealt_with_by_key(new_page, address, tmp_path):
    names = [*MARKUP_LABELS, "`a`` :smile: -> www.example.org", ":material/home: [x](y)"]
    frame = pd.concat([markup_frame(), random_frame(1, 60, 6)], ignore_index=True)
    frame.loc[60:, "label"] = ""
    frame.loc[:7, "label"] = [*names[-2:], *names[:6]]  # all wrong
    frame.to_csv(file := tmp_path / "markup.csv", index=False)
    page = new_page()
    visit(page, f"{address}/Corpus")
    upload(page, "corpus_upload", file)
    go_to(page, "Label")
    assert sorted(name.replace("\u2060", "") for name in class_names(page)) == sorted(names)
    press(page, "Check labels", "tab")
    doubts = stclib.doubts(stclib.read_corpus(file))
    for key, row, done in zip("akx", doubts["row"], ("corrected to", "kept", "set aside"), strict=False):
        page.keyboard.press(key)
        expect(page.get_by_text(f"Last: row {row} {done}")).to_be_visible()
        settle(page)
    page.keyboard.press("u")
    expect(page.get_by_text(f"Undone: row {doubts['row'][2]} set aside")).to_be_visible()
    settle(page)
    page.keyboard.type("o__proto")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.get_by_text(f'row {doubts["row"][2]} corrected to "__proto__"')).to_be_visible()
    settle(page)
    for row in (0, 1):
        page.get_by_test_id("stDataFrame").first.click(position={"x": 15, "y": 52 + 35 * row})
        settle(page)
    page.keyboard.press("k")
    expect(page.get_by_text("Last: 2 rows kept")).to_be_visible()
    press(page, "Is more labelling worth it?", "tab")
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)
