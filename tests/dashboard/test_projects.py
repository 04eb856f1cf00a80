"""Kept projects, against real servers that are killed and started again."""

import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import stclib
from tests import browsing
from tests.browsing import PATIENCE_MS, go_to, nudge, press, settle, slider, upload, visit
from tests.made import random_frame

NAME = "**Mine** <b>"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Each server has the same port, as after a restart, and ends by SIGKILL."""
    port = browsing.free_port()
    monkeypatch.setattr(browsing, "free_port", lambda: port)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    random_frame(0, 80, signal=0.06).to_csv(tmp_path / "mine.csv", index=False)

    @contextmanager
    def server(*flags):
        command = [sys.executable, "-m", "stclib", "dashboard", "--no-browser", "--port", str(port)]
        with browsing.serving(lambda _: [*command, *(flag.format(port=port) for flag in flags)]) as (address, _):
            yield address

    return server


def kept_upload(page, address, folder):
    visit(page, f"{address}/Corpus")
    upload(page, "corpus_upload", folder / "mine.csv")
    go_to(page, "Projects")
    assert list(folder.rglob("*.stcproj")) == []
    page.get_by_role("textbox", name="Name").fill(NAME)
    press(page, "Keep this project")
    (file,) = folder.rglob("*.stcproj")
    assert page.url.endswith(f"?project={file.stem}")
    return file


def test_a_project_outlasts_a_kill_and_can_be_managed(browser, start, tmp_path):
    page, other = browser.new_page(), browser.new_page()
    with start("--projects", str(tmp_path / "kept")) as address:
        file = kept_upload(page, address, tmp_path)
        go_to(page, "Home")
        nudge(page, "title_weight", 2)
    with start("--projects", str(tmp_path / "kept")):
        visit(other, page.url)
        expect(slider(other, "title_weight")).to_have_value("1.5")
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
        settle(page)
        nudge(other, "a", 1)
        nudge(page, "title_weight", 1)
        expect(page.get_by_text("changed in another tab")).to_be_in_viewport()
        expect(slider(page, "a")).to_have_value("0.75")
        expect(slider(page, "title_weight")).to_have_value("1.5")

        go_to(page, "Projects")
        listed = page.locator(f".st-key-listed_{file.stem}")
        expect(listed).to_contain_text(NAME)
        press(page, "Rename")
        page.get_by_role("textbox", name="New name").fill("Renamed")
        page.keyboard.press("Enter")
        expect(listed).to_contain_text("Renamed")
        page.keyboard.press("Escape")
        with page.expect_download(timeout=PATIENCE_MS) as started:
            listed.get_by_role("button", name="Download").click()
        started.value.save_as(copy := tmp_path / "copy.download")
        assert len(stclib.read_corpus(copy)) == 80
        settle(page)
        listed.get_by_role("button", name="Delete").click()
        press(page, "Delete it")
        assert list((tmp_path / "kept").iterdir()) == []

        visit(other, other.url.replace("/?", "/Projects?"))
        expect(other.get_by_text("There is no such project")).to_be_visible()
        upload(other, "project_upload", copy)
        expect(other.get_by_text("Renamed is open, as a copy")).to_be_visible()


def test_hosted_it_keeps_only_if_told_where_and_lists_nothing(browser, start, tmp_path):
    hosted, page, stranger = ("--public-url", "http://127.0.0.1:{port}"), browser.new_page(), browser.new_page()
    with start(*hosted, "--projects", str(tmp_path / "kept")) as address:
        file = kept_upload(page, address, tmp_path)
        visit(stranger, f"{address}/Projects")
        for secret in ("Mine", file.stem, str(tmp_path)):
            assert secret not in stranger.inner_text("body")
        visit(stranger, page.url)
        expect(stranger.get_by_text(f"{NAME} is kept")).to_be_visible()
        assert str(tmp_path) not in stranger.inner_text("body")
    with start(*hosted):
        visit(stranger, page.url)
        expect(stranger.get_by_text("This server keeps no projects")).to_be_visible()
        expect(stranger.get_by_role("button", name="Keep this project")).to_have_count(0)
    assert not (tmp_path / "data").exists()
