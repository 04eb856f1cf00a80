"""The entry point: bad input ends in one line on standard error and exit status 2."""

import io
import os
import signal
import sys

import typer

from stclib.cli import comparing, inspecting, labelling, predicting, scoring, using
from stclib.cli.meaning import shown_progress
from stclib.cli.options import with_shared_options
from stclib.cli.terminal import note
from stclib.errors import StclibError

app = typer.Typer(
    help="See and tune how short texts get classified.", add_completion=False, pretty_exceptions_enable=False
)
for command in (
    using.dashboard,
    scoring.evaluate,
    comparing.compare,
    comparing.benchmark,
    scoring.tune,
    inspecting.weights,
    inspecting.terms,
    inspecting.cluster,
    labelling.doubts,
    labelling.suggest,
    using.train,
    predicting.predict,
    using.report,
):
    app.command()(with_shared_options(command))


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    arguments = sys.argv[1:] if arguments is None else arguments
    # As an exit, a request to stop lets workers end and half-written files be removed.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with shown_progress():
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
