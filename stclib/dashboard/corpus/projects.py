"""The open project, and the list of those that are kept."""

from urllib.parse import urljoin

import pandas as pd
import streamlit as st

from stclib.dashboard import display
from stclib.dashboard.controls import action, bound
from stclib.dashboard.samples import DEFAULT_SAMPLE, sample_source
from stclib.dashboard.text import literal
from stclib.dashboard.transfers import download
from stclib.dashboard.workspace import Workspace
from stclib.project.file import SUFFIX, project_bytes
from stclib.project.project import MAX_NAME_CHARACTERS, Project
from stclib.project.store import Folder, Listed
from stclib.wording import counted, quoted

_MIME = "application/vnd.sqlite3"


def download_project(project: Project, file_name: str) -> None:
    download("Download the project", lambda: project_bytes(project), file_name, _MIME, key="download_project")


def projects_tab(work: Workspace) -> None:
    st.caption(
        "A project is one file with your texts, how they are read, every label change, the split and the settings. "
        "To open one that you downloaded, upload it above."
    )
    _open_project(work)
    _kept_projects(work)


def _open_project(work: Workspace) -> None:
    """Its name, its download and, on a hosted server, a link to it."""
    if work.file is None:
        literal("A project starts by itself with your first piece of work, such as an upload or a label.", quiet=True)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        renamed = bound(work, "project_name", work.project.name, lambda name: work.apply(lambda p: p.named(name)))
        st.text_input("Name", max_chars=MAX_NAME_CHARACTERS, width=320, **renamed)
        download_project(work.project, _file_name(work.project.title))
        if work.is_hosted:
            _link(work.file.key)


def _link(key: str) -> None:
    with st.popover("Link to this work", icon=":material/link:", key="project_link", on_change="rerun") as panel:
        if panel.open:
            st.caption("Whoever has this link can read, change and delete the project, texts and all.")
            st.code(urljoin(st.context.url or "", f"./?project={key}"), language=None, wrap_lines=True)


def _kept_projects(work: Workspace) -> None:
    listing = work.store.listing(work.project_keys())
    if not listing:
        return
    formats = {
        "Last changed": st.column_config.DatetimeColumn(format="D MMM YYYY, HH:mm"),
        "Size": st.column_config.NumberColumn(format="bytes", alignment="left"),
    }
    key = f"projects_{hash(tuple(listed.key for listed in listing)):x}"  # ticks go by position
    ticked = [listing[row] for row in display.ticked_rows(_table(listing), key, rows=8, height=300, formats=formats)]
    with st.container(horizontal=True, vertical_alignment="center"):
        reopen = action(work, lambda: work.reopen(ticked[0].key))
        st.button("Open", key="open_project", disabled=len(ticked) != 1, on_click=reopen)
        with st.popover("Delete", disabled=not ticked):
            names = quoted(*(listed.name for listed in ticked))
            literal(f"Delete {names}, with all texts and labels? This cannot be undone.")
            label = f"Delete {counted(len(ticked), 'project')}"
            st.button(label, key="delete_projects", type="primary", on_click=action(work, _delete, work, ticked))
        place = f" They are in {work.store.path}" if isinstance(work.store, Folder) and not work.is_hosted else ""
        literal(f"Tick one to open it, or several to delete them.{place}", quiet=True)


def _table(listing: list[Listed]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Project": [listed.name for listed in listing],
            "Holds": [listed.contents for listed in listing],
            "Last changed": [listed.changed.replace(tzinfo=None) for listed in listing],
            "Size": [listed.size for listed in listing],
        }
    )


def _delete(work: Workspace, ticked: list[Listed]) -> None:
    for listed in ticked:
        work.store.delete(listed.key)
    if work.file and not work.file.exists():
        work.look_at(Project.of(sample_source(DEFAULT_SAMPLE), settings=work.settings))
    work.read_listing()
    work.say("success", f"Deleted: {quoted(*(listed.name for listed in ticked))}.")


def _file_name(title: str) -> str:
    return ("".join(mark if mark.isalnum() else "-" for mark in title[:60]).strip("-") or "project") + SUFFIX
