"""How much of the centroid should `blend` add to the SVM?

Cross-validated macro-F1 on training documents, of corpora other than the accuracy table's eight.
"""

from collections.abc import Callable
from functools import partial
from operator import truediv

import numpy as np
from common import frame_of, load, parser_with_folder, print_header, print_row

import stclib
from stclib.evaluation.metrics import class_counts
from stclib.model import classifiers

CORPORA = ("arxiv_narrow", "cec_zh", "searchsnippets", "banking77", "wordnet")
SIZES = (300, 1000, 4000)
# The centroid's share, given the number of training documents.
RULES: dict[str, Callable[[int], float]] = {
    "SVM": lambda _: 0,
    "4": lambda _: 4,
    **{f"{scale}/N": partial(truediv, scale) for scale in (1250, 2500, 5000, 10000, 20000)},
    "Centroid": lambda _: 1e9,
}


def scores_by_share(experiment: stclib.Experiment) -> np.ndarray:
    settings = stclib.Settings.preset("accurate")
    folds, scores = experiment.training_folds(settings), []
    for number, split in enumerate(folds.splits):
        training = folds[number].given
        placed = training.embedded(settings)
        vectors, held_out = (
            placed.vectors(settings),
            placed.space.embed(folds.index.rows(split.test)).vectors(settings),
        )
        svm, centroid = (fit(vectors, training.classes()) for fit in (classifiers.svm, classifiers.centroid))
        margins, cosines = svm.products(held_out) + svm.intercepts, centroid.products(held_out)
        shares = (rule(len(split.train)) for rule in RULES.values())
        winners = (training.codes[(margins + share * cosines).argmax(axis=1)] for share in shares)
        scores.append([class_counts(folds.codes[split.test], predicted).macro_f1 for predicted in winners])
    return 100 * np.mean(scores, axis=0)


def main() -> None:
    folder, rows = parser_with_folder(__doc__).parse_args().folder, []
    print_header(["Corpus", "Documents", *RULES])
    for name in CORPORA:
        corpus = load(folder, name)
        training = frame_of(corpus).iloc[np.searchsorted(corpus.documents, stclib.Experiment(corpus).holdout.train)]
        for size in sorted({min(size, len(training)) for size in SIZES}):
            drawn = stclib.read_corpus(training.sample(size, random_state=0))
            rows.append(scores_by_share(stclib.Experiment(drawn, test_share=0.01)))
            print_row([name, size, *(f"{score:.1f}" for score in rows[-1])])
    print_row(["mean", "", *(f"{score:.2f}" for score in np.mean(rows, axis=0))])


if __name__ == "__main__":
    main()
