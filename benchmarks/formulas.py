"""What a built-in scheme costs when it is typed as a formula: by its names, and written out from counts alone."""

import time
from collections.abc import Callable
from itertools import count

import numpy as np
from common import load, parser_with_folder, print_header, print_row

import stclib
from stclib.catalogue import SCHEMES
from tests.formula.made import WRITTEN_OUT, custom

TARGET = 2
_FRESH_WEIGHTS = count(1.25, 0.001)  # never the same twice, so that no cached score answers


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("--corpora", default="agnews,arxiv_20k")
    parser.add_argument("--turns", type=int, default=15)
    arguments = parser.parse_args()
    print_header(["Corpus", "Scheme", "Slider move", "By names", "Written out", f"At most {TARGET}×"])
    for name in arguments.corpora.split(","):
        corpus = load(arguments.folder, name)
        experiments = [stclib.Experiment(corpus) for _ in range(3)]  # so that none empties another's caches
        for scheme, record in SCHEMES.items():
            forms = stclib.Settings(scheme=scheme), custom(record.local_formula, record.global_formula)
            moves = [
                _slider_move(*pair) for pair in zip(experiments, [*forms, custom(*WRITTEN_OUT[scheme])], strict=True)
            ]
            built_in, *typed = np.median([[move() for move in moves] for _ in range(arguments.turns)], axis=0)
            ratios = [f"{seconds / built_in:.2f}×" for seconds in typed]
            met = "yes" if max(typed) <= TARGET * built_in else "**no**"
            print_row([f"`{name}`", f"`{scheme}`", f"{1000 * built_in:.1f} ms", *ratios, met])


def _slider_move(experiment: stclib.Experiment, settings: stclib.Settings) -> Callable[[], float]:
    """Returns processor time, which other programs disturb less than the clock's."""
    experiment.evaluate(settings)

    def move() -> float:
        started = time.process_time()
        _ = experiment.evaluate(settings.replace(title_weight=next(_FRESH_WEIGHTS))).macro_f1
        return time.process_time() - started

    return move


if __name__ == "__main__":
    main()
