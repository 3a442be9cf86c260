"""Dividing array work into blocks. No result depends on these sizes but through rounding."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Part = TypeVar("Part")

IN_CACHE = 1 << 16  # cells that stay in the processor's cache over several passes
IN_MEMORY = 1 << 21  # cells whose temporary copies take little memory
_WORTH_THREADS = 1 << 18  # cells that take some milliseconds, far longer than starting a thread


def blocks(length: int, cells_each: int = 1, cells: int = IN_CACHE) -> Iterator[slice]:
    """Slices that cover `length` items, each of at most `cells` cells but at least one item.

    >>> [(block.start, block.stop) for block in blocks(5, cells_each=3, cells=6)]
    [(0, 2), (2, 4), (4, 5)]
    """
    step = max(cells // max(cells_each, 1), 1)
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def side_by_side(work: Callable[[Part], None], parts: Iterable[Part], cells: int) -> None:
    """Do independent parts of a job on so many `cells`: two at a time, if the job is large.

    NumPy releases Python's lock while it sorts, so two threads take little over half the time.
    """
    if cells < _WORTH_THREADS:
        for part in parts:
            work(part)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, parts))
