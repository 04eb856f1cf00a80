"""How does term weighting work?"""

from stclib.dashboard import learn
from stclib.dashboard.page import page

with page("Learn", show_title=False) as work:
    step = learn.pick_step(work)
    if step == learn.EVIDENCE:
        learn.evidence(work)
    elif step == learn.METHOD:
        learn.method()
    else:
        learn.lesson_step(work, step)
