"""Vega-Lite specs to pictures, in a process of their own: when vl-convert fails, it aborts its process."""

import base64
import json
import re
import subprocess
import sys
from typing import Any

from stclib.errors import StclibError

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WORKER = """
import base64, json, sys, vl_convert
convert = getattr(vl_convert, "vegalite_to_" + sys.argv[1])
options = {"scale": 2} if sys.argv[1] == "png" else {}
for spec in json.load(sys.stdin):
    picture = convert(spec, allowed_base_urls=[], **options)
    print(base64.b64encode(picture.encode() if isinstance(picture, str) else picture).decode())
"""


def render(specs: list[dict[str, Any]], kind: str) -> list[bytes]:
    command = [sys.executable, "-P", "-c", _WORKER, kind]
    worker = subprocess.run(command, input=json.dumps(_drawable(specs)).encode(), capture_output=True, check=False)
    if worker.returncode:
        raise StclibError(
            f"The chart could not be drawn: the renderer stopped with status {worker.returncode}. "
            "It cannot run under a limit on virtual memory (ulimit -v)."
        )
    return [base64.b64decode(line) for line in worker.stdout.split()]


def _drawable(value: Any) -> Any:
    """A control character is written as its escape, which keeps two names apart that differ only there."""
    if isinstance(value, str):
        return _NOT_IN_XML.sub(lambda match: match.group().encode("unicode_escape").decode(), value)
    if isinstance(value, dict):
        return {key: _drawable(item) for key, item in value.items()}
    return [_drawable(item) for item in value] if isinstance(value, list) else value
