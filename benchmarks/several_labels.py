"""Several labels on a text, beside scikit-learn and the encoder alone: micro-F1, macro-F1 and time.

python benchmarks/several_labels.py FOLDER nlupp_banking|goemotions
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import joined, load, megabytes, parser_with_folder, print_header, print_row
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import stclib
from stclib.data.corpus import Corpus
from stclib.data.splitting.splits import Split
from stclib.evaluation.folds import ENCODER
from stclib.model.classifiers import fit_quietly

Predictor = Callable[[Corpus, Split], np.ndarray]


def ours(preset: str, corpus: Corpus, split: Split, baseline: str | None = None) -> np.ndarray:
    settings = stclib.Settings.preset(preset)
    return stclib.Experiment(corpus).folds_of([split], settings).predict(0, baseline or settings)


def scikit_learn(corpus: Corpus, split: Split) -> np.ndarray:
    words = TfidfVectorizer(sublinear_tf=True)
    pieces = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 5))
    pipeline = make_pipeline(make_union(words, pieces), OneVsRestClassifier(LinearSVC(class_weight="balanced")))
    fit_quietly(pipeline, joined(corpus.texts.iloc[split.train]), corpus.targets[split.train].astype(int))
    return pipeline.predict(joined(corpus.texts.iloc[split.test]))


METHODS: dict[str, Predictor] = {  # the hungriest last, since the peak is the process's
    "fast": partial(ours, "fast"),
    "accurate": partial(ours, "accurate"),
    "scikit-learn": scikit_learn,
    "meaning": partial(ours, "meaning"),
    "encoder + logistic regression": partial(ours, "meaning", baseline=ENCODER),
}


def splits_of(corpus: Corpus) -> list[Split]:
    """The corpus's own, or else each pair of its folds against the others."""
    if corpus.is_test is not None:
        return [stclib.Experiment(corpus).holdout]
    pairs = pd.to_numeric(corpus.extra["fold"]).to_numpy() // 2
    return [Split(np.flatnonzero(pairs == pair), np.flatnonzero(pairs != pair)) for pair in np.unique(pairs)]


def compare(folder: Path, name: str, methods: list[str]) -> None:
    corpus = load(folder, name)
    splits = splits_of(corpus)
    print_header(["Method", "Micro-F1", "Macro-F1", "Seconds", "Peak MB"])
    for method in methods:
        started = time.perf_counter()
        predictions = [METHODS[method](corpus, split) > 0 for split in splits]
        seconds = time.perf_counter() - started
        scores = [
            [f1_score(corpus.targets[split.test], found, average=kind, zero_division=0) for kind in ("micro", "macro")]
            for split, found in zip(splits, predictions, strict=True)
        ]
        print_row([method, *(100 * np.mean(scores, axis=0)).round(1), f"{seconds:.1f}", f"{megabytes('VmHWM'):.0f}"])


if __name__ == "__main__":
    parser = parser_with_folder(__doc__)
    parser.add_argument("corpus", choices=["nlupp_banking", "goemotions"])
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS))
    given = parser.parse_args()
    compare(given.folder, given.corpus, given.methods)
