"""From a command's flags to an experiment."""

from typing import TYPE_CHECKING

import stclib
from stclib.cli.options import Flags, reading_from

if TYPE_CHECKING:
    from stclib.experiment.experiment import Experiment


def open_experiment(files: list[str], reading: Flags, split: Flags | None = None) -> "Experiment":
    return stclib.Experiment(stclib.read_corpus(files, **reading_from(reading)), **(split or {}))
