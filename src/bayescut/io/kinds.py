"""Kinds of outcome other than two classes. Each is an object that is given in the place of `y`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from bayescut.core.errors import Argument, InputError

if TYPE_CHECKING:
    from bayescut.io.labels import Classes


class OutcomeKind(ABC):
    """An outcome that says what it is, and may take several columns."""

    @property
    def is_two_classes(self) -> bool:
        """Whether it comes down to a column of two classes, which any analysis takes."""
        return False

    @property
    def has_positive_class(self) -> bool:
        """Whether it has two classes, even if censoring hides the class of some rows."""
        return self.is_two_classes

    @property
    def labels(self) -> tuple[Any, ...]:
        """The labels that it names. Each is a class, even one that looks missing."""
        return ()

    def two_classes(self, found: "Classes", positive: Any) -> tuple["Classes", int]:
        """The two classes that the labels `found` make, and the positive one's index."""
        return found, found.positive(positive)

    @property
    @abstractmethod
    def columns(self) -> dict[str, Any]:
        """Its columns by role, as cells or as names. The command line's --y has the role "y"."""

    @abstractmethod
    def with_columns(self, columns: Mapping[str, Any]) -> Self:
        """The same outcome on other columns, which may include those of other roles."""


def outcome_columns(y: Any) -> dict[str, Any]:
    """The columns of any outcome, by role."""
    return y.columns if isinstance(y, OutcomeKind) else {"y": y}


def gathered(y: Any, columns: Mapping[str, Any]) -> dict[str, Any]:
    """Columns by role, with those of the outcome `y` put back together under the role "y"."""
    others = {role: own for role, own in columns.items() if role not in outcome_columns(y)}
    return {"y": y.with_columns(columns) if isinstance(y, OutcomeKind) else columns["y"]} | others


def refuse_kind(y: Any, but_two_classes: bool = False) -> None:
    """Raise if an analysis of plain classes was given another kind of outcome."""
    if isinstance(y, OutcomeKind) and not (but_two_classes and y.has_positive_class):
        raise InputError(
            f"This analysis needs a column of class labels, not bc.{type(y).__name__}. "
            "For one marker use cutpoint, and for many use screen."
        )


@dataclass(frozen=True)
class KindArgument(Argument):
    """A flag that a message names, where Python has an object for `y`."""

    python: str = ""

    def __str__(self) -> str:
        return self.python


SURVIVAL = KindArgument("time", "COLUMN", python="y=bc.Survival(time, status)")
CONTINUOUS = KindArgument("continuous", True, python="bc.Continuous(y)")
BENEFIT = KindArgument("arm", "COLUMN", python="y=bc.Benefit(outcome, arm)")
ORDERED = KindArgument("order", ["LOW", "...", "HIGH"], python="y=bc.Ordered(y, order=[...])")

_TIME = re.compile(
    r"time|surv|follow|duration|(?<![a-z])(days?|weeks?|months?|years?|fu|os|[pdre]fs)(?![a-z])",
    re.I,
)
_STATUS = re.compile(
    r"status|event|dea[dt]|died|cens|relapse|recur|(?<![a-z])(os|[pdre]fs)(?![a-z])", re.I
)
_STAGE = re.compile(r"stage|grade|severity", re.I)
_STEP = re.compile(
    r"(stage |grade |[tg])?(i{1,3}|iv|\d)[abc]?"
    r"|none|mild|moderate|severe|low|medium|intermediate|high",
    re.I,
)
_MOST_STAGES = 10
_STRAY_SHARE = 0.05  # labels beyond the two commonest that hold fewer rows are taken for slips


def other_kind(name: str, labels: Sequence[Any], counts: Sequence[int]) -> list[str | Argument]:
    """What to do with an outcome of over two labels, if it looks like another kind of outcome."""
    is_numeric = all(isinstance(label, int | float) for label in labels)
    as_time: list[str | Argument] = [
        "give it with ", SURVIVAL, ", beside the status that says who had the event",
    ]  # fmt: skip
    if sum(sorted(counts)[:-2]) < _STRAY_SHARE * sum(counts):
        return []
    if is_numeric and _TIME.search(name) and not _STATUS.search(name):
        return ["It looks like a time to an event: ", *as_time, "."]
    if is_numeric and (len(labels) > _MOST_STAGES or any(label % 1 for label in labels)):
        return [
            "It looks like a measurement: give it with ", CONTINUOUS,
            ". If it is a time to an event, ", *as_time, ".",
        ]  # fmt: skip
    if _STATUS.search(name):
        return [
            "If it is the status at the end of a follow-up, add the time with ", SURVIVAL,
            ", and name any competing event with ", Argument("competing"),
            ". Otherwise merge its labels into two with ", ORDERED, ".",
        ]  # fmt: skip
    if _STAGE.search(name) or all(_STEP.fullmatch(str(label)) for label in labels):
        return [
            "It looks like a stage: list its labels from the least severe with ", ORDERED,
            ". That can also merge them into two classes.",
        ]  # fmt: skip
    return []


def censoring_notes(outcome: str, others: Iterable[str]) -> tuple[str, ...]:
    """A caution, where two classes look like the status of a follow-up whose time is at hand."""
    if not _STATUS.search(outcome):
        return ()
    times = [name for name in others if _TIME.search(name) and not _STATUS.search(name)]
    return tuple(
        f"{outcome!r} was taken as two classes. If it is the status at the time {time!r}, that "
        f"ignores censoring: pass --time (in Python, y=bc.Survival({time!r}, {outcome!r}))."
        for time in sorted(times, key=lambda name: ("time" not in name.lower(), name))[:1]
    )
