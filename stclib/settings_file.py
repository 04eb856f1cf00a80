"""The settings file: JSON with the settings and, from version 2, the split that they were scored on."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from stclib.errors import StclibError
from stclib.files import check_format, read_bytes

FILE_FORMAT = "stclib-settings"
FILE_VERSION = 2
MAX_SETTINGS_BYTES = 5_000_000
SPLIT_OPTIONS = ("test_share", "folds", "seed")


def dumps(settings: Mapping[str, Any], split: Mapping[str, Any]) -> str:
    content = {"format": FILE_FORMAT, "version": FILE_VERSION, "settings": settings}
    return json.dumps(content | ({"split": split} if split else {}), indent=2, ensure_ascii=False) + "\n"


def read(source: str | Path | IO[bytes]) -> tuple[dict[str, Any], dict[str, Any]]:
    data = read_bytes(source, MAX_SETTINGS_BYTES)
    try:
        content = json.loads(data)
    except RecursionError as error:
        raise StclibError("This is not a settings file: its JSON is nested too deeply.") from error
    except ValueError as error:
        raise StclibError(f"This is not a settings file: it is not valid JSON ({error}).") from error
    check_format(content, FILE_FORMAT, FILE_VERSION, "settings")
    settings, split = content.get("settings"), content.get("split", {})
    if not isinstance(settings, dict):
        raise StclibError('This settings file is damaged: it has no "settings" object.')
    if not isinstance(split, dict) or split.keys() - set(SPLIT_OPTIONS):
        raise StclibError(f'This settings file is damaged: its "split" may hold only {", ".join(SPLIT_OPTIONS)}.')
    return settings, {name: value for name, value in split.items() if value is not None}
