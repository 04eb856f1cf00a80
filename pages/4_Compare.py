"""Which method wins, on this corpus or on several?"""

from stclib.dashboard.compare import leaderboard, paper
from stclib.dashboard.controls import tabs
from stclib.dashboard.page import page

TABS = {
    "Leaderboard": leaderboard.leaderboard_tab,
    "The paper's experiment": paper.paper_tab,
    "Ablation": paper.ablation_tab,
}

with page("Compare") as work:
    paper.set_up_switch(work)
    tabs(work, "compare_tab", TABS)
