"""The project file: SQLite, with each change in one transaction that is on the disk before it returns."""

import json
import os
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from stclib.data.formats.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from stclib.errors import StclibError
from stclib.files import check_format
from stclib.project.inputs import FIRST
from stclib.project.migration import from_version_1, version_1_file_records
from stclib.project.project import Project
from stclib.project.records import Stored, dumps, project_from, require, state_of
from stclib.project.source import Source
from stclib.settings import Settings
from stclib.wording import counted

SUFFIX = ".stcproj"
FILE_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"stcp")
_VERSION_1_TABLES = (
    "CREATE TABLE project (revision INTEGER NOT NULL, state TEXT NOT NULL)",
    "CREATE TABLE files (number INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE steps (number INTEGER PRIMARY KEY, subject TEXT NOT NULL, step TEXT NOT NULL)",
    "CREATE TABLE choices (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
)
_REPEATS_TABLE = "CREATE TABLE repeats (file INTEGER PRIMARY KEY, pairs BLOB NOT NULL)"
_TABLES = (*_VERSION_1_TABLES, _REPEATS_TABLE)
_FREEZING = '{"action":"frozen"%'
_MAX_STEPS, _MAX_CHOICES = 2_000_000, 100_000


class ChangedElsewhereError(StclibError):
    """Another tab or program has written to the file since it was read."""


class ProjectFile:
    """One reader's hold on a file: it knows which revision it last saw."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.revision = 0

    @property
    def key(self) -> str:
        return self.path.stem

    def exists(self) -> bool:
        return self.path.is_file()

    def changed_and_size(self) -> tuple[float, int]:
        status = self.path.stat()
        return status.st_mtime, status.st_size

    def create(self, project: Project) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(0o600, exist_ok=False)
        except OSError as error:
            raise StclibError(
                f"That was not done, since no project can be written in the projects folder: {error.strerror}. "
                "Start stclib with --projects FOLDER, or with --no-projects."
            ) from error
        try:
            with self._writing() as database:
                _fill(database, project)
        except StclibError:
            self.path.unlink()
            raise

    def load(self, known: Project | None = None) -> Project:
        with _reading(), self._connected() as database:
            database.execute("BEGIN")  # one revision throughout, though another tab writes
            project, self.revision = _read(database, known)
        return project

    def outline(self) -> tuple[str, str]:
        """Its name, and what it holds in a few words, without reading the texts."""
        with _reading(), self._connected() as database:
            state = _head(database)[1]
            contents = counted(int(state["rows"]), "row")
            edits = database.execute("SELECT count(*) FROM steps WHERE step NOT LIKE ?", (_FREEZING,)).fetchone()[0]
            if edits:
                contents += f", {counted(edits, 'label edit')}"
            return str(state["name"]), contents

    def began_with(self, contents: list[bytes]) -> bool:
        with _reading(), self._connected() as database:
            state = _head(database)[1]
            files = version_1_file_records(state) if _version(database) == 1 else state["files"]
            numbers = [file["number"] for file in files if file["part"] == FIRST]
            query = "SELECT 1 FROM files WHERE number = ? AND length(data) = ? AND data = ?"
            return len(numbers) == len(contents) and all(
                database.execute(query, (number, len(content), content)).fetchone()
                for number, content in zip(numbers, contents, strict=True)
            )

    def defaults(self) -> tuple[Settings, dict[str, Any]]:
        """Its settings and split, without reading the texts."""
        with _reading(), self._connected() as database:
            state = _head(database)[1]
            if _version(database) < FILE_VERSION:  # only a migration knows what they mean today
                state = state_of(_read(database, None)[0])
            return Settings.from_dict(state["settings"]), dict(state["split_in_use"])

    def is_behind(self) -> bool:
        with _reading(), self._connected() as database:
            return database.execute("SELECT revision FROM project").fetchone()[0] != self.revision

    def save(self, old: Project, new: Project) -> None:
        """Writes only what differs. View state, such as the open tab, is saved without checking the revision."""
        is_work = any(value is not getattr(old, name) for name, value in vars(new).items() if name != "choices")
        with self._writing() as database:
            revision = self.revision
            if _upgrade(database, old) == revision:  # the upgrade made a revision, which is ours and no other tab's
                revision += 1
            if is_work:
                update = "UPDATE project SET revision = revision + 1, state = ? WHERE revision = ?"
                if not database.execute(update, (dumps(state_of(new)), revision)).rowcount:
                    raise ChangedElsewhereError
            _write_rows(database, old, new)
        self.revision = revision + is_work

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # Even to read: after a crash, the first reader rolls back the journal. SQLite falls back to read-only.
        address = sqlite_address(self.path.resolve())
        with closing(sqlite3.connect(address, timeout=20, isolation_level=None, uri=True)) as database:
            database.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync leaves the data in the drive's cache
            yield database

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._connected() as database:
                database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
                yield database
                database.execute("COMMIT")
        except sqlite3.Error as error:
            is_space = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
            cause = "the disk is full, or cannot be written" if is_space else error
            raise StclibError(f"That was not saved, so nothing has changed: {cause}.") from error


def sqlite_address(path: PurePath) -> str:
    """SQLite takes no host in a URI, so a Windows share goes into the path: file:////server/share."""
    written = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{'' if written.startswith('/') else '/'}{written}?mode=rw"


def project_bytes(project: Project) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        _fill(database, project)
        database.commit()
        return database.serialize()


