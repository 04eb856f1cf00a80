"""How do I classify new texts, and take the model away?"""

from stclib.dashboard.controls import tabs
from stclib.dashboard.page import page
from stclib.dashboard.use import export, file, model, routing, text

TABS = {
    "One text": text.text_tab,
    "A file": file.file_tab,
    "How often is it right?": routing.promise_tab,
    "Take it away": export.export_tab,
}

with page("Use") as work:
    model.model_line(work)
    routing.target_controls(work)
    tabs(work, "use_tab", TABS)
