"""What Title and a are worth, as the Learn page says: macro-F1 in the paper's setting, on corpora with titles."""

import pandas as pd
from common import load, parser_with_folder, print_header, print_row
from meaning_accuracy import paper_draws

import stclib
from stclib.catalogue import WEIGHTS

TITLED = ("bbc", "agnews", "reuters", "arxiv_cs8", "orangesum_fr", "csl")  # of the eight, those with a second zone
VALUES = (0, 0.5, 1, 2, 5)
SLIDERS = ("title_weight", "a")


def scores(experiment: stclib.Experiment) -> dict[tuple[str, float], float]:
    moves = {(name, value): stclib.Settings().replace(**{name: value}) for name in SLIDERS for value in VALUES}
    return {move: experiment.evaluate(settings).macro_f1 for move, settings in moves.items()}


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    options, means = parser.parse_args(), {}
    for name in TITLED:
        draws = enumerate(paper_draws(load(options.folder, name), options.seeds))
        means[name] = pd.DataFrame([scores(stclib.Experiment(corpus, seed=seed)) for seed, corpus in draws]).mean()
    table = 100 * pd.DataFrame(means)
    table["mean"] = table.mean(axis=1)
    print_header(["Slider", "Value", *table.columns])
    for (name, value), row in table.iterrows():
        print_row([WEIGHTS[name], f"{value:g}", *map("{:.1f}".format, row)])


if __name__ == "__main__":
    main()
