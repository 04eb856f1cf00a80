"""Splits, evaluation, comparison, tuning and clustering."""
