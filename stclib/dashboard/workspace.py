"""One visitor's session: their Project, the file that keeps it, and what has been worked out from it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from stclib.catalogue import PRESETS
from stclib.dashboard.computed import Computed
from stclib.data.corpus import Corpus
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment
from stclib.labelling.history import LabelEdit
from stclib.project.file import ChangedElsewhereError, ProjectFile
from stclib.project.project import Project
from stclib.project.source import Source
from stclib.project.store import Listed, Memory, Store
from stclib.settings import Settings, effective, with_term_edit

State = TypeVar("State")


@dataclass(frozen=True, eq=False)
class Draft:
    """Files that were not opened, and why. Other reading choices may yet put them right."""

    source: Source
    problem: str
    base: Source | None  # the open source that it would replace; None for another corpus
    is_readable: bool = False  # only its labels are missing


class Workspace:
    """One browser tab's. Tabs share nothing but the store."""

    def __init__(
        self,
        project: Project,
        file: ProjectFile | None = None,
        *,
        store: Store | None = None,
        own_keys: list[str] | None = None,
    ) -> None:
        """On a hosted server, `own_keys` are those of the projects that this visitor may see."""
        self.project = project
        self.file = file  # None until there is work to keep
        self.store = store or Memory()
        self.listing: list[Listed] = []  # the visitor's projects, as they were when this corpus was opened
        self.earlier: Listed | None = None  # a project on the sample or the file that is being looked at
        self.reopened: Source | None = None  # an upload in whose place its earlier project was opened
        self._own_keys = own_keys
        self._was_deleted = False
        self.draft: Draft | None = None
        self.lost = ""  # what the page's address says was open, and is gone
        self.messages: list[tuple[str, str]] = []  # (kind, text), shown once
        self.page = ""
        self.settings_moved = False  # whether a change of settings started this run
        self.earlier_settings: list[Settings] = []  # on this corpus, to undo changes by; the latest last
        self._drawn = project  # as it was at the start of the page's last whole run
        self._drawn_file = file
        self._computed: Computed | None = None
        self._states: dict[type, Any] = {}
        self.lock = threading.RLock()  # a run that is being abandoned overlaps the next

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def source(self) -> Source:
        return self.project.source

    @property
    def split(self) -> dict[str, Any]:
        return self.project.split

    @property
    def is_hosted(self) -> bool:
        return self._own_keys is not None

    @property
    def preset(self) -> str | None:
        return next((name for name in PRESETS if self.project.preset(name) == self.settings), None)

    @property
    def computed(self) -> Computed:
        with self.lock:
            if self._computed is None or not self._computed.is_for(self.project):
                self._computed = Computed(self.project, self._computed)
            return self._computed

    @property
    def experiment(self) -> Experiment:
        return self.computed.experiment

    @property
    def corpus(self) -> Corpus:
        return self.project.corpus

    def turn_to(self, page: str) -> None:
        """At the start of each run."""
        self.settings_moved = page == self.page and effective(self.settings) != effective(self._drawn.settings)
        self.page = page
        self._drawn = self.project
        self._drawn_file = self.file

    @property
    def has_outgrown_page(self) -> bool:
        """Whether more has changed than a fragment redraws, which is the next text to label."""
        drawn = self._drawn
        if self._drawn_file is not self.file:
            return True
        if drawn.source is not self.source or drawn.chosen_split != self.project.chosen_split:
            return True
        return drawn.settings != self.settings

    def state(self, kind: type[State]) -> State:
        """A page's own state, which lasts as long as this tab. The user's work belongs in the project."""
        with self.lock:
            if kind not in self._states:
                self._states[kind] = kind()
            return self._states[kind]

    def say(self, kind: str, text: str) -> None:
        if (kind, text) not in self.messages:
            self.messages.append((kind, text))

    def drop_messages(self, shown: list[tuple[str, str]]) -> None:
        self.messages[:] = [message for message in self.messages if message not in shown]

    def apply(self, change: Callable[[Project], Project]) -> None:
        """The only way in which a project changes: made whole, then saved, then shown."""
        with self.lock:
            project = change(self.project)
            while self.file and project is not self.project:
                try:
                    self.file.save(self.project, project)
                    break
                except ChangedElsewhereError:  # by another tab, so the change is made on top of that tab's
                    self.project = self.file.load(self.project)
                    project = change(self.project)
            if self.file is None and self._is_work(project):
                project = self._keep(project)
            if self.draft and self.draft.base not in (None, project.source):
                self.draft = None
            if project.settings != self.settings:
                self.earlier_settings.append(self.settings)
            self.project = project

    def _is_work(self, new: Project) -> bool:
        """Whether a change is one that the address cannot hold, and is more than a way of looking."""
        old = self.project
        if self._was_deleted and new.settings != old.settings:
            return True
        if new.documents is not old.documents:
            return True
        return (new.pinned, new.formulas, new.lessons) != (old.pinned, old.formulas, old.lessons)

    def use(self, settings: Settings) -> None:
        self.apply(lambda project: project.using(settings))

    def undo_settings(self) -> None:
        with self.lock:
            if self.earlier_settings:
                *rest, latest = self.earlier_settings
                self.use(latest)
                self.earlier_settings = rest

    def use_preset(self, name: str) -> None:
        had_threshold = self.settings.min_confidence
        self.apply(lambda project: project.using(project.preset(name)))
        if had_threshold and not self.settings.min_confidence:
            self.say("info", "The confidence threshold is back at 0, since each classifier has its own scale.")

    def use_tuned(self, settings: Settings) -> None:
        self.apply(lambda project: project.using_tuned(settings))

    def change(self, **changes: Any) -> None:
        self.apply(lambda project: project.using(project.settings.replace(**changes)))

    def edit_term(self, term: str, factor: float) -> None:
        self.use(with_term_edit(self.settings, term, factor))

    def pin(self, settings: Settings | None) -> None:
        self.apply(lambda project: replace(project, pinned=settings))

    def resplit(self, split: dict[str, Any]) -> None:
        self.apply(lambda project: project.resplit(split))

    def record(self, *steps: LabelEdit) -> None:
        self.apply(lambda project: project.recording(*steps))

    def chosen(self, key: str, default: Any = None, about: str = "") -> Any:
        return self.project.chosen(key, default, about)

    def choose(self, key: str, value: Any, about: str = "") -> None:
        """Remember a way of looking, such as the open tab. It holds only while `about` stays the same."""
        try:
            self.apply(lambda project: project.choosing(key, value, about))
        except StclibError:  # a full disk must not bar the way to a tab with downloads
            self.project = self.project.choosing(key, value, about)
            self.say("warning", "The project's file cannot be written, so that choice lasts only for this visit.")

    def follow_file(self) -> None:
        """Take in what another tab has saved."""
        with self.lock:
            if self.file and not self.file.exists():
                self.file = None
                self._was_deleted = True
                self.say("warning", "This project has been deleted. If you go on working here, it is kept again.")
            elif self.file and self.file.is_behind():
                self.project = self.file.load(self.project)
                self.say("info", "This project was changed in another tab, and is shown as it now stands.")

    def project_keys(self) -> list[str]:
        return self.store.all_keys() if self._own_keys is None else self._own_keys

    def read_listing(self) -> None:
        self.listing = self.store.listing(self.project_keys())
        earlier = [] if self.file else self.store.begun_with(self.source, self.project_keys())
        self.earlier = earlier[0] if earlier else None

    def look_at(self, project: Project) -> None:
        """Open a sample, or the file that the server was started with. Nothing is written yet."""
        self._show(project, None)

    def open(self, project: Project, file: ProjectFile | None = None) -> None:
        """Open the user's own work. Without a file, it becomes a new project."""
        with self.lock:
            if file is None:
                project = self._keep(project)
            self._show(project, file or self.file)
            self.lost = ""

    def reopen(self, key: str) -> None:
        file = self.store.file(key)
        self.open(file.load(), file)

    def store_as_new(self, project: Project) -> ProjectFile:
        """Add a project to the visitor's own, without opening it."""
        file = self.store.add(project, self.project_keys())
        self._own(file)
        return file

    def _own(self, file: ProjectFile) -> None:
        if self._own_keys is not None and file.key not in self._own_keys:
            self._own_keys.append(file.key)

    def _keep(self, project: Project) -> Project:
        file = self.store_as_new(project)
        project = file.load(project)
        self._hold(file)
        return project

    def _show(self, project: Project, file: ProjectFile | None) -> None:
        with self.lock:
            self.project = project
            self.draft = None
            self.reopened = None
            self.earlier_settings = []
            self._hold(file)

    def _hold(self, file: ProjectFile | None) -> None:
        self.file = file
        self._was_deleted = False
        if file:
            self._own(file)
        self.read_listing()