def project_of(data: bytes) -> Project:
    """Nothing of an uploaded file is kept but the values read from it."""
    with _reading(), closing(sqlite3.connect(":memory:")) as database:
        require(data)
        database.deserialize(data)
        return _read(database, None)[0]


def _fill(database: sqlite3.Connection, project: Project) -> None:
    for statement in (f"PRAGMA application_id = {_APPLICATION_ID}", f"PRAGMA user_version = {FILE_VERSION}", *_TABLES):
        database.execute(statement)
    database.execute("INSERT INTO project VALUES (0, ?)", (dumps(state_of(project)),))
    _write_rows(database, None, project)


def _version(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _upgrade(database: sqlite3.Connection, known: Project) -> int | None:
    """Rewrites a file of an earlier format, within the writer's transaction. Returns the revision that it had."""
    if _version(database) == FILE_VERSION:
        return None
    with _reading():
        project, revision = _read(database, known)
    database.execute(_REPEATS_TABLE)
    database.execute(f"PRAGMA user_version = {FILE_VERSION}")
    # A new revision, so that an earlier release that has the file open cannot write to it.
    database.execute("UPDATE project SET revision = revision + 1, state = ?", (dumps(state_of(project)),))
    for table in ("steps", "choices"):
        database.execute(f"DELETE FROM {table}")
    database.execute("DELETE FROM files WHERE length(data) > ?", (MAX_FILE_BYTES,))
    _write_rows(database, None, project)
    return revision


def _write_files(database: sqlite3.Connection, source: Source) -> None:
    files = {file.number: file for file in source.settled().files}
    stored = {number for (number,) in database.execute("SELECT number FROM files")}
    database.executemany("DELETE FROM files WHERE number = ?", [(number,) for number in stored - files.keys()])
    added = ((number, files[number].stored_bytes()) for number in files.keys() - stored)
    database.executemany("INSERT INTO files VALUES (?, ?)", added)
    if database.execute("SELECT total(length(data)) FROM files").fetchone()[0] > MAX_UNPACKED_BYTES:
        raise StclibError(
            f"A project's files may hold {MAX_UNPACKED_BYTES / 2**30:g} GB together, so that was not saved."
        )
    database.execute("DELETE FROM repeats")
    repeats = ((number, file.repeats) for number, file in files.items() if file.repeats is not None)
    database.executemany("INSERT INTO repeats VALUES (?, ?)", repeats)


def _write_rows(database: sqlite3.Connection, old: Project | None, new: Project) -> None:
    if old is None or old.source.files != new.source.files:
        _write_files(database, new.source)
    written = old.documents.steps if old else ()
    steps = new.documents.steps
    if len(steps) > _MAX_STEPS:
        raise StclibError(
            f"The label history has {_MAX_STEPS:,} steps, the limit. Export the labels and open that file."
        )
    if steps is not written:
        if steps[: len(written)] != written:
            database.execute("DELETE FROM steps")
            written = ()
        rows = ((subject, dumps(step.to_dict())) for subject, step in steps[len(written) :])
        database.executemany("INSERT INTO steps (subject, step) VALUES (?, ?)", rows)

    saved = old.choices if old else {}
    changed = ((key, dumps(choice)) for key, choice in new.choices.items() if saved.get(key) != choice)
    database.executemany("REPLACE INTO choices VALUES (?, ?)", changed)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except StclibError:
        raise
    except (
        sqlite3.Error,
        zipfile.BadZipFile,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        RecursionError,
        OverflowError,
    ) as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CANTOPEN", "SQLITE_BUSY", "SQLITE_IOERR")):
            raise StclibError(f"The project file cannot be read: {error}.") from error
        raise StclibError("This is not an stclib project file, or it is damaged.") from error


def _head(database: sqlite3.Connection) -> tuple[int, Any]:
    """Only our own tables are read: a view, trigger or computed column could run the file's SQL."""
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_UNPACKED_BYTES)
    database.execute("PRAGMA trusted_schema = OFF")
    database.execute("PRAGMA cell_size_check = ON")
    kind = database.execute("PRAGMA application_id").fetchone()[0]
    version = _version(database)
    check_format({"format": str(kind), "version": version}, str(_APPLICATION_ID), FILE_VERSION, "project")
    tables = _VERSION_1_TABLES if version == 1 else _TABLES
    require(sorted(sql for (sql,) in database.execute("SELECT sql FROM sqlite_master LIMIT 9")) == sorted(tables))
    revision, state = database.execute("SELECT revision, state FROM project").fetchone()
    return int(revision), json.loads(state)


def _read(database: sqlite3.Connection, known: Project | None) -> tuple[Project, int]:
    revision, state = _head(database)
    require(database.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")  # pages that point at each other
    steps = database.execute("SELECT subject, step FROM steps ORDER BY number LIMIT ?", (_MAX_STEPS + 1,)).fetchall()
    choices = database.execute("SELECT key, value FROM choices LIMIT ?", (_MAX_CHOICES,)).fetchall()
    if len(steps) > _MAX_STEPS:
        raise StclibError(f"This project's label history has more than {_MAX_STEPS:,} steps, the limit.")
    is_version_1 = _version(database) == 1
    stored = Stored(
        state=state,
        content=lambda number: database.execute("SELECT data FROM files WHERE number = ?", (number,)).fetchone()[0],
        repeats={} if is_version_1 else dict(database.execute("SELECT file, pairs FROM repeats")),
        steps=[(subject, json.loads(step)) for subject, step in steps],
        choices={key: json.loads(value) for key, value in choices},
    )
    project = project_from(from_version_1(stored) if is_version_1 else stored, known)
    return (project if known else project.checked()), revision
