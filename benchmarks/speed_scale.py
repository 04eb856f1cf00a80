"""Up to a million documents. Each measurement has a new process, so that its peak memory is its own."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from common import Row, frame_of, load, megabytes, timed

import stclib
from stclib.cli import main

SIZES = (10_000, 100_000, 1_000_000)


def growth(folder: Path) -> Iterator[Row]:
    """Read a file, index it, fit and score. Time and memory leave out the imports, which would flatter."""
    with TemporaryDirectory() as scratch:
        runs = []
        for size in SIZES:
            path = write_corpus(folder, size, Path(scratch))
            runs.append(np.median([_apart(_evaluate, path) for _ in range(3)], axis=0))
    for size, small, large in zip(SIZES[1:], runs, runs[1:], strict=False):
        work = f"{size:,} texts beside a tenth ({large[3] / small[3]:.1f}× the terms)"
        time, memory = large[:2] / small[:2]
        yield f"{work}: time", f"{large[0]:.3g} s", f"{small[0]:.3g} s", f"{time:.1f}×", "at most 12×", time <= 12
        yield (
            f"{work}: memory",
            f"{large[1]:,.0f} MB",
            f"{small[1]:,.0f} MB",
            f"{memory:.1f}×",
            "at most 10×",
            memory <= 10,
        )
    yield _ceiling("Evaluate a million texts", runs[-1][2], 2.5)


def ceilings(folder: Path) -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        million, model = write_corpus(folder, SIZES[-1], Path(scratch)), Path(scratch, "model")
        for preset in ("fast", "accurate"):
            _apart(_command, "train", folder / "wordnet.csv.gz", "--preset", preset, "-o", model)
            yield _ceiling(f"`predict` a million rows, `{preset}`", _apart(_command, "predict", model, million), 2)
    terms = ("terms", folder / "arxiv_20k.csv.gz", "--select", "ts", "--beta", 0)
    yield _ceiling("Term Strength at β = 0, `arxiv_20k`", _apart(_command, *terms), 1)


def _ceiling(work: str, peak: float, gigabytes: float) -> Row:
    return f"{work}: peak memory", f"{peak:,.0f} MB", "", "", f"under {gigabytes} GB", peak < 1000 * gigabytes


def write_corpus(folder: Path, size: int, scratch: Path) -> Path:
    """Copies of `wordnet`, each with its own spelling of long words, so that the vocabulary goes on growing."""
    frame = frame_of(load(folder, "wordnet")).sample(frac=1, random_state=0)
    copies = [
        frame.assign(
            title=frame["title"] + f" v{copy}",
            abstract=frame["abstract"].str.replace(r"([a-z]{8,})", rf"\1x{copy}", regex=True),
        )
        for copy in range(size // len(frame) + 1)
    ]
    pd.concat(copies).head(size).to_csv(path := scratch / f"{size}.csv", index=False)
    return path


def _apart(work: Callable[..., object], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _evaluate(path: Path) -> tuple[float, float, float, int]:
    """Seconds, megabytes added, peak megabytes and terms."""
    read, experiment_of, experiments = stclib.read_corpus, stclib.Experiment, []

    def run() -> None:
        experiments.append(experiment_of(read(path)))
        experiments[0].evaluate()

    before, seconds, peak = megabytes("VmRSS"), timed(run), megabytes("VmHWM")
    return seconds, peak - before, peak, len(experiments[0].index(stclib.Settings()).vocabulary)


def _command(*arguments: object) -> float:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        try:
            main(list(map(str, arguments)))
        except SystemExit as ended:
            assert not ended.code, arguments
    return megabytes("VmHWM")
