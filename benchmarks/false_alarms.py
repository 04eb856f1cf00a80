"""How often does the leaderboard call two equal methods different?

The synthetic corpora draw titles and abstracts alike, so a method that favours either is equally good.
"""

import numpy as np
from common import print_header, print_row

from stclib.experiment import compare, significance
from stclib.experiment.sweep import Sweep
from tests.made import EQUAL_METHODS, experiment_on, twin_zones_frame

CORPORA = 1_000


def main() -> None:
    print_header(["Documents", "Corrected test", "Plain t-test"])
    for documents in (120, 500):
        alarms = []
        for seed in range(CORPORA):
            experiment, methods = experiment_on(twin_zones_frame(seed, documents)), list(EQUAL_METHODS.values())
            folds = experiment.training_folds(methods[0], compare.REPEATS)
            differences = np.subtract(*Sweep(folds).scores(methods))
            alarms.append(
                [
                    significance.p_values(differences, ratio) < significance.LEVEL
                    for ratio in (Sweep(folds).test_to_train, 0)
                ]
            )
        print_row([documents, *(f"{share:.1%}" for share in np.mean(alarms, axis=0))])


if __name__ == "__main__":
    main()
