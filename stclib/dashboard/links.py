"""The page's address, which opens the same view again.

On one's own machine it holds a project's key. On a hosted server people copy addresses to show their settings, so
there it holds the settings and only a short name for the project; the key stays in the browser, as a cookie.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from stclib.dashboard.samples import DEFAULT_SAMPLE, SAMPLES, sample_source
from stclib.dashboard.server import START
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.project.file import ProjectFile
from stclib.project.project import Project
from stclib.project.store import KEY
from stclib.settings import SETTING_NAMES, SPLIT_OPTIONS, Settings, check_choice
from stclib.stop_lists import STOP_LISTS, typed_words
from stclib.views.reproduce import settings_options

COOKIE = "stclib_projects"
_MOST_KEYS = 100  # a cookie holds 4,096 bytes
# The browser's other tabs add keys too, so the list is read at the moment that it is written.
_REMEMBER = """<script>{
    const earlier = document.cookie.match(/(?:^|; )%(cookie)s=([0-9a-f.]+)/)?.[1].split(".") ?? [];
    const keys = [...new Set([...%(keys)s, ...earlier])].slice(0, %(most)d).join(".");
    const secure = location.protocol === "https:" ? "; Secure" : "";
    document.cookie = `%(cookie)s=${keys}; Max-Age=31536000; SameSite=Lax; Path=` + %(path)s + secure;
}</script>"""


def query_of(work: Workspace) -> dict[str, str]:
    if work.file and not work.is_hosted:
        return {"project": work.file.key}
    values = settings_options(work.settings) | work.split
    if isinstance(values.get("stop_words"), list):
        values["stop_words"] = ",".join(values["stop_words"]) + ","
    if work.file:
        values = {"work": _short_name(work.file.key)} | values
    elif work.source.sample:
        values = {"sample": work.source.sample} | values
    if work.project.is_tuned and not work.file:
        values["tuned"] = True
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in values.items()
    }


def remembering_script(keys: list[str], base_path: str) -> str:
    """Adds hosted projects' keys to this browser's cookie."""
    path = json.dumps(f"/{base_path}")
    return _REMEMBER % {"cookie": COOKIE, "keys": json.dumps(keys), "most": _MOST_KEYS, "path": path}


def _short_name(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def follow(query: Mapping[str, str], cookies: Mapping[str, str], *, hosted: bool) -> Workspace:
    """A new tab's workspace. What the server was started with fills in for a link that says nothing."""
    own_keys = KEY.findall(str(cookies.get(COOKIE, ""))) if hosted else None
    if START.given:
        start = START.given.project
    else:
        start = Project.of(sample_source(DEFAULT_SAMPLE), START.split, START.settings)
    work = Workspace(start, store=START.store(hosted=hosted), own_keys=own_keys)
    try:
        file = _file_named(query, work)
        if file:
            work.open(file.load(), file)
            return work
    except StclibError as error:
        work.lost = f"{error} What you see is {start.title}."
    try:
        work.look_at(_described(query, start))
    except StclibError as error:
        work.look_at(start)
        work.say("warning", f"The settings in this link were not applied. {error}")
    return work


def _file_named(query: Mapping[str, str], work: Workspace) -> ProjectFile | None:
    # Changes go back to a project file given as FILE, unless others can reach the server.
    if START.given and START.given.path and not work.is_hosted:
        given = ProjectFile(START.given.path)
        if not query or query.get("project") == given.key:
            return given
    if "project" in query:
        if work.is_hosted and not KEY.fullmatch(query["project"]):
            raise StclibError("This address names no project.")
        return work.store.file(query["project"])
    if "work" in query:
        for key in work.project_keys():
            if _short_name(key) == query["work"]:
                return work.store.file(key)
        raise StclibError("This address holds someone's settings. Their texts open only in their own browser.")
    return None


def _described(query: Mapping[str, str], start: Project) -> Project:
    """Nothing in a link names a file: it must not make the server read one."""
    changes = {name: _setting(name, query[name]) for name in SETTING_NAMES if name in query}
    split = {name: _value(query[name]) for name in SPLIT_OPTIONS if name in query}
    if not (changes or split or "sample" in query):
        return start
    if "sample" in query:
        check_choice("sample", query["sample"], SAMPLES)
        start = Project.of(sample_source(query["sample"]))
    settings = Settings(**changes)
    tuned = settings if query.get("tuned") == "true" else None
    return replace(start, chosen_split=split, settings=settings, explored=bool(changes), tuned=tuned).checked()


def _setting(name: str, text: str) -> Any:
    if name == "stop_words":
        return text if text in STOP_LISTS else typed_words(text)
    return text if name in ("local_formula", "global_formula", "meaning") else _value(text)  # "1" is a formula


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
