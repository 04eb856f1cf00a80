"""The `stclib` command. Heavy libraries load inside the commands, so that `--help` answers at once."""

from stclib.cli.main import main

__all__ = ["main"]
