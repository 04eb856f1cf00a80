"""Why does this term, or this text, weigh that?"""

from stclib.dashboard.controls import tabs
from stclib.dashboard.page import page, require_labels
from stclib.dashboard.weights import document, formula, terms

TABS = {
    "A class": terms.class_tab,
    "A term": terms.term_tab,
    "A document": document.document_tab,
    "The formula": formula.formula_tab,
}

with page("Weights") as work:
    require_labels(work)
    formula.scheme_line(work)
    tabs(work, "weights_tab", TABS)
    formula.scheme_notes(work)
