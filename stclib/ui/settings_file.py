"""Save the settings to a file, and load them again."""

import streamlit as st

from stclib.settings import Settings
from stclib.ui.uploads import uploader
from stclib.ui.workspace import Workspace


def settings_file_panel(work: Workspace) -> None:
    save_settings(work.settings, "save_settings")
    uploader(work, "Load settings", "settings_upload", lambda files: work.use(Settings.load(files[0])), type="json")


def save_settings(settings: Settings, key: str) -> None:
    st.download_button(
        "Save settings",
        settings.to_json,
        "settings.json",
        "application/json",
        key,
        on_click="ignore",
        icon=":material/download:",
    )
