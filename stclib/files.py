"""Reading and writing our own files: settings, models and reports."""

import os
import uuid
from pathlib import Path
from typing import IO

from stclib.errors import StclibError


def read_bytes(source: str | Path | IO[bytes], limit: int) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                _check_size(size, limit)
                return file.read(size or limit)  # a pipe has no size
        except OSError as error:
            raise StclibError(f"Cannot read {source}: {error.strerror}.") from error
    data = source.read()
    _check_size(len(data), limit)
    return data


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise StclibError(f"The file is larger than {limit // 1_000_000:,} MB, the limit for its kind.")


def check_format(content: object, name: str, newest: int, kind: str) -> None:
    """Refuse a foreign file, or one from a later release."""
    if not isinstance(content, dict) or content.get("format") != name:
        raise StclibError(f"This is not an stclib {kind} file.")
    version = content.get("version")
    if not isinstance(version, int) or version < 1:
        raise StclibError(f"This {kind} file is damaged: its version is {version!r}.")
    if version > newest:
        raise StclibError(
            f"This {kind} file has format version {version}, newer than this stclib reads ({newest}). "
            "Upgrade stclib to open it."
        )


def write_atomically(path: str | Path, data: bytes) -> None:
    """A failed write leaves whatever was at `path` untouched."""
    target = Path(path).resolve()
    draft = target.parent / f".stclib-{uuid.uuid4().hex}.part"
    try:
        if target.exists() and not target.is_file():  # a device or pipe must not be replaced
            target.write_bytes(data)
            return
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise StclibError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()
