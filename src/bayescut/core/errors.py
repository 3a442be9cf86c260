"""The error for bad input, and the checks of arguments that raise it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Argument:
    """A parameter that a message names, perhaps with a `value` to give it.

    `str` spells it for Python, where `of_file` makes it an argument of `bc.File`. Each other front
    end has its own spelling.

    >>> print(Argument("max_cuts", 1), Argument("missing", ["ND"], of_file=True))
    max_cuts=1 bc.File(path, missing=['ND'])
    """

    name: str
    value: Any = None
    of_file: bool = False

    def __str__(self) -> str:
        if self.of_file:
            return f"bc.File(path, {self.name}={'...' if self.value is None else repr(self.value)})"
        return self.name if self.value is None else f"{self.name}={self.value!r}"


class InputError(ValueError):
    """The input cannot be analysed. The message names the cause and the fix.

    It is a `ValueError`. Its arguments are the parts of the message: text, and an `Argument` for
    each parameter that it names.

    Examples
    --------
    >>> import bayescut as bc
    >>> try:
    ...     bc.cutpoint([1, 2, 3, 4], [0, 0, 1, 1], prevalence=5)
    ... except bc.InputError as error:
    ...     print(error)
    prevalence must be a finite number between 0 and 1, not 5.
    """

    @property
    def parameter(self) -> str | None:
        """The first parameter that the message names, as Python spells it."""
        return next((part.name for part in self.args if isinstance(part, Argument)), None)

    def spelled(self, spell: Callable[[Argument], str]) -> str:
        """The message, with each parameter as a front end writes it."""
        return "".join(spell(part) if isinstance(part, Argument) else part for part in self.args)

    def __str__(self) -> str:
        return self.spelled(str)


def listing(items: Iterable[object], most: int = 12) -> str:
    """Quote the first few items for a message, and count the rest.

    >>> listing(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    quoted = [repr(item) for item in items]
    shown = ", ".join(text if len(text) <= 60 else text[:57] + "..." for text in quoted[:most])
    return shown if len(quoted) <= most else f"{shown} and {len(quoted) - most:,} more"


def choose(what: str, name: object, options: Mapping[str, T]) -> T:
    """Look up an option by name."""
    if isinstance(name, str) and name in options:
        return options[name]
    close = get_close_matches(str(name), options, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"Unknown {what} {name!r}.{hint} Choose from {listing(options, most=40)}.")


def _subject(what: str) -> str | Argument:
    """What is checked is a parameter's name, or else a phrase."""
    return Argument(what) if what.isidentifier() else what


def whole_number(what: str, value: object, low: int, high: int) -> int:
    """Check that an argument is a whole number from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    span = f"from {low:,} to {high:,}"
    raise InputError(_subject(what), f" must be a whole number {span}, not {value!r}.")


def between(what: str, value: object, low: float = 0, high: float = math.inf) -> float:
    """Check that an argument is a number strictly between `low` and `high`."""
    if isinstance(value, Real) and not isinstance(value, bool) and low < float(value) < high:
        return float(value)
    span = f"above {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
    raise InputError(_subject(what), f" must be a finite number {span}, not {value!r}.")
