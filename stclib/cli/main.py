"""The entry point: bad input ends in one line on standard error and exit status 2."""

import io
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from stclib.cli import comparing, inspecting, models, scoring
from stclib.cli.help import Command, Commands
from stclib.cli.options import Flags, reading_from, settings_from, with_shared_options
from stclib.cli.terminal import encoder_progress, note
from stclib.errors import StclibError

app = typer.Typer(
    cls=Commands,
    help="See and tune how short texts get classified.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def dashboard(
    reading: Flags,
    split: Flags,
    choices: Flags,
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE", help="A corpus to open on.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next that is free.")] = None,
    host: Annotated[str, typer.Option(help="Any other address lets others in, with no login.")] = "127.0.0.1",
    public_url: Annotated[str | None, typer.Option(help="The address that a reverse proxy serves it at.")] = None,
    projects: Annotated[Path | None, typer.Option(help="Keep projects here. Default: your data folder.")] = None,
    no_projects: Annotated[bool, typer.Option("--no-projects", help="Write nothing to disk.")] = False,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Start the dashboard."""
    from stclib.dashboard.server import Address, serve

    address = Address(host, port, public_url)
    settings = settings_from(choices)
    serve(
        files or [],
        reading_from(reading),
        split,
        settings,
        address,
        projects,
        no_projects=no_projects,
        browser=not no_browser,
    )


for command in (
    dashboard,
    scoring.evaluate,
    comparing.compare,
    comparing.benchmark,
    scoring.tune,
    inspecting.weights,
    inspecting.terms,
    inspecting.cluster,
    inspecting.doubts,
    inspecting.suggest,
    models.train,
    models.predict,
    scoring.report,
):
    app.command(cls=Command)(with_shared_options(command))


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    arguments = sys.argv[1:] if arguments is None else arguments
    # As an exit, a request to stop lets workers end and half-written files be removed.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with encoder_progress():
            status = app(arguments or ["--help"], prog_name="stclib", standalone_mode=False)
        sys.stdout.flush()
    except (StclibError, typer.TyperException) as error:
        note(f"Error: {error.format_message() if isinstance(error, typer.TyperException) else error}")
        status = 2
    except MemoryError:
        note("Error: out of memory. Use fewer documents, or fewer terms (--min-df, --first-terms).")
        status = 2
    except OSError as error:  # a full disk, or as in `stclib weights FILE | head`
        if not isinstance(error, BrokenPipeError):
            note(f"Error: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    finally:
        signal.signal(signal.SIGTERM, earlier)
    sys.exit(status)
