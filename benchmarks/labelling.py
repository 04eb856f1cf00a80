"""Do the doubts find planted errors, and are the suggested texts worth more than random ones?"""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from common import frame_of, joined, load, parser_with_folder, print_header, print_row, segmented
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import stclib
from stclib.data.corpus import Columns, Corpus
from stclib.data.reading import read_table
from stclib.evaluation.metrics import class_counts
from stclib.labelling.history import LABELLED, TEST, LabelEdit, current_labels, labelled_corpus
from stclib.labelling.session import LabelSession
from stclib.labelling.suggesting import LabelQueue

CLASSES, LABELS, PLANTED, FIRST, START, BATCH, MOST_TEXTS = 12, 300, 15, 30, 40, 20, 4_000
COLUMNS = Columns("label", "title", "abstract", "body")
READING: dict[str, Any] = {f"{role}_column": name or "" for role, name in asdict(COLUMNS).items()}


def drawn(frame: pd.DataFrame, choice: str, seed: int) -> pd.DataFrame:
    """The different texts of twelve classes, shuffled."""
    sizes = frame.groupby("label").size()
    order = (
        np.argsort(-sizes, kind="stable")
        if choice == "largest"
        else np.random.default_rng(seed).permutation(len(sizes))
    )
    classes = sizes.index[order][:CLASSES]
    texts = frame[frame["label"].isin(classes)].drop_duplicates(["title", "abstract", "body"])
    return texts.sample(frac=1, random_state=seed, ignore_index=True).head(MOST_TEXTS)


def errors_found(texts: pd.DataFrame, settings: stclib.Settings, seed: int) -> list[float]:
    random, texts = np.random.default_rng(seed), texts.head(LABELS)
    codes, names = pd.factorize(texts["label"])
    wrong = random.choice(len(texts), PLANTED, replace=False)
    codes[wrong] = (codes[wrong] + random.integers(1, len(names), PLANTED)) % len(names)
    corpus = stclib.read_corpus(texts.assign(label=names[codes]), **READING)
    found = [stclib.doubts(corpus, settings)["row"].head(FIRST).isin(corpus.rows[wrong]).sum()]
    for strength in (1, 10):
        peer = make_pipeline(TfidfVectorizer(), LogisticRegression(C=strength, max_iter=1000))
        folds = KFold(10, shuffle=True, random_state=seed)
        chances = cross_val_predict(peer, segmented(joined(texts)), codes, cv=folds, method="predict_proba")
        found.append(np.isin(np.argsort(get_label_quality_scores(codes, chances))[:FIRST], wrong).sum())
    return [count / PLANTED for count in found]


def partly_labelled(pool: pd.DataFrame, known: np.ndarray) -> Corpus:
    """The other rows stay in it without a label, as they do for a user, so that a preset can learn from them."""
    return stclib.read_corpus(pool.assign(label=pool["label"].where(pool.index.isin(known), "")), **READING)


def picked(pool: pd.DataFrame, settings: stclib.Settings) -> np.ndarray:
    """`stclib.suggest` in batches, after a random start."""
    known = np.arange(len(pool)) < START
    while known.sum() < LABELS:
        corpus = partly_labelled(pool, np.flatnonzero(known))
        best = stclib.suggest(corpus, settings, BATCH)["row"]
        known[corpus.unlabelled[np.isin(corpus.rows[corpus.unlabelled], best)]] = True
    return np.flatnonzero(known)


def on_the_page(pool: pd.DataFrame, settings: stclib.Settings) -> np.ndarray:
    """The training labels that the Label page gathers from none; it draws test documents besides."""
    table, ids = read_table(pool.assign(label="")), np.arange(len(pool))
    history = list[LabelEdit]()
    session = LabelSession(stclib.Experiment(labelled_corpus(table, COLUMNS, ids, history)), ids)
    while len((now := current_labels(history)).drawn) < LABELS:
        if session.queue is None or session.queue.is_outdated(now):
            experiment = stclib.Experiment(labelled_corpus(table, COLUMNS, ids, history))
            session.follow(experiment, settings, now)
            session.queue = LabelQueue(experiment, session.ids, now, settings)
        offer = session.queue.offer(now)
        assert offer is not None
        history.append(LabelEdit(LABELLED, (offer.place,), (pool["label"][offer.place],), offer.how))
    return np.setdiff1d(np.array(list(now.drawn)), np.array(now.drawn_as(TEST)))


def picks_against_random(texts: pd.DataFrame, settings: stclib.Settings, _: int) -> list[float]:
    pool, test = texts.iloc[: len(texts) * 7 // 10], texts.iloc[len(texts) * 7 // 10 :]
    classes = pd.Index(sorted(set(texts["label"])))

    def score(known: np.ndarray) -> float:
        model = stclib.Experiment(partly_labelled(pool, known)).train(settings)
        predicted = classes.get_indexer(model.predict(test)["predicted"])
        return class_counts(classes.get_indexer(test["label"]), predicted).macro_f1

    page = on_the_page(pool, settings)
    return list(map(score, [picked(pool, settings), np.arange(LABELS), page, np.arange(len(page))]))


def gain(ours: np.ndarray, theirs: np.ndarray) -> str:
    return f"{np.mean(ours - theirs):+.1f} ± {np.std(ours - theirs, ddof=1) / len(ours) ** 0.5:.1f}"


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("part", choices=["doubts", "picks"])
    parser.add_argument("--corpora", nargs="+", default=["banking77", "stackoverflow"])
    parser.add_argument("--classes", choices=["largest", "random"], default="largest", help="which twelve")
    parser.add_argument("--preset", default="accurate")
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    settings, is_doubts = stclib.Settings.preset(given.preset), given.part == "doubts"
    doubts_header = ["`stclib.doubts`", "cleanlab", "cleanlab, C = 10"]
    picks_header = ["`stclib.suggest`", "Random", "Gain", "The page, from no labels", "As many at random", "Gain"]
    print_header(["Corpus", *(doubts_header if is_doubts else picks_header)])
    for name in given.corpora:
        frame, measure = frame_of(load(given.folder, name)), errors_found if is_doubts else picks_against_random
        runs = (
            100
            * np.array([measure(drawn(frame, given.classes, seed), settings, seed) for seed in range(given.seeds)]).T
        )
        means = [f"{column.mean():.1f}" for column in runs]
        print_row([f"`{name}`", *(means if is_doubts else [*means[:2], gain(*runs[:2]), *means[2:], gain(*runs[2:])])])


if __name__ == "__main__":
    main()
