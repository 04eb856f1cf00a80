"""Moved to stclib.model.splits."""

from stclib.model.splits import Split, holdout, k_fold

__all__ = ["Split", "holdout", "k_fold"]
