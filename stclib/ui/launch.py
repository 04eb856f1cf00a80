"""Start the server for `stclib dashboard`."""

import socket
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stclib.errors import StclibError
from stclib.settings import Settings
from stclib.ui.samples import DASHBOARD, DEFAULT_SAMPLE
from stclib.ui.source import Source
from stclib.ui.workspace import Workspace

_EVERY_INTERFACE = ("0.0.0.0", "::")


@dataclass
class Start:
    """What every new visitor begins with."""

    given: Source | None = None
    split: dict[str, Any] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    projects: Path | None = None  # the folder given with --projects
    hosted: bool = False  # whether others can reach the server

    @property
    def source(self) -> Source:
        return self.given or Source.of_sample(DEFAULT_SAMPLE)


START = Start()


def serve(
    files: list[str],
    reading: dict[str, Any],
    split: dict[str, Any],
    settings: Settings,
    host: str,
    port: int | None,
    *,
    browser: bool,
) -> None:
    given = Source(tuple(files), reading).read() if files else None
    if given and given.error:
        raise StclibError(given.error)
    if reading and not files:
        raise StclibError(f"--{next(iter(reading)).replace('_', '-')} needs a FILE to apply to.")
    Workspace(given or START.source, split, settings)  # bad split options fail here, not in the browser
    _check_address(host, port)
    START.given, START.split, START.settings = given, split, settings

    from streamlit.web.cli import main

    # On every interface, visitors come by names that only the host knows.
    allowed = ["*"] if host in _EVERY_INTERFACE else [host, "127.0.0.1", "localhost"]
    flags = [f"--server.address={host}", f"--server.headless={not browser}"]
    flags.append(f"--logger.hideWelcomeMessage={browser}")  # with no browser, it gives the address to open
    flags += [f"--server.allowedHosts={name}" for name in allowed] + [f"--server.port={port}"] * bool(port)
    main(["run", str(DASHBOARD / "app.py"), *flags], standalone_mode=False)


def _check_address(host: str, port: int | None) -> None:
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise StclibError(f"Cannot listen there: {error.strerror}. Choose another --port or --host.") from error
