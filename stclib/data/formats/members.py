"""The files in a zip or a folder, listed without reading them."""

import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from stclib.data.formats import limits
from stclib.data.formats.decoding import decode
from stclib.data.formats.files import printable, suffix_of
from stclib.data.formats.limits import UnpackBudget
from stclib.errors import StclibError

ENCRYPTED, UTF8_NAME = 0x1, 0x800
LITTER = ("__macosx", "thumbs.db", "desktop.ini")


@dataclass(frozen=True, slots=True)
class Member:
    path: str  # with forward slashes
    size: int
    read: Callable[[], bytes]

    @property
    def folders(self) -> list[str]:
        return self.path.split("/")[:-1]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in LITTER


def folder_members(root: Path, budget: UnpackBudget) -> list[Member]:
    def refuse(error: OSError) -> None:
        raise error

    members = []
    seen = set()
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        seen.add(Path(folder).resolve())  # a link may lead back up
        subfolders[:] = [s for s in subfolders if not _is_hidden(s) and Path(folder, s).resolve() not in seen]
        for path in (Path(folder, name) for name in names if not _is_hidden(name)):
            if path.is_file():
                size = path.stat().st_size
                budget.spend(printable(root.name), size)
                inner = printable(path.relative_to(root).as_posix())
                members.append(Member(inner, size, partial(_load, path, inner)))
        limits.check_shape(printable(root.name), len(members), 1)
    return sorted(members, key=lambda member: member.path)


def _load(path: Path, name: str) -> bytes:
    limits.check_file_size(name, path.stat().st_size)
    return path.read_bytes()


def zip_members(name: str, archive: zipfile.ZipFile) -> list[Member]:
    members = []
    entries = archive.infolist()
    for entry, path in zip(entries, _paths(name, entries), strict=True):
        steps = [step for step in path.replace("\\", "/").split("/") if step not in ("", ".", "..")]
        if path.endswith(("/", "\\")) or not steps or any(map(_is_hidden, steps)):
            continue
        if entry.flag_bits & ENCRYPTED:
            raise StclibError(f"{name} is protected by a password. Unpack it and zip it again without one.")
        # zipfile can bound the memory of no other method.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise StclibError(
                f"{name} uses a compression method other than the usual Deflate. Unpack it and give the "
                "folder, or zip it again with the default settings."
            )
        members.append(Member("/".join(steps), entry.file_size, partial(_unpack, archive, entry)))
    return sorted(members, key=lambda member: member.path)


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)  # bounded, even if the stated size is false


def _paths(name: str, entries: list[zipfile.ZipInfo]) -> list[str]:
    """Windows and macOS store names in the system's encoding, without saying which it is."""
    paths = [entry.filename for entry in entries]
    places = [n for n, entry in enumerate(entries) if not (entry.flag_bits & UTF8_NAME or paths[n].isascii())]
    if places:
        stored = {place: paths[place].encode("cp437") for place in places}
        encoding = decode(f"The list of files in {name}", b"\n".join(stored.values()), None).encoding
        for place, path in stored.items():
            paths[place] = path.decode(encoding, errors="replace")
    return paths
