"""Eight corpora by eight schemes and a formula from one command, beside as many scikit-learn refits."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from accuracy import SMALL
from common import joined, load, parser_with_folder, print_header, print_row, segmented, timed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

import stclib
from stclib.catalogue import SCHEMES

FORMULA = stclib.Settings(scheme="custom", local_formula="sqrt(tf) * P", global_formula="idf * max_c(n_c / N_c)^0.25")
METHODS, FOLDS, TARGET = len(SCHEMES) + 1, 5, 10


def ours(folder: Path, jobs: int) -> float:
    """The whole command, with starting Python and reading the files."""
    with tempfile.TemporaryDirectory() as scratch:
        FORMULA.save(formula := Path(scratch) / "formula.json")
        command = [sys.executable, "-m", "stclib", "benchmark", *(str(folder / f"{name}.csv.gz") for name in SMALL)]
        command += ["--schemes", ",".join(SCHEMES), "--method", str(formula), "--json", "--jobs", str(jobs)]
        started = time.perf_counter()
        printed = subprocess.run([*command, "--checkpoint", f"{scratch}/new"], capture_output=True, check=True).stdout
        seconds = time.perf_counter() - started
    assert [len(row) for row in json.loads(printed)["scores"].values()] == [METHODS] * len(SMALL)
    return seconds


def refits(folder: Path, name: str) -> float:
    """One method's folds, with scikit-learn's quickest usual classifier. Reading and segmenting are not counted."""
    corpus = load(folder, name)
    texts, codes = np.array(segmented(joined(corpus.texts)), dtype=object), corpus.required_codes()

    def refit(train: np.ndarray, test: np.ndarray) -> None:
        make_pipeline(TfidfVectorizer(), ComplementNB()).fit(texts[train], codes[train]).predict(texts[test])

    return sum(timed(refit, *split) for split in stclib.Experiment(corpus, folds=FOLDS).splits)


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    mine, theirs = ours(options.folder, options.jobs), METHODS * sum(refits(options.folder, name) for name in SMALL)
    print_header(["Work", "Ours", "Beside", "Result", "Target", "Met"])
    work, ratio = f"{len(SMALL)} corpora × {METHODS} methods × {FOLDS} folds", theirs / mine
    print_row(
        [
            work,
            f"{mine:.1f} s",
            f"{theirs:.0f} s",
            f"{ratio:.1f}× faster",
            f"{TARGET}×",
            "yes" if ratio >= TARGET else "no",
        ]
    )


if __name__ == "__main__":
    main()
