"""-o for tables and figures."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stclib.cli import terminal
from stclib.cli.opening import check_output
from stclib.cli.options import Flags
from stclib.errors import StclibError
from stclib.files import write_atomically

if TYPE_CHECKING:
    from stclib.views.write_up import WriteUp

Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output", "-o", help="Tables as .tex, .md, .csv or .xlsx, or the figure as .pdf or .svg; repeatable."
    ),
]
_WITH_METHODS = {".tex", ".md", ".xlsx", ".txt"}


def check_outputs(outputs: list[Path], inputs: list[str], reading: Flags, choices: Flags) -> None:
    from stclib.views.write_up import MIMES

    for path in outputs:
        if path.suffix.lower() not in MIMES:
            raise StclibError(f"Cannot tell what to write to {path}. End its name in one of {', '.join(MIMES)}.")
        check_output(path, inputs, reading, choices.get("settings"))


def save(write_up: "WriteUp", outputs: list[Path]) -> None:
    """The methods paragraph gets a file of its own if none of these can hold it."""
    if not _WITH_METHODS & {path.suffix.lower() for path in outputs}:
        outputs = [*outputs, outputs[0].with_name(f"{outputs[0].name}.methods.txt")]
    for path in outputs:
        write_atomically(path, write_up.file(path.suffix.lower()))
        terminal.note(f"Saved {path}. {write_up.remark(path.suffix.lower())}".strip())
