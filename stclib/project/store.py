"""Where projects are kept: a folder, or the server's memory. Each has a key that cannot be guessed."""

import re
import secrets
import sqlite3
import threading
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from platformdirs import user_data_path

from stclib.data.formats.table import unused_name
from stclib.errors import StclibError
from stclib.project.file import SUFFIX, ProjectFile, project_bytes
from stclib.project.inputs import FIRST
from stclib.project.project import MAX_NAME_CHARACTERS, Project
from stclib.project.source import Source

KEY = re.compile("[0-9a-f]{32}")
# What a hosted server holds in memory for visitors who have left.
ABSENT_HOURS = 2
ABSENT_MEGABYTES = 500


@dataclass(frozen=True)
class Listed:
    key: str
    name: str
    contents: str  # its rows and label changes, or why it cannot be read
    changed: datetime
    size: int  # in bytes


class Store(ABC):
    @abstractmethod
    def all_keys(self) -> list[str]: ...

    @abstractmethod
    def file(self, key: str) -> ProjectFile:
        """Raises if there is no such project."""

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def _new_file(self, key: str) -> ProjectFile: ...

    def add(self, project: Project, beside: Iterable[str]) -> ProjectFile:
        """Keep it under a name that none of the projects with the keys `beside` has."""
        taken = [listed.name for listed in self.listing(beside)]
        name = unused_name(project.title[: MAX_NAME_CHARACTERS - 10].strip() or "Project", taken)
        file = self._new_file(secrets.token_hex(16))
        file.create(project.named(name))
        return file

    def listing(self, keys: Iterable[str]) -> list[Listed]:
        """Those that are still there, the latest first."""
        found = []
        for key in keys:
            with suppress(StclibError, OSError):  # deleted meanwhile
                found.append(self._listed(key))
        return sorted(found, key=lambda listed: listed.changed, reverse=True)

    def begun_with(self, source: Source, keys: Iterable[str]) -> list[Listed]:
        """The projects that started from these very files, whatever they were called."""
        listing = self.listing(keys)
        contents = [file.stored_bytes() for file in source.files if file.part == FIRST] if listing else []
        found = []
        for listed in listing:
            with suppress(StclibError):
                if self.file(listed.key).began_with(contents):
                    found.append(listed)
        return found

    def _listed(self, key: str) -> Listed:
        file = self.file(key)
        try:
            name, contents = file.outline()
        except StclibError as error:
            name, contents = "", str(error)
        changed, size = file.changed_and_size()
        return Listed(key, name or file.path.name, contents, datetime.fromtimestamp(changed).astimezone(), size)


class Folder(Store):
    """A file's name is its key. Nothing is made until a project is kept."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or user_data_path("stclib", appauthor=False) / "projects"

    def all_keys(self) -> list[str]:
        """One's own folder may also hold files copied in under other names."""
        return [path.stem for path in self.path.glob(f"*{SUFFIX}") if path.is_file()]

    def file(self, key: str) -> ProjectFile:
        is_safe = KEY.fullmatch(key) or key in self.all_keys()
        if not (is_safe and self._new_file(key).exists()):
            raise StclibError("There is no such project here. It may have been deleted.")
        return self._new_file(key)

    def delete(self, key: str) -> None:
        path = self.file(key).path
        try:
            path.unlink()
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        except OSError as error:
            raise StclibError(f"The project could not be deleted: {error.strerror}.") from error

    def _new_file(self, key: str) -> ProjectFile:
        return ProjectFile(self.path / f"{key}{SUFFIX}")


class _Database:
    """A project file's bytes in memory. They take a fraction of the room of the corpus that is read from them."""

    def __init__(self, content: bytes) -> None:
        self.connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self.connection.deserialize(content)
        self.connection.execute("PRAGMA temp_store = MEMORY")
        self.lock = threading.Lock()
        self.holders: weakref.WeakSet[ProjectFile] = weakref.WeakSet()  # one for each tab that has it open
        self.changed = time.time()
        self.last_held = time.time()

    def size(self) -> int:
        with self.lock:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return self.connection.execute(query).fetchone()[0]


class _MemoryFile(ProjectFile):
    def __init__(self, key: str, databases: dict[str, _Database]) -> None:
        super().__init__(Path(f"{key}{SUFFIX}"))
        self._databases = databases

    def exists(self) -> bool:
        return self.key in self._databases

    def create(self, project: Project) -> None:
        self._databases[self.key] = _Database(project_bytes(project))

    def load(self, known: Project | None = None) -> Project:
        project = super().load(known)
        self._database().holders.add(self)
        return project

    def changed_and_size(self) -> tuple[float, int]:
        database = self._database()
        return database.changed, database.size()

    def _database(self) -> _Database:
        database = self._databases.get(self.key)
        if database is None:
            raise StclibError("This project has been deleted.")
        return database

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        database = self._database()
        with database.lock:
            changes = database.connection.total_changes
            try:
                yield database.connection
            finally:
                database.connection.rollback()  # as closing a file would
            if database.connection.total_changes != changes:
                database.changed = time.time()


class Memory(Store):
    """Nothing is written to the disk, and a restart ends everything."""

    def __init__(self) -> None:
        self._databases: dict[str, _Database] = {}

    def all_keys(self) -> list[str]:
        return list(self._databases)

    def file(self, key: str) -> ProjectFile:
        if key not in self._databases:
            raise StclibError("The work at this address is gone: this server holds work in memory only.")
        return self._new_file(key)

    def delete(self, key: str) -> None:
        self._databases.pop(key, None)

    def forget_absent(self, now: float) -> None:
        """Drop what no tab has had open for long, and then the largest, so that one upload cannot push out many."""
        absent = {}
        for key, database in list(self._databases.items()):
            if database.holders:
                database.last_held = now
            elif now - database.last_held > ABSENT_HOURS * 3600:
                self.delete(key)
            else:
                absent[key] = database.size()
        while sum(absent.values()) > ABSENT_MEGABYTES * 1_000_000:
            largest = max(absent, key=absent.__getitem__)
            self.delete(largest)
            del absent[largest]

    def _new_file(self, key: str) -> ProjectFile:
        return _MemoryFile(key, self._databases)
