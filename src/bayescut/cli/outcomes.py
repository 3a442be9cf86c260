"""Flags that say what kind of outcome --y is. In Python each kind is an object."""

from dataclasses import dataclass
from typing import Any

from bayescut.analyses.kinds import KIND_OPTIONS
from bayescut.cli.options import take
from bayescut.core.errors import InputError
from bayescut.core.options import flag, option
from bayescut.io.benefit import Benefit
from bayescut.io.continuous import Continuous
from bayescut.io.ordered import Ordered
from bayescut.io.survival import Survival


@dataclass(frozen=True, kw_only=True)
class _TimeFlag:
    """What Python gives first to `Survival`."""

    time: str | None = option(
        None, "A column of times to an event. --y is then the status, and --positive the event."
    )


@dataclass(frozen=True, kw_only=True)
class _ContinuousFlag:
    continuous: bool = option(False, "--y is a measurement: cut for the difference in its means.")


@dataclass(frozen=True, kw_only=True)
class _ArmFlag:
    arm: str | None = option(
        None,
        "A column of the two arms of a randomised trial: find whom to treat. --positive is then "
        "the good result, or with --time and --horizon the event.",
    )


# The flags of the outcomes that can reduce to two classes. Every analysis takes these.
TIME_FLAGS: dict[str, list[Any]] = {
    "A time to an event": [_TimeFlag, Survival],
    "Ordered or merged classes": [Ordered],
}
OUTCOME_FLAGS = TIME_FLAGS | {
    "A continuous outcome": [_ContinuousFlag, Continuous],
    "Who should be treated": [_ArmFlag, Benefit],
}
KIND_FLAGS = {"Options of one kind of outcome": KIND_OPTIONS}


def take_outcome(options: dict[str, Any], y: str | None) -> Any:
    """The outcome that the column `y` and these flags make. They are removed from the options."""
    timed = _taken(options, "time", y, _TimeFlag, Survival)
    ordered = _taken(options, "order", y, Ordered)
    measured = _taken(options, "continuous", y, _ContinuousFlag, Continuous)
    trial = _taken(options, "arm", y, _ArmFlag, Benefit)
    if len(kinds := [flag(next(iter(own))) for own in (ordered, timed, measured) if own]) > 1:
        raise InputError(f"{kinds[0]} has no effect with {kinds[1]}. Leave one out.")
    outcome: Any = y
    if timed:
        outcome = Survival(status=y, event=options.pop("positive", None), **timed)
    elif ordered:
        outcome = Ordered(y, **ordered)
    elif measured.pop("continuous", False):
        outcome = Continuous(y, **measured)
    return Benefit(outcome, **trial) if trial else outcome


def _taken(options: dict[str, Any], key: str, y: str | None, *classes: type) -> dict[str, Any]:
    """The flags of one kind of outcome, which all need the flag `key` and --y."""
    given = take(options, *classes)
    if given and (not given.get(key) or y is None):
        lacking = "--y" if given.get(key) else flag(key)
        raise InputError(f"{flag(next(iter(given)))} has no effect without {lacking}. Give both.")
    return given
