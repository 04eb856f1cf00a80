"""The accuracy table in docs/benchmarks.md: stclib beside scikit-learn, losses included."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import frame_of, joined, load, parser_with_folder, print_header, print_row, segmented
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import stclib
from stclib import Settings
from stclib.catalogue import SCHEMES
from stclib.corpus.corpus import Corpus

SMALL = ("bbc", "agnews", "reuters", "arxiv_cs8", "orangesum_fr", "tnews5", "csl", "stackoverflow")
OWN_SPLIT = ("ohsumed", "banking77", "searchsnippets")
CHINESE = ("tnews5", "csl")
OURS = {
    **{f"`{scheme}`": Settings(scheme=scheme) for scheme in SCHEMES},
    **{
        f"`improved-itc`, `{entropy}`": Settings(scheme="improved-itc", entropy=entropy)
        for entropy in ("category", "collection", "off")
    },
    "`contrast-itc` + subwords": Settings(subwords=True),
    "`contrast-itc` + subwords, `svm`": Settings(subwords=True, classifier="svm"),
    "`accurate`": Settings.preset("accurate"),
}


def peers(chinese: bool) -> dict[str, Any]:
    # The default pattern drops one-character words, which in Chinese are many.
    words = {"token_pattern": r"(?u)\b\w+\b"} if chinese else {}
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3) if chinese else (3, 5), sublinear_tf=True)
    return {
        "scikit-learn, defaults": make_pipeline(TfidfVectorizer(**words), LinearSVC(random_state=0)),
        "scikit-learn, word + character n-grams": make_pipeline(
            make_union(TfidfVectorizer(sublinear_tf=True, **words), characters),
            LinearSVC(class_weight="balanced", random_state=0),
        ),
    }


def scores(corpus: Corpus, name: str, seed: int, metric: str) -> dict[str, float]:
    experiment = stclib.Experiment(corpus, seed=seed)
    found = {method: getattr(experiment.evaluate(settings), metric) for method, settings in OURS.items()}
    texts, codes = np.array(segmented(joined(corpus.texts)), dtype=object), corpus.required_codes()
    train, test = experiment.holdout
    for method, pipeline in peers(name in CHINESE).items():
        true, predicted = codes[test], pipeline.fit(texts[train], codes[train]).predict(texts[test])
        macro_f1 = f1_score(true, predicted, labels=np.unique(true), average="macro")
        found[method] = macro_f1 if metric == "macro_f1" else accuracy_score(true, predicted)
    return found


def paper_setting(folder: Path, name: str, seeds: int) -> pd.Series:
    """No repeated texts, no class under 2%, 500 documents drawn at random and split 60/40."""
    frame = frame_of(load(folder, name)).drop_duplicates(["title", "abstract", "body"])
    frame = frame[frame["label"].map(frame["label"].value_counts(normalize=True)) >= 0.02]
    draws = (stclib.read_corpus(frame.sample(500, random_state=seed)) for seed in range(seeds))
    return pd.DataFrame([scores(corpus, name, seed, "macro_f1") for seed, corpus in enumerate(draws)]).mean()


def own_split(folder: Path, name: str) -> pd.Series:
    return pd.Series(scores(load(folder, name), name, 0, "accuracy"))


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    tasks = [delayed(paper_setting)(options.folder, name, options.seeds) for name in SMALL]
    tasks += [delayed(own_split)(options.folder, name) for name in OWN_SPLIT]
    table = 100 * pd.concat(Parallel(options.jobs)(tasks), axis=1, keys=SMALL + OWN_SPLIT)
    table.insert(len(SMALL), "mean", table[list(SMALL)].mean(axis=1))
    print_header(["Method", *table.columns])
    for method, row in table.iterrows():
        print_row([method, *(f"**{x:.1f}**" if x == table[name].max() else f"{x:.1f}" for name, x in row.items())])


if __name__ == "__main__":
    main()
