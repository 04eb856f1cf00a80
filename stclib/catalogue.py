"""One record per scheme, entropy reading, selector and classifier.

Menus, command-line choices, validation and the formulas on screen all come from here.
"""

from dataclasses import dataclass

from stclib.formula.names import ENTROPIES as ENTROPIES
from stclib.formula.names import SLIDERS
from stclib.formula.scheme import Scheme as Scheme

WEIGHTS = dict(zip(SLIDERS, ["Title", "Abstract", "First paragraph", "Evenness coefficient a"], strict=True))
ZONE_WEIGHTS = tuple(WEIGHTS)[:3]
ZONES = ("title", "abstract", "first paragraph", "rest")

CUSTOM = "custom"  # not among SCHEMES: its formulas are in the settings
SCHEMES = {
    "tfidf": Scheme("tf", "idf", "Counts a term, and discounts common ones.", "the classic baseline"),
    "itc": Scheme("log10(1 + tf)", "idf", "TF-IDF in which repeats count for less.", "Li and Qu's second baseline"),
    "improved-itc": Scheme(
        "log10(1 + tf) * P",
        "idf * E",
        "ITC, raised by a term's entropy and by where it stands in the text.",
        "Li and Qu, with E and P reconstructed from their prose",
    ),
    "contrast-itc": Scheme(
        "log10(1 + tf) * P",
        "sqrt(idf * K)",
        "ITC that favours terms which tell classes apart, and terms in prominent places.",
        "stclib's own; K is the class entropy of tf-bdc, smoothed and on document counts",
    ),
    "bm25f": Scheme(
        "x / (1.2 + x)",
        "bm25_idf",
        "Search engines' weighting: repeats saturate, and each zone is weighted and length-normalised.",
        "BM25 with fields",
    ),
    "tf-rf": Scheme("log10(1 + tf)", "rf", "Favours terms more common in one class than outside it.", "Lan et al."),
    "tf-igm": Scheme("sqrt(tf)", "igm", "Favours terms concentrated in their leading class.", "Chen et al."),
    "tf-bdc": Scheme("tf", "bdc", "Favours terms with low entropy over the classes.", "Wang et al."),
}


@dataclass(frozen=True)
class Selector:
    title: str
    summary: str
    needs_labels: bool = False


SELECTORS = {
    "df": Selector("Document Frequency", "The number of documents that contain the term."),
    "ts": Selector(
        "Term Strength",
        "Among pairs of documents whose itc cosine is at least β: how often the term is in one, "
        "given that it is in the other.",
    ),
    "tp": Selector(
        "Transition Point", "Σ over documents of idtp = 1 / (|TP − tf| + 1): high for terms of middling frequency."
    ),
    "tp-per-text": Selector(
        "Transition Point, text by text",
        "In each round every document offers its next term by idtp. The score is 1 / the first round "
        "in which the term is offered.",
    ),
    "weight": Selector("Summed weight", "Σ of the term's weights under the chosen scheme."),
    "tf": Selector("Term frequency", "The term's total count."),
    "chi2": Selector("Chi-squared", "The largest 2×2 statistic of one class against the rest.", needs_labels=True),
    "ig": Selector(
        "Information gain", "Bits learnt about the class from the term's presence or absence.", needs_labels=True
    ),
    "mi": Selector(
        "Mutual information",
        "The largest log2 P(term, class) / (P(term) P(class)), with 0.5 added to each cell.",
        needs_labels=True,
    ),
    "odds-ratio": Selector(
        "Odds ratio",
        "The largest log2 odds ratio of one class against the rest, with 0.5 added to each cell.",
        needs_labels=True,
    ),
    "ece": Selector(
        "Expected cross entropy", "P(term) Σ P(class | term) log2(P(class | term) / P(class)).", needs_labels=True
    ),
}


def usable_selectors(*, labels: bool) -> list[str]:
    return [name for name, selector in SELECTORS.items() if labels or not selector.needs_labels]


TRANSITIONS = {
    "repeat": "the last frequency before the first repeated one",
    "booth": "Booth's (sqrt(8·I₁ + 1) − 1) / 2, with I₁ the terms that occur once",
}


@dataclass(frozen=True)
class Classifier:
    summary: str
    score: str  # what its score is; none of them is a probability
    max_cells: int | None = None  # features × classes, for those that hold them in dense arrays


CLASSIFIERS = {
    "centroid": Classifier("The paper's: the class whose mean vector is nearest by cosine.", "cosine"),
    "svm": Classifier("scikit-learn's LinearSVC, class-balanced.", "margin", 60_000_000),
    "logistic": Classifier("scikit-learn's LogisticRegression, class-balanced, C = 10.", "logit", 25_000_000),
    "naive-bayes": Classifier("scikit-learn's ComplementNB.", "complement log-likelihood", 40_000_000),
    "blend": Classifier(
        "The SVM's margin plus 5,000/N times the centroid's cosine, for N training documents; less with meaning.",
        "margin plus cosine",
        60_000_000,
    ),
}

TRIALS = 100  # combinations of weights that a search tries
EXAMPLES = 4  # of the user's texts in a report
MAX_EXAMPLES = 100

PRESETS: dict[str, dict[str, object]] = {
    "paper": {"scheme": "improved-itc", "rare_shift": False},
    "fast": {},
    "accurate": {"subwords": True, "classifier": "blend", "use_unlabelled": True},
    "meaning": {"subwords": True, "classifier": "blend", "use_unlabelled": True, "meaning": "Xenova/all-MiniLM-L6-v2"},
}
