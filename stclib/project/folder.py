"""The folder of kept projects. A file's name is its key, which cannot be guessed."""

import re
import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from platformdirs import user_data_path

from stclib.errors import StclibError
from stclib.project.file import SUFFIX, ProjectFile

_KEY_BYTES = 16


@dataclass(frozen=True)
class Listed:
    key: str
    name: str
    summary: str
    changed: datetime


@dataclass(frozen=True)
class Folder:
    path: Path
    hosted: bool = False  # visitors share it, so each must know their project's key

    @classmethod
    def of(cls, given: Path | None, *, hosted: bool) -> "Folder | None":
        """None if keeping is off. Nothing is made until a project is kept."""
        if given is None and hosted:
            return None
        return cls(given or user_data_path("stclib", appauthor=False) / "projects", hosted)

    def new_file(self) -> ProjectFile:
        return ProjectFile(self.path / f"{secrets.token_hex(_KEY_BYTES)}{SUFFIX}")

    def file(self, key: str) -> ProjectFile:
        """One's own folder may also hold files copied in under other names."""
        is_key = re.fullmatch(f"[0-9a-f]{{{2 * _KEY_BYTES}}}", key)
        path = self.path / f"{key}{SUFFIX}"
        if not (path.is_file() if is_key else path in self._paths()):
            raise StclibError("There is no such project here. It may have been deleted.")
        return ProjectFile(path)

    def listing(self) -> list[Listed]:
        """The latest first."""
        return sorted(map(_listed, self._paths()), key=lambda listed: listed.changed, reverse=True)

    def delete(self, key: str) -> None:
        path = self.file(key).path
        try:
            path.unlink()
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        except OSError as error:
            raise StclibError(f"The project could not be deleted: {error.strerror}.") from error

    def _paths(self) -> list[Path]:
        return [] if self.hosted else [path for path in self.path.glob(f"*{SUFFIX}") if path.is_file()]


def _listed(path: Path) -> Listed:
    try:
        name, rows = ProjectFile(path).outline()
        summary = f"{rows:,} rows"
    except StclibError as error:
        name, summary = "", str(error)
    return Listed(path.stem, name or path.name, summary, datetime.fromtimestamp(path.stat().st_mtime).astimezone())
