"""The public `read_corpus`, which also takes a project file."""

from functools import wraps
from typing import Any

from stclib.data import reading
from stclib.data.corpus import Corpus
from stclib.project.opening import project_in


@wraps(reading.read_corpus)
def read_corpus(source: reading.Source, **choices: Any) -> Corpus:
    given = {name: value for name, value in choices.items() if value is not None}
    project = project_in(reading.parts_of(source), given)
    return project.corpus if project else reading.read_corpus(source, **choices)


read_corpus.__module__ = __name__  # so that it pickles as itself
