"""Home: how well does it work, and what do the weights change?"""

from stclib.dashboard import naming
from stclib.dashboard.controls import tabs
from stclib.dashboard.corpus.reading import offer_todays_reading
from stclib.dashboard.home import changes, mistakes, overview, segments, tuning
from stclib.dashboard.page import page

TABS = {
    "Overview": overview.overview_tab,
    "Mistakes": mistakes.mistakes_tab,
    "What changed": changes.changes_tab,
    "Tune": tuning.tuning_tab,
}

with page("Home", show_title=False) as work:
    overview.welcome(work)
    if work.corpus.has_labels:
        overview.headline(work)
        offer_todays_reading(work)
        segments.random_split_notice(work)
        tabs(work, "home_tab", TABS | ({"Segments": segments.segments_tab} if segments.has_segments(work) else {}))
    else:
        naming.without_labels(work)
