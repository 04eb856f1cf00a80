"""Take files into the workspace. What cannot be opened waits as a draft, and changes nothing."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

from stclib.dashboard.workspace import Draft, Workspace
from stclib.data.columns import column_notes
from stclib.errors import StclibError
from stclib.project.documents import Documents
from stclib.project.file import project_bytes
from stclib.project.inputs import Given
from stclib.project.opening import project_in
from stclib.project.project import Project
from stclib.project.source import CLASS_OPTIONS, Source
from stclib.project.store import Listed


def upload(work: Workspace, files: Sequence[Given]) -> None:
    """A file that has been here before opens its project, so that copies do not pile up."""
    project = project_in(files)
    source = project.source if project else Source.of(files)
    for earlier in work.store.begun_with(source, work.project_keys()):
        if project is None:
            work.reopen(earlier.key)
            work.reopened = source
            return
        if _is_same_work(project, work.store.file(earlier.key).load(project)):
            work.reopen(earlier.key)
            return
    if project:
        work.open(project)
    else:
        start(work, source)


def keep_unopened(work: Workspace, file: Given) -> Listed:
    """The project of a corpus that is only to be compared on. It is made if this file has none yet."""
    project = project_in([file])
    source = project.source if project else Source.of([file])
    if project is None and (earlier := work.store.begun_with(source, work.project_keys())):
        return earlier[0]
    key = work.store_as_new(project or Project.of(source)).key
    work.read_listing()
    return work.store.listing([key])[0]


def _is_same_work(one: Project, other: Project) -> bool:
    return project_bytes(replace(one, name="")) == project_bytes(replace(other, name=""))


def start(work: Workspace, source: Source, *, without_labels: bool = False) -> None:
    """Another corpus. One in which no labels are found does not displace the user's own unasked."""
    try:
        project = work.project.followed_by(Documents(source))
    except StclibError as error:
        work.draft = Draft(source, str(error), None)
        return
    is_stray = not project.corpus.has_labels and source.sample is None and not without_labels
    if is_stray and work.source.sample is None and work.corpus.has_labels:
        work.draft = Draft(source, no_labels(source), None, is_readable=True)
        return
    if project.chosen_split != work.project.chosen_split:
        work.say("info", f"{project.title} has a split of its own, which is now in use.")
    if source.sample:
        work.look_at(project)
    else:
        work.open(project)


def no_labels(source: Source) -> str:
    causes = [note for note in column_notes(source.table, source.columns) if "label" in note]
    told = " ".join([f"No labels were found in {source.table.name}.", *causes])
    return told.replace(". The corpus has no labels:", ":")


def reread(work: Workspace, source: Source) -> None:
    """The open corpus, read another way or with other files."""
    before = work.project
    try:
        documents = before.documents.reread(source)
        _ = documents.corpus
    except StclibError as error:
        work.draft = Draft(source, str(error), before.source)
        return
    work.apply(lambda project: project.holding(documents))
    work.draft = None
    if any(len(before.source.options.get(name, ())) > len(work.source.options.get(name, ())) for name in CLASS_OPTIONS):
        work.say("info", "Merged or left-out classes that these labels do not have were forgotten.")
    if before.history and not work.project.history:
        work.say("warning", "Your label changes belong to the earlier column and sheet, and come back with them.")
    if work.project.chosen_split != before.chosen_split:
        work.say("info", "The corpus's own split is now in use.")


def change_reading(work: Workspace, **changes: Any) -> None:
    reread(work, work.source.changed(**changes))


def test_on(work: Workspace, files: Sequence[Given]) -> None:
    """No files drop the test file."""
    reread(work, work.source.tested_on(files))


def retry(work: Workspace, source: Source) -> None:
    """The draft, with other choices."""
    if work.draft and work.draft.base:
        reread(work, source)
    else:
        start(work, source)


def edit_classes(work: Workspace, edit: Callable[[Documents], Documents]) -> None:
    work.apply(lambda project: project.holding(edit(project.documents)))


def with_role(source: Source, role: str, name: str | None) -> Source:
    """The other roles stay as shown, and one that held this column gives it up."""
    roles = {other: None if held == name else held for other, held in roles_of(source).items()} | {role: name}
    return source.changed(**{f"{other}_column": held or "" for other, held in roles.items()})


def roles_of(source: Source) -> dict[str, str | None]:
    """Empty if the columns could not be told apart."""
    try:
        return asdict(source.columns)
    except StclibError:
        return {}
