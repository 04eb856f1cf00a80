"""A result as a paper needs it: tables, a figure and a methods paragraph, in any of several files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from stclib.evaluation.folds import ENCODER, MAJORITY, SCIKIT_LEARN, Pipeline
from stclib.evaluation.sweep import AnyMethod
from stclib.settings import Settings, changed_from_defaults, effective, live_weights, scheme_of
from stclib.studies.benchmarking import CorpusRecord, versions
from stclib.studies.methods import shown
from stclib.views import exports
from stclib.views.chart import Chart
from stclib.views.latex import Table, latex
from stclib.wording import counted

_REFERENCES = {
    "Benavoli et al., 2016": "Benavoli, Corani and Mangili (2016). Should we really use post-hoc tests based on "
    "mean-ranks? Journal of Machine Learning Research 17.",
    "Chen et al., 2016": "Chen, Zhang, Long and Zhang (2016). Turning from TF-IDF to TF-IGM for term weighting in "
    "text classification. Expert Systems with Applications 66.",
    "Demšar, 2006": "Demšar (2006). Statistical comparisons of classifiers over multiple data sets. Journal of "
    "Machine Learning Research 7.",
    "Lan et al., 2009": "Lan, Tan, Su and Lu (2009). Supervised and traditional term weighting methods for automatic "
    "text categorization. IEEE Transactions on Pattern Analysis and Machine Intelligence 31.",
    "Li and Qu, 2013": "Li and Qu (2013). Short text classification based on improved ITC. Journal of Computer and "
    "Communications 1. doi 10.4236/jcc.2013.14004.",
    "Nadeau and Bengio, 2003": "Nadeau and Bengio (2003). Inference for the generalization error. Machine Learning 52.",
    "Pedregosa et al., 2011": "Pedregosa et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine "
    "Learning Research 12.",
    "Pinto et al., 2006": "Pinto, Jiménez-Salazar and Rosso (2006). Clustering abstracts of scientific texts using "
    "the transition point technique. CICLing.",
    "Robertson et al., 2004": "Robertson, Zaragoza and Taylor (2004). Simple BM25 extension to multiple weighted "
    "fields. CIKM.",
    "Wang et al., 2015": "Wang, Cai, Leung, Cai and Min (2015). Entropy-based term weighting schemes for text "
    "categorization in VSM. ICTAI.",
}
_SOURCES = {
    "itc": "Li and Qu, 2013",
    "improved-itc": "Li and Qu, 2013, with E and P reconstructed from their prose",
    "contrast-itc": "stclib's own",
    "bm25f": "Robertson et al., 2004",
    "tf-rf": "Lan et al., 2009",
    "tf-igm": "Chen et al., 2016",
    "tf-bdc": "Wang et al., 2015",
}
_BASELINES = {
    SCIKIT_LEARN: "scikit-learn's defaults on stclib's tokens",
    ENCODER: "logistic regression on the sentence encoder's vectors",
    MAJORITY: "every text in the largest class",
}
_SLIDERS = live_weights(Settings())

MIMES = {
    ".tex": "application/x-tex",
    ".md": "text/markdown",
    ".csv": "text/csv",
    ".xlsx": exports.XLSX_MIME,
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}


def methods_sentence(methods: Mapping[str, AnyMethod]) -> str:
    """What all of our methods share is said once."""
    ours = [method for method in methods.values() if isinstance(method, Settings)]
    values = [_choices(settings) for settings in ours]
    shared = {}
    for choices in values:
        for name, value in choices.items():
            # A scheme that has no use for a slider does not disagree about it.
            concerned = [other for other in values if name in other or name not in _SLIDERS]
            if all(other.get(name) == value for other in concerned):
                shared[name] = value
    described = "; ".join(f"{name} = {_described(method, shared)}" for name, method in methods.items())
    return f"Methods: {described}." + (f" stclib's methods use {_pairs(shared)}." if shared else "")


def _choices(settings: Settings) -> dict[str, object]:
    named = {name: getattr(settings, name) for name in ("classifier", *live_weights(settings))}
    changed = changed_from_defaults(effective(settings))
    return named | {name: value for name, value in changed.items() if name != "scheme" and "formula" not in name}


def _described(method: AnyMethod, shared: Mapping[str, object]) -> str:
    if isinstance(method, Pipeline):
        return re.sub(r"\s+", " ", repr(method.estimator))
    if isinstance(method, str):
        return _BASELINES[method]
    own = {name: value for name, value in _choices(method).items() if name not in shared}
    source = f" ({_SOURCES[method.scheme]})" if method.scheme in _SOURCES else ""
    return scheme_of(method).formula + source + (f" with {_pairs(own)}" if own else "")


def _pairs(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {shown(value)}" for name, value in values.items())


def data_sentence(data: Mapping[str, CorpusRecord]) -> str:
    described = (
        f"{name} ({counted(each.documents, 'document')}, {each.classes:,} classes, "
        f"SHA-256 {'' if each.of_file else 'of the texts as read '}{each.sha256[:16]})"
        for name, each in data.items()
    )
    return f"Data: {'; '.join(described)}."


def software_sentence() -> str:
    cited = {"scikit-learn": " (Pedregosa et al., 2011)"}
    programs = [f"{name} {number}{cited.get(name, '')}" for name, number in versions().items()]
    return f"Software: {', '.join(programs)}."


def with_references(sentences: Iterable[str], notes: Iterable[str] = ()) -> list[str]:
    """The paragraph, any notes, and then each work that it cites."""
    paragraph = " ".join(sentences)
    return [
        paragraph,
        *(f"Note: {note}" for note in notes),
        *(full for short, full in _REFERENCES.items() if short in paragraph),
    ]


@dataclass(frozen=True, eq=False)
class WriteUp:
    tables: Sequence[Table]  # a CSV holds the first
    figure: Chart
    paragraphs: Sequence[str]  # the methods, then notes and references

    @property
    def text(self) -> str:
        return "\n\n".join(self.paragraphs) + "\n"

    @property
    def _sheets(self) -> dict[str, pd.DataFrame]:
        return {table.name: table.shown if table.numbers is None else table.numbers for table in self.tables}

    def remark(self, suffix: str) -> str:
        """What the user should know of that file, or ""."""
        if suffix == ".tex":
            first_line = self.file(suffix).decode().partition("\n")[0]
            return f"Compile it with {first_line.removeprefix('% !TEX program = ')}."
        return exports.guard_note(self._sheets[self.tables[0].name]) if suffix == ".csv" else ""

    def file(self, suffix: str) -> bytes:
        match suffix:
            case ".tex":
                return latex(self.tables, self.paragraphs).encode()
            case ".md":
                return self._markdown().encode()
            case ".csv":
                return exports.spreadsheet_csv(self._sheets[self.tables[0].name])
            case ".xlsx":
                return exports.xlsx(self._sheets | {"Methods": pd.DataFrame({"Methods": self.paragraphs})})
            case ".pdf":
                return self.figure.pdf()
            case ".svg":
                return self.figure.svg().encode()
        return self.text.encode()

    def _markdown(self) -> str:
        parts = [
            f"## {table.name}\n\n{exports.markdown_text(table.caption)}\n\n{exports.markdown(table.shown, table.bold)}"
            for table in self.tables
        ]
        return "\n".join([*parts, "## Methods\n", *(exports.markdown_text(each) + "\n" for each in self.paragraphs)])
