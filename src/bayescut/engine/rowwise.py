"""Arrays with a row for each of several features. A shorter row is filled out to the longest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.core.types import Bools, Floats, Ints


def stacked(rows: Sequence[NDArray[Any]], repeat_last: bool = False) -> NDArray[Any]:
    """(..., n) arrays as one of (..., rows, longest n), filled out with zeros or last entries."""
    if len(rows) == 1:  # a view, as a single marker may have millions of values
        return rows[0][..., None, :]
    lengths = np.array([row.shape[-1] for row in rows])
    joined, places = np.concatenate(rows, axis=-1), np.arange(lengths.max())
    if lengths.min() == len(places):
        return joined.reshape(*joined.shape[:-1], len(rows), -1)
    last = lengths[:, None] - 1
    found = joined.take((np.cumsum(lengths) - lengths)[:, None] + np.minimum(places, last), axis=-1)
    return np.asarray(found if repeat_last else found * (places <= last))


def search_rows(ascending: Floats, x: Floats) -> Ints:
    """`np.searchsorted` in one ascending row, or in each of several for the same row of `x`."""
    if ascending.ndim == 1:
        return ascending.searchsorted(x)
    x = np.broadcast_to(x, (len(ascending), x.shape[-1]))
    return stacked([row.searchsorted(own) for row, own in zip(ascending, x, strict=True)])


def take_rows(values: NDArray[Any], index: Ints) -> NDArray[Any]:
    """The entries of one row at an `index`, or those of (..., rows, n) at each row's own."""
    if values.ndim == 1 or index.ndim == 1:
        return values[..., index]
    rows, width = values.shape[-2:]
    starts = np.arange(0, rows * width, width)[:, None]
    return values.reshape(*values.shape[:-2], -1).take(index + starts, axis=-1)


def distinct_rows(index: Ints) -> Ints:
    """The distinct entries of each row in ascending order, filled out with its largest."""
    index = np.sort(index)
    index[:, 1:] = np.where(index[:, 1:] == index[:, :-1], index[:, -1:], index[:, 1:])
    index.sort()
    return index[:, : lengths_of(index).max()]


def lengths_of(ascending: NDArray[Any]) -> Ints:
    """How long each row of distinct entries was before it was filled out with its largest."""
    lengths: Ints = (ascending < ascending[..., -1:]).sum(axis=-1) + 1
    return lengths


def first_true(flags: Bools, most: int | None = None) -> tuple[Ints, Bools]:
    """The places of each row's first true flags, and which of those places do not just fill out."""
    count = flags.sum(axis=-1).max() if most is None else most
    places = np.argsort(~flags, kind="stable")[..., :count]
    return places, take_rows(flags, places)


def places_on(grid: Floats, x: Floats) -> tuple[Ints, Floats]:
    """The point of an ascending grid before each x, and how far x lies towards the next: 0 to 1."""
    top = grid.shape[-1] - 1 if grid.ndim == 1 else lengths_of(grid)[:, None] - 1
    right = search_rows(grid, x).clip(1, top)
    low, high = take_rows(grid, right - 1), take_rows(grid, right)
    return right - 1, np.fmin((x - low) / (high - low), 1).clip(min=0)


def interpolate(grid: Floats, curves: Floats, x: Floats) -> Floats:
    """Read curves along their last axis. `grid` and `x` are common, or have a row for each."""
    left, part = places_on(grid, x)
    low, high = take_rows(curves, left), take_rows(curves, left + 1)
    result: Floats = low + part * (high - low)
    return result


def dot(first: NDArray[Any], second: NDArray[Any]) -> Any:
    """The sum of products along the last axis.

    On long rows `np.vecdot` wakes the threads of BLAS, which then keep the other cores busy.
    """
    return np.einsum("...i,...i->...", first, second)
