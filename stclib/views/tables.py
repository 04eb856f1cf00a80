"""Tables as people read them, shared by the dashboard, the terminal and the report."""

import pandas as pd

from stclib.corpus.corpus import Corpus
from stclib.experiment.clustering import Clustering
from stclib.experiment.compare import BASELINE
from stclib.experiment.mistakes import label_names, most_confused
from stclib.experiment.result import Result
from stclib.experiment.tune import Tuned
from stclib.settings import Settings, changed_from_defaults
from stclib.stop_lists import list_name
from stclib.views.chart import percent, points


def span(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}"


def corpus_size(corpus: Corpus) -> str:
    classes = f"{len(corpus.labels):,} classes" if corpus.labels else "no labels"
    return f"{len(corpus):,} documents, {classes}"


def per_class(result: Result) -> pd.DataFrame:
    scores = result.per_class
    table = pd.DataFrame({"Class": scores.index})
    for title, name in {"Precision": "precision", "Recall": "recall", "F": "f1"}.items():
        table[title] = scores[name].map(percent).where(scores["support"] > 0, "–").to_numpy()
    table["Support"] = scores["support"].to_numpy()
    return table.assign(Unlabelled=scores["unlabelled"].to_numpy()) if result.unlabelled else table


def confusion(result: Result) -> pd.DataFrame:
    table = pd.DataFrame(result.confusion, columns=list(result.labels))
    table.insert(0, "true \\ predicted", list(result.labels), allow_duplicates=True)
    return table


def confusions(result: Result, limit: int) -> pd.DataFrame:
    cells = most_confused(result, limit)
    columns = {
        name.capitalize(): label_names(result, cells[name].to_numpy()).tolist() for name in ("true", "predicted")
    }
    return pd.DataFrame(columns | {"Documents": cells["count"], "Of the class": cells["share"].map(percent)})


def clusters(found: Clustering) -> pd.DataFrame:
    table = found.clusters
    return pd.DataFrame(
        {"Cluster": table["cluster"], "Size": table["size"], "Top terms": table["terms"].map(", ".join)}
    )


def clustering_line(found: Clustering) -> str:
    line = f"{len(found.assignments):,} documents in {len(found.clusters)} clusters."
    if not found.scores:
        return line
    return line + " Clustering F {f:.1%} (one cluster would give {baseline_f:.1%}), NMI {nmi:.3f}.".format(
        **found.scores
    )


def paper_scores(table: pd.DataFrame, *measures: str) -> pd.DataFrame:
    """A row per class, and a column for each scheme and measure."""
    wide = pd.DataFrame({"Class": table["class"].unique()})
    for scheme, rows in table.groupby("scheme", sort=False):
        for name in measures:
            wide[f"{scheme} {'F' if name == 'f1' else name}"] = rows[name].map(percent).to_numpy()
    return wide


def paper_totals(summary: pd.DataFrame) -> pd.DataFrame:
    return _with_interval(summary, "scheme").assign(Accuracy=summary["accuracy"].map(percent))


def verdicts(table: pd.DataFrame) -> pd.DataFrame:
    compared = table["verdict"] != BASELINE
    return _with_interval(table, "method").assign(
        **{
            "Difference": table["difference"].map(points).where(compared, ""),
            "p (Holm)": table["p_value"].map(lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}").where(compared, ""),
            "Verdict": table["verdict"],
        }
    )


def tuning(tuned: Tuned) -> pd.DataFrame:
    results = {"chosen": tuned.test, "defaults": tuned.default_test}
    if tuned.start_test.settings != tuned.default_test.settings:
        results["where the search began"] = tuned.start_test
    rows = [
        (name, percent(result.macro_f1), span(*result.macro_f1_interval), settings_line(result.settings))
        for name, result in results.items()
    ]
    return pd.DataFrame(rows, columns=["Settings", "Test macro-F1", "95% interval", "Values"])


def settings_line(settings: Settings) -> str:
    """The scheme and classifier, then whatever else differs from the defaults."""
    changed = changed_from_defaults(settings)
    others = [f"{name} {_shown(value)}" for name, value in changed.items() if name not in ("scheme", "classifier")]
    return ", ".join([settings.scheme, settings.classifier, *others])


def settings_table(settings: Settings) -> pd.DataFrame:
    return pd.DataFrame([(name, _shown(value)) for name, value in vars(settings).items()], columns=["Setting", "Value"])


def _shown(value: object) -> str:
    if isinstance(value, tuple) and value:
        return list_name(value) or f"({len(value)} words)"
    if value is None:
        return "not set"
    if isinstance(value, bool | tuple):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _with_interval(table: pd.DataFrame, name: str) -> pd.DataFrame:
    intervals = list(map(span, table["low"], table["high"]))
    return pd.DataFrame(
        {name.capitalize(): table[name], "Macro-F1": table["macro_f1"].map(percent), "95% interval": intervals}
    )
