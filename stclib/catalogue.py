"""One record per scheme, entropy reading, selector and classifier.

Menus, command-line choices, validation and the formulas on screen all come from here.
"""

from dataclasses import dataclass

WEIGHTS = {
    "title_weight": "Title",
    "abstract_weight": "Abstract",
    "first_paragraph_weight": "First paragraph",
    "a": "Evenness coefficient a",
}
ZONE_WEIGHTS = tuple(WEIGHTS)[:3]
ZONES = ("title", "abstract", "first paragraph", "rest")


@dataclass(frozen=True)
class Factor:
    """A term's global factor, learnt from the training documents."""

    formula: str
    meaning: str
    needs_labels: bool


FACTORS = {
    "idf": Factor("log10(N/n + 0.01)", "high for a rare term", False),
    "E": Factor("by the entropy reading", "Document Distribution Entropy (reconstructed)", True),
    "K": Factor(
        "1 − Σ h(q_c) / log2 C, with q_c ∝ n_c/N_c + 0.1/N",
        "class contrast: 0 for a term spread evenly over the classes, near 1 for a term of one class",
        True,
    ),
    "bm25_idf": Factor("ln(1 + (N − n + 0.5) / (n + 0.5))", "high for a rare term", False),
    "rf": Factor("max_c log2(2 + n_c / max(1, n − n_c))", "relevance frequency in the best class", True),
    "igm": Factor(
        "1 + 7 · f_1 / Σ r·f_r, with f the n_c in falling order",
        "inverse gravity moment: high when one class leads",
        True,
    ),
    "bdc": Factor(
        "1 − Σ h(q_c) / log2 C, with q_c ∝ the term's share of class c's tokens",
        "balanced distributional concentration",
        True,
    ),
}


@dataclass(frozen=True)
class Scheme:
    """weight = local · (product of `factors`) ** `exponent` · P, the last only with `positions`."""

    formula: str
    summary: str
    source: str
    local: str
    factors: tuple[str, ...]
    exponent: float = 1.0
    positions: bool = False

    @property
    def weights(self) -> tuple[str, ...]:
        """The sliders that this scheme reads."""
        if self.positions:
            return tuple(WEIGHTS)
        return ZONE_WEIGHTS if self.local == "saturated" else ()


SCHEMES = {
    "tfidf": Scheme("tf · idf", "Counts a term, and discounts common ones.", "the classic baseline", "tf", ("idf",)),
    "itc": Scheme(
        "log10(1 + tf) · idf", "TF-IDF in which repeats count for less.", "Li and Qu's second baseline", "log", ("idf",)
    ),
    "improved-itc": Scheme(
        "log10(1 + tf) · idf · E · P",
        "ITC, raised by a term's entropy and by where it stands in the text.",
        "Li and Qu, with E and P reconstructed from their prose",
        "log",
        ("idf", "E"),
        positions=True,
    ),
    "contrast-itc": Scheme(
        "log10(1 + tf) · sqrt(idf · K) · P",
        "ITC that favours terms which tell classes apart, and terms in prominent places.",
        "stclib's own; K is the class entropy of tf-bdc, smoothed and on document counts",
        "log",
        ("idf", "K"),
        exponent=0.5,
        positions=True,
    ),
    "bm25f": Scheme(
        "bm25_idf · x / (1.2 + x)",
        "Search engines' weighting: repeats saturate, and each zone is weighted and length-normalised.",
        "BM25 with fields",
        "saturated",
        ("bm25_idf",),
    ),
    "tf-rf": Scheme(
        "log10(1 + tf) · rf", "Favours terms more common in one class than outside it.", "Lan et al.", "log", ("rf",)
    ),
    "tf-igm": Scheme(
        "sqrt(tf) · igm", "Favours terms concentrated in their leading class.", "Chen et al.", "sqrt", ("igm",)
    ),
    "tf-bdc": Scheme("tf · bdc", "Favours terms with low entropy over the classes.", "Wang et al.", "tf", ("bdc",)),
}

ENTROPIES = {
    "boost": Factor("1 + max_c h(n_c/N_c)", "like P, the factor only raises a weight", True),
    "category": Factor("max_c h(n_c/N_c)", "the term's information within a class", True),
    "collection": Factor("h(n/N)", "the paper's definition, to the letter", False),
    "off": Factor("1", "the position factor alone", False),
}


def factors_of(scheme: str, entropy: str) -> dict[str, Factor]:
    return {name: ENTROPIES[entropy] if name == "E" else FACTORS[name] for name in SCHEMES[scheme].factors}


@dataclass(frozen=True)
class Selector:
    title: str
    summary: str
    needs_labels: bool


SELECTORS = {
    "df": Selector("Document Frequency", "The number of documents that contain the term.", False),
    "ts": Selector(
        "Term Strength",
        "Among pairs of documents whose itc cosine is at least β: how often the term is in one, "
        "given that it is in the other.",
        False,
    ),
    "tp": Selector(
        "Transition Point",
        "Σ over documents of idtp = 1 / (|TP − tf| + 1): high for terms of middling frequency.",
        False,
    ),
    "tp-per-text": Selector(
        "Transition Point, text by text",
        "In each round every document offers its next term by idtp. The score is 1 / the first round "
        "in which the term is offered.",
        False,
    ),
    "weight": Selector("Summed weight", "Σ of the term's weights under the chosen scheme.", False),
    "tf": Selector("Term frequency", "The term's total count.", False),
    "chi2": Selector("Chi-squared", "The largest 2×2 statistic of one class against the rest.", True),
    "ig": Selector("Information gain", "Bits learnt about the class from the term's presence or absence.", True),
    "mi": Selector(
        "Mutual information", "The largest log2 P(term, class) / (P(term) P(class)), with 0.5 added to each cell.", True
    ),
    "odds-ratio": Selector(
        "Odds ratio", "The largest log2 odds ratio of one class against the rest, with 0.5 added to each cell.", True
    ),
    "ece": Selector("Expected cross entropy", "P(term) Σ P(class | term) log2(P(class | term) / P(class)).", True),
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
        "The SVM's margin plus 5,000/N times the centroid's cosine, for N training documents.",
        "blended score",
        60_000_000,
    ),
}

TRIALS = 100  # combinations of weights that a search tries

PRESETS: dict[str, dict[str, object]] = {
    "paper": {"scheme": "improved-itc"},
    "fast": {},
    "accurate": {"subwords": True, "classifier": "blend"},
    "meaning": {"subwords": True, "classifier": "svm", "meaning": "Xenova/all-MiniLM-L6-v2"},
}
