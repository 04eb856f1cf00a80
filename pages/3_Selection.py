"""Which terms are enough?"""

from stclib.dashboard import selection
from stclib.dashboard.controls import tabs
from stclib.dashboard.page import page

TABS = {
    "How many terms?": selection.sizes_tab,
    "Ranked terms": selection.ranking_tab,
    "Transition point": selection.transition_tab,
    "Clusters": selection.clusters_tab,
}

with page("Selection") as work:
    selection.pinto_button(work)
    tabs(work, "selection_tab", TABS, default="How many terms?" if work.corpus.has_labels else "Ranked terms")
