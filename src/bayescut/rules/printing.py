"""Where in a gap between two values a cut goes, and how it is written."""

import math
import re
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

import numpy as np

from bayescut.core.types import Floats, Label, Numeric

_WHOLE_BELOW = 2**53  # past this every float is whole, whatever was measured
_MOST_DECIMALS = 12


def midpoint(low: Numeric, high: Numeric) -> Floats:
    """The middle of each gap between finite values: above `low` even between adjacent floats."""
    middle: Floats = low / 2 + high / 2
    return np.where(middle > low, middle, high)


def recorded_decimals(values: Floats, most: int = _MOST_DECIMALS) -> int | None:
    """The decimal places that a marker was recorded to; None if it was not rounded.

    >>> recorded_decimals(np.array([6.0, 6.1, np.inf])), recorded_decimals(np.array([1 / 3]))
    (1, None)
    """

    def are_rounded(part: Floats, places: int) -> bool:
        with np.errstate(over="ignore"):
            is_small = np.abs(part) < _WHOLE_BELOW / 10**places
            return bool(np.all((part == part.round(places)) & (is_small | np.isinf(part))))

    few = values[:: len(values) // 64 + 1]  # these settle it for most places
    found = (n for n in range(most + 1) if are_rounded(few, n) and are_rounded(values, n))
    return next(found, None)


def written(
    cut: float, low: float, high: float, spread: float, *, decimals: int | None = None
) -> str:
    """A cut in few digits that still lies in its gap (`low`, `high`].

    It keeps three digits, and more where rounding would move it by a noticeable part of `spread`.
    It has no more `decimals` than the marker: it is then the lowest value that can be recorded at
    or above the cut, and so sorts every such value as the cut does.

    >>> written(0.4881943, 0.487, 0.4893, spread=0.5), written(1.43, 1, 2, spread=2, decimals=0)
    ('0.488', '2')
    >>> written(14.2612, 14.26, 14.27, spread=4), written(6.03, 6.0, 6.4, spread=4, decimals=1)
    ('14.27', '6.1')
    """
    is_near = (s for s in _roundings(cut) if low < float(s) <= high)
    short = next((s for s in is_near if abs(float(s) - cut) <= spread / 100), Decimal(cut))
    if decimals is not None and (decimals == 0 or -int(short.as_tuple().exponent) >= decimals):
        recordable = _ceiling(cut, decimals)
        return recordable if float(recordable) <= high else number_text(float(short))
    return number_text(float(short))


def forms(cut: float) -> Iterator[str]:
    """Every way in which a cut can be `written`."""
    yield from (number_text(float(short)) for short in (Decimal(cut), *_roundings(cut)))
    yield from (_ceiling(cut, decimals) for decimals in range(_MOST_DECIMALS + 1))


def _roundings(cut: float) -> Iterator[Decimal]:
    """A cut to three digits, then four, and so on: each time to the nearest, then down and up."""
    for digits in range(3, 17):
        for way in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING):
            yield Context(digits, way).create_decimal_from_float(cut)


def _ceiling(cut: float, decimals: int) -> str:
    """The least number with so many decimals that is not below the cut, once read as a float."""
    steps = math.ceil(Decimal(repr(float(cut))).scaleb(decimals))
    return number_text(steps / 10**decimals) if decimals else str(math.ceil(cut))


def is_bare(label: Label) -> bool:
    """Whether a label, such as 1 or yes, names no class unless the outcome is named too."""
    return bool(re.fullmatch(r"[-+]?[\d.]+|true|false|yes|no|y|n", str(label), re.IGNORECASE))


def class_text(outcome: str, label: Label) -> str:
    """A class as a reader needs it named.

    >>> class_text("died", 1), class_text("diagnosis", "benign")
    ('died = 1', 'benign')
    """
    return f"{outcome} = {label}" if is_bare(label) else str(label)


def number_text(value: float) -> str:
    """The shortest text that reads back as this very float."""
    return repr(float(value) + 0.0).removesuffix(".0")
