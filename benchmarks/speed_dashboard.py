"""The dashboard in real Chromium: how soon it redraws, and what its server holds."""

import subprocess
import sys
import time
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
_DRAWN = ".stVegaLiteChart svg.marks, .live :is(.bars, .matrix)"  # Home and the idle page each have three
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
# From moving the slider, as a drag does, to the end of the next paint.
_FRAME = """value => new Promise(resolve => requestAnimationFrame(() => {
    const range = document.querySelector('input[name=title_weight]'), started = performance.now();
    range.value = value;
    range.dispatchEvent(new Event('input', {bubbles: true}));
    const painted = new MessageChannel();
    painted.port1.onmessage = () => resolve(performance.now() - started);
    painted.port2.postMessage(null);
}))"""
_HAS_COARSE_FRAMES = """[...window.stclibPage?.feeds.values() ?? []].some(feed => feed.byValues.has('1,0.5,0.25,5'))"""
_LONG_MS = 600_000


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browsing.CHROMIUM, args=browsing.QUIET)


@contextmanager
def dashboard(*arguments: Path | str, checkout: Path = Path(__file__).parents[1]) -> Iterator[Any]:
    """Its projects go to a scratch folder."""
    with TemporaryDirectory() as projects:
        command = [sys.executable, "-m", "stclib", "dashboard", *arguments, "--no-browser", "--projects", projects]
        with browsing.serving(
            lambda port: [*command, "--port", str(port)], stderr=subprocess.DEVNULL, cwd=checkout
        ) as server:
            yield server


def open_page(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(address)
    expect(page.locator(_DRAWN).nth(2)).to_be_visible()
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


def _drag_and_round_trip(path: Path) -> tuple[float, float]:
    """Median milliseconds, on new servers. Each frame's score is checked against the library's."""
    experiment = stclib.Experiment(stclib.read_corpus(path))
    stops = [quarter / 4 for quarter in range(5, 21)]
    with dashboard(path) as (home, _), idle_server() as (idle, _), chromium() as browser:
        page = open_page(browser, home)
        browsing.frames_ready(page)
        expect(page.locator(".guide-note")).not_to_be_empty()
        page.wait_for_timeout(5000)  # for the curves, which would take the processor from the peer
        frames = []
        for stop in stops:
            frames.append(page.evaluate(_FRAME, stop))
            expect(browsing.slot(page)).to_have_text(
                f"{experiment.evaluate(stclib.Settings(title_weight=stop)).score:.1%}"
            )
        peer = open_page(browser, idle)
        return float(np.median(frames)), float(np.median([slider_milliseconds(peer) for _ in stops]))


def drag(folder: Path) -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        large = write_corpus(folder, 100_000, Path(scratch))
        for name, path in (("`agnews`", folder / "agnews.csv.gz"), ("100,000 texts", large)):
            ours, theirs = _drag_and_round_trip(path)
            times = f"{ours:.1f} ms", f"{theirs:.0f} ms"
            yield f"A frame during a drag, {name}", *times, f"{theirs / ours:.1f}× faster", "5×", theirs >= 5 * ours


def frames(folder: Path) -> Iterator[Row]:
    """From Home's first view: until the coarse frames are there, and until all are."""
    with TemporaryDirectory() as scratch:
        agnews, large = folder / "agnews.csv.gz", write_corpus(folder, 100_000, Path(scratch))
        runs = [("`agnews`", agnews, preset) for preset in ("fast", "accurate", "meaning")]
        for name, path, preset in [*runs, ("100,000 texts", large, "fast")]:
            with dashboard(path, "--preset", preset) as (home, _), chromium() as browser:
                page = browser.new_page()
                page.goto(home)
                page.wait_for_selector(_DRAWN, timeout=_LONG_MS)
                started, times = time.perf_counter(), []
                for condition in (_HAS_COARSE_FRAMES, "document.body.classList.contains('frames-ready')"):
                    page.wait_for_function(condition, timeout=_LONG_MS, polling=50)
                    times.append(time.perf_counter() - started)
            work = f"Frames, {name}, `{preset}`: coarse, and all"
            yield work, f"{times[0]:.1f} s, {times[1]:.1f} s", "", "", "", None


def sessions(folder: Path) -> Iterator[Row]:
    """Five visitors upload; then one makes rounds of fifty moves and ten uploads. A wrong score is an error."""

    def upload(page: Page, name: str) -> None:
        browsing.go_to(page, "Corpus")
        browsing.upload(page, "corpus_upload", folder / f"{name}.csv.gz")
        if page.get_by_role("button", name="Open as a new corpus").count():
            browsing.press(page, "Open as a new corpus")
        browsing.go_to(page, "Home")

    def check(page: Page, name: str) -> None:
        sliders: dict[str, Any] = {weight: float(browsing.slider(page, weight).input_value()) for weight in WEIGHTS}
        result = experiments[name].evaluate(stclib.Settings(**sliders))
        expect(browsing.slot(page)).to_have_text(f"{result.macro_f1:.1%}")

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
