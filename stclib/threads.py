"""Spread blocks of array work over the cores. NumPy, SciPy and Arrow release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WORKERS = min(os.cpu_count() or 1, 8)


def map_blocks(work: Callable[[Item], Outcome], blocks: Sequence[Item]) -> list[Outcome]:
    if len(blocks) < 2:
        return [work(block) for block in blocks]
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(work, blocks))


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices that cover `length` items: always at least one."""
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, max(length, 1), size)]
