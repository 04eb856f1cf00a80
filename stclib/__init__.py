"""Term weighting, selection and classification of short texts.

Only the names in `__all__` are public. They load on first use, so that importing stays instant.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stclib.api import benchmark as benchmark
    from stclib.api import leaderboard as leaderboard
    from stclib.data.reading import read_corpus as read_corpus
    from stclib.errors import StclibError as StclibError
    from stclib.evaluation.experiment import Experiment as Experiment
    from stclib.labelling.doubts import doubts as doubts
    from stclib.labelling.suggesting import suggest as suggest
    from stclib.model.estimators import ShortTextClassifier as ShortTextClassifier
    from stclib.model.estimators import ShortTextVectorizer as ShortTextVectorizer
    from stclib.model.model_file import load_model as load_model
    from stclib.settings import Settings as Settings

# ONNX Runtime contacts Microsoft and writes a device ID as it is imported, before any call could stop it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_MODULES = {
    "Experiment": "stclib.evaluation.experiment",
    "Settings": "stclib.settings",
    "ShortTextClassifier": "stclib.model.estimators",
    "ShortTextVectorizer": "stclib.model.estimators",
    "StclibError": "stclib.errors",
    "benchmark": "stclib.api",
    "doubts": "stclib.labelling.doubts",
    "leaderboard": "stclib.api",
    "load_model": "stclib.model.model_file",
    "read_corpus": "stclib.project.reading",
    "suggest": "stclib.labelling.suggesting",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'stclib' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
