"""What a reader must know before trusting the test score, in the same words on every page."""

from stclib.labelling.applying import advice_caution
from stclib.ui.workspace import Workspace


def cautions(work: Workspace) -> list[str]:
    settings, project, lines = work.settings, work.project, []
    if settings.min_confidence:
        lines.append(f"Texts under the confidence threshold of {settings.min_confidence:g} count as errors.")
    if project.exploratory:
        lines.append("This score is exploratory: you have seen the test documents' results while changing settings.")
    return lines + [line for line in [advice_caution(work.corpus)] if line]
