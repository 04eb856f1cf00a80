"""What the benchmarks share: the corpora folder, and texts as scikit-learn takes them."""

import argparse
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd
import regex
import rjieba

import stclib
from stclib.data.corpus import Corpus

HAN = regex.compile(r"\p{Han}+")
Row = tuple[str, str, str, str, str, bool | None]  # work, ours, beside, result, target, met if there is one


def parser_with_folder(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=lambda name: Path(name).resolve(), help="holds NAME.csv.gz for each corpus")
    return parser


def load(folder: Path, name: str) -> Corpus:
    return stclib.read_corpus(folder / f"{name}.csv.gz")


def frame_of(corpus: Corpus) -> pd.DataFrame:
    return corpus.document_texts.assign(label=corpus.label_names(corpus.documents))


def joined(texts: pd.DataFrame) -> list[str]:
    return (texts["title"] + " " + texts["abstract"] + " " + texts["body"]).tolist()


def segmented(texts: list[str]) -> list[str]:
    """Spaces between Chinese words, from the segmenter that stclib uses."""
    return [HAN.sub(lambda run: f" {' '.join(rjieba.cut(run.group()))} ", text) for text in texts]


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(cells: list[str]) -> None:
    print_row(cells)
    print_row(["---"] * len(cells))


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def megabytes(field: str, process: int | str = "self") -> float:
    """VmRSS is what a process holds now, and VmHWM the most that it has held."""
    lines = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return int(lines[field].split()[0]) * 1024 / 1e6
