"""What the benchmarks share: the corpora folder, and texts as scikit-learn takes them."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import regex
import rjieba

import stclib
from stclib.corpus.corpus import Corpus

HAN = regex.compile(r"\p{Han}+")


def parser_with_folder(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="holds NAME.csv.gz for each corpus")
    return parser


def load(folder: Path, name: str) -> Corpus:
    return stclib.read_corpus(folder / f"{name}.csv.gz")


def frame_of(corpus: Corpus) -> pd.DataFrame:
    return corpus.texts.assign(label=pd.array(corpus.labels, dtype="str").take(corpus.required_codes()))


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
