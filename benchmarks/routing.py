"""Is the promised accuracy delivered? Calibration, routing and familiarity, beside scikit-learn's calibrated SVM."""

import itertools
import warnings
from functools import cache, lru_cache
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from common import frame_of, joined, load, parser_with_folder, print_header, print_row, segmented
from kept_vectors import encode_once
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

import stclib
from stclib.evaluation.routed import calibration_error, reliability
from stclib.model.confidence.routing import Ranked

TARGETS = (0.9, 0.95)
POOL, TEST = 7_000, 2_000  # each seed draws its training and test texts from one pool
FIELDS = ["title", "abstract", "body"]


@cache
def pool_of(folder: Path, name: str) -> pd.DataFrame:
    corpus = load(folder, name)
    distinct = frame_of(corpus)[~pd.Series(corpus.text_groups[corpus.documents]).duplicated()]
    return distinct.sample(min(POOL, len(distinct)), random_state=0)


@lru_cache(1)
def encode(folder: Path, name: str) -> None:
    encode_once(load(folder, name), name)


def calibrated_svm(train: pd.DataFrame, test: pd.DataFrame) -> Ranked:
    vectorizer = TfidfVectorizer()
    vectors = vectorizer.fit_transform(segmented(joined(train)))
    with warnings.catch_warnings(action="ignore"):
        # Its own five folds, given as a list, since it would refuse a class of fewer than five texts.
        folds = list(StratifiedKFold(5).split(vectors, train["label"]))
        fitted = CalibratedClassifierCV(LinearSVC(random_state=0), cv=folds).fit(vectors, train["label"])
    chances = fitted.predict_proba(vectorizer.transform(segmented(joined(test))))
    return Ranked(chances.max(axis=1), fitted.classes_[chances.argmax(axis=1)] == test["label"].to_numpy())


def most_accepted(ranked: Ranked, accuracy: float) -> float:
    """The largest share of the test texts that any threshold labels at this accuracy."""
    curve = ranked.curve(np.unique(np.nan_to_num(ranked.sureness)))
    return curve["share"][curve["accuracy"] >= accuracy].to_numpy().max(initial=0)


def unseen_classes(train: pd.DataFrame, test: pd.DataFrame, settings: stclib.Settings, seed: int) -> dict[str, float]:
    """A quarter of the classes are kept out of training. Familiarity does not depend on the classifier."""
    classes = np.random.default_rng(seed).permutation(np.unique(train["label"]))
    known = classes[max(1, len(classes) // 4) :]
    corpus = stclib.read_corpus(train[train["label"].isin(known)])
    familiarity = stclib.Experiment(corpus).train(settings.replace(classifier="centroid")).familiarity(test[FIELDS])
    is_known = test["label"].isin(known)
    return {"auroc": roc_auc_score(is_known, familiarity), "caught": (familiarity[~is_known] < 5).mean()}


def trial(folder: Path, name: str, size: int, preset: str, seed: int) -> list[dict[str, float]]:
    """A row for each target."""
    drawn, settings = pool_of(folder, name).sample(frac=1, random_state=seed), stclib.Settings.preset(preset)
    if settings.meaning:
        encode(folder, name)
    train, test = drawn[:size], drawn[size : size + TEST]
    experiment = stclib.Experiment(stclib.read_corpus(train, test=test))
    peer, rows = calibrated_svm(train, test), []
    for target in TARGETS:
        routed = experiment.routing(settings.replace(target_accuracy=target))
        delivered = routed.delivered
        rows.append(
            {
                "target": target,
                "promised": routed.promise.share,
                "share": delivered.share,
                "gap": abs(routed.promise.share - delivered.share),
                "accuracy": delivered.accuracy,
                "most": most_accepted(routed.ranked, target),
                "peer": most_accepted(peer, target),
                "error": routed.tested.calibration_error,
                "peer_error": calibration_error(reliability(peer.sureness, peer.right)),
            }
        )
    familiar = unseen_classes(train, test, settings, seed)
    return [row | familiar for row in rows]


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("--corpora", nargs="+", default=["banking77", "stackoverflow", "agnews"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[300, 3_000])
    parser.add_argument("--presets", nargs="+", default=["accurate", "meaning"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--resume", type=Path, help="a folder that keeps finished trials")
    given = parser.parse_args()
    run = joblib.Memory(given.resume, verbose=0).cache(trial)
    shown = {"promised": "Promised", "share": "Accepted", "gap": "Gap in one run", "accuracy": "Accuracy"}
    shown |= {"most": "Most at target", "peer": "Peer's", "error": "ECE", "peer_error": "Peer's"}
    shown |= {"auroc": "AUROC", "caught": "Caught"}
    print_header(["Corpus", "Texts", "Preset", "Target", *shown.values()])
    for name, size, preset in itertools.product(given.corpora, given.sizes, given.presets):
        rows = [row for seed in range(given.seeds) for row in run(given.folder, name, size, preset, seed)]
        for target, mean in pd.DataFrame(rows).groupby("target").mean().iterrows():
            figures = (f"{100 * mean[column]:.1f}" for column in shown)
            print_row([name, f"{size:,}", preset, f"{target:.0%}", *figures])


if __name__ == "__main__":
    main()
