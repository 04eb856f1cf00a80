"""The dashboard in real Chromium: how soon it redraws, and what its server holds."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from common import Row, load, megabytes
from playwright.sync_api import Browser, Page, expect, sync_playwright
from speed_scale import write_corpus

import stclib
from stclib.catalogue import WEIGHTS
from tests import browsing

VISITORS = ("agnews", "bbc", "reuters", "ohsumed", "stackoverflow")
MOVES, UPLOADS, ROUNDS = 50, 10, 3
# From the key press to the last change in the main area, once the script has ended and all has been quiet.
_WATCH = """() => { window.redrawn = new Promise(resolve => {
    let pressed, changed;
    addEventListener('keydown', event => pressed = event.timeStamp, {once: true, capture: true});
    const watcher = new MutationObserver(() => requestAnimationFrame(() => changed = performance.now()));
    watcher.observe(document.querySelector('[data-testid=stMain]'),
        {subtree: true, childList: true, attributes: true, characterData: true});
    const timer = setInterval(() => {
        const idle = document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning';
        if (idle && performance.now() - changed > 1000) {
            clearInterval(timer); watcher.disconnect(); resolve(changed - pressed);
        }
    }, 100);
}) }"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browsing.CHROMIUM, args=browsing.QUIET)


def dashboard(*arguments: Path | str) -> Any:
    command = [sys.executable, "-m", "stclib", "dashboard", *arguments, "--no-browser", "--port"]
    return browsing.serving(lambda port: [*command, str(port)], stderr=subprocess.DEVNULL)


def open_page(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(address)
    expect(page.locator(".stVegaLiteChart svg.marks")).to_have_count(3)
    return page


def idle_server() -> Any:
    peer = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("idle_page.py"))]
    peer += ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
    return browsing.serving(lambda port: [*peer, f"--server.port={port}"], stderr=subprocess.DEVNULL)


def key_milliseconds(page: Page, key: str) -> float:
    page.wait_for_timeout(300)
    page.evaluate(_WATCH)
    page.keyboard.press(key)
    return page.evaluate("window.redrawn")


def slider_milliseconds(page: Page) -> float:
    browsing.slider(page, "title_weight").focus()
    return key_milliseconds(page, "ArrowRight")


def _presses(path: Path) -> list[list[float]]:
    """Home's and the idle page's milliseconds, on new servers, for each stop that Title has yet to visit."""
    with dashboard(path) as (home, _), idle_server() as (idle, _), chromium() as browser:
        pages = [open_page(browser, address) for address in (home, idle)]
        return [list(map(slider_milliseconds, pages)) for _ in range(16)]


def key_press(folder: Path) -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        large = write_corpus(folder, 100_000, Path(scratch))
        for name, path, target in (("`agnews`", folder / "agnews.csv.gz", 1.3), ("100,000 texts", large, 1.5)):
            ours, theirs = np.median([pair for _ in range(2) for pair in _presses(path)], axis=0)
            times, ratio = (f"{ours:.0f} ms", f"{theirs:.0f} ms"), ours / theirs
            yield f"Key press to redrawn Home, {name}", *times, f"{ratio:.2f}×", f"at most {target}×", ratio <= target


def sessions(folder: Path) -> Iterator[Row]:
    """Five visitors upload; then one makes rounds of fifty moves and ten uploads. A wrong score is an error."""

    def upload(page: Page, name: str) -> None:
        browsing.go_to(page, "Corpus")
        browsing.upload(page, "corpus_upload", folder / f"{name}.csv.gz")
        browsing.go_to(page, "Home")

    def check(page: Page, name: str) -> None:
        sliders: dict[str, Any] = {weight: float(browsing.slider(page, weight).input_value()) for weight in WEIGHTS}
        result = experiments[name].evaluate(stclib.Settings(**sliders))
        expect(page.get_by_test_id("stMetricValue").first).to_have_text(f"{result.macro_f1:.1%}")

    experiments = {name: stclib.Experiment(load(folder, name)) for name in VISITORS}
    with dashboard() as (address, server), chromium() as browser:
        pages = {name: open_page(browser, address) for name in VISITORS}
        for name, page in pages.items():
            upload(page, name)
        busy, held = pages[VISITORS[0]], []
        for _ in range(ROUNDS):
            for move in range(MOVES):
                browsing.nudge(busy, ("title_weight", "a")[move % 2], 1 if move < MOVES // 2 - 1 else -1)
                check(busy, VISITORS[0])
            for name in (VISITORS[::-1] * UPLOADS)[:UPLOADS]:
                upload(busy, name)
                check(busy, name)
            held.append(megabytes("VmRSS", server.pid))
        for name, page in pages.items():
            browsing.nudge(page, "a", 1)
            check(page, name)
    ratio = held[-1] / held[0]
    work = f"Server memory, five sessions: after {ROUNDS} rounds of use, beside one"
    yield work, f"{held[-1]:,.0f} MB", f"{held[0]:,.0f} MB", f"{ratio:.2f}×", "bounded: at most 1.2×", ratio <= 1.2
