"""A time to an event: `Survival` names its columns, and `FollowUp` holds them once read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from bayescut.core.errors import Argument, InputError, between, listing
from bayescut.core.options import documented, option
from bayescut.core.types import Bools, Floats, Label
from bayescut.io.durations import read_durations
from bayescut.io.labels import Classes, Labels, check_label, label_key
from bayescut.io.responses import Finish, RowArrays, ScoredKind
from bayescut.io.roles import COSTS, Roles
from bayescut.io.weighting import Weighting

_UNIT = re.compile(r"(?<![a-z])(hour|day|week|month|year)s(?![a-z])")  # in the name of a time
_FREE_OF_THE_EVENT = re.compile(r"cens|cnsr|alive|survived", re.I)  # in the name of a status


@documented()
@dataclass(frozen=True, eq=False)
class Survival(ScoredKind):
    """A time to an event, to give in the place of `y`.

    With no horizon, a cut makes risk groups by the log-rank statistic. With one, "event by then"
    is the positive class. Each column is an array, or a name in `data`.

    Parameters
    ----------
    time
        How long each row was followed, until its event or until it was censored.
    status
        What happened at that time.
    event
        The status that means the event. It may be left out only for booleans or 0/1.
    {options}

    Examples
    --------
    >>> Survival("days", "status", event="died", competing="transplant", horizon=1825).competing
    ('transplant',)
    """

    time: Any
    status: Any
    event: Label | None = None
    competing: Sequence[Label] = option(
        (), "A status that rules the event out, such as death from another cause."
    )
    horizon: float | None = option(
        None,
        "A time: find the cut that predicts the event by then, with its sensitivity and "
        "specificity.",
    )
    entry: Any = option(None, "A column of the times at which rows came under observation.")
    _: KW_ONLY
    censored: Sequence[Label] = option((), "Each status that means censored, where several do.")

    def __post_init__(self) -> None:
        check_label(self.event, "event")
        for name in ("competing", "censored"):
            given = getattr(self, name)
            labels = () if given is None else given if np.iterable(given) else [given]
            labels = [given] if isinstance(given, str) else labels
            object.__setattr__(self, name, tuple(check_label(label, name) for label in labels))
        if self.horizon is not None:
            object.__setattr__(self, "horizon", between("horizon", self.horizon))
        for name in ("time", "status"):
            if getattr(self, name) is None:
                raise InputError(Argument(name), " must be an array or a column's name, not None.")

    @property
    def columns(self) -> dict[str, Any]:
        entry = {} if self.entry is None else {"entry": self.entry}
        return {"y": self.status, "time": self.time} | entry

    def with_columns(self, columns: Mapping[str, Any]) -> Self:
        return replace(self, status=columns["y"], time=columns["time"], entry=columns.get("entry"))

    @property
    def has_positive_class(self) -> bool:
        return self.horizon is not None

    @property
    def labels(self) -> tuple[Label | None, ...]:
        return self.event, *self.competing, *self.censored

    def read(self, roles: Roles, positive: Label | None) -> tuple[list[Labels], Finish]:
        if positive is not None:
            fix = "Give the event's label as bc.Survival(time, status, event=...)."
            raise InputError(Argument("positive"), f" has no effect on a time to an event. {fix}")
        if roles.columns["y"].name == "y" and roles.table is None:
            roles.columns["y"].name = "status"
        status, *groups = roles.labels({"y": "status"})
        return groups, partial(read_follow_up, roles, self, status)


@dataclass(frozen=True, eq=False)
class FollowUp(RowArrays):
    """What happened to each row in use, and when. Some row has the event.

    A row is at risk at the time t if `entry` < t <= `time`, or with no `entry` if t <= `time`.
    A row that has neither the `event` nor a `competing` one was censored at its time. `given` is
    the outcome with each column's name in the place of its cells, and the labels as they were read.
    """

    time: Floats
    event: Bools
    competing: Bools
    entry: Floats | None = None
    horizon: float | None = None
    given: Survival = field(default_factory=lambda: Survival("time", "status", 1))

    @property
    def strata(self) -> Bools:
        return self.cases

    @property
    def censored(self) -> Bools:
        return ~(self.event | self.competing)

    @property
    def cases(self) -> Bools:
        """The rows with the event by the horizon."""
        return self.event & (self.time <= (self.horizon or np.inf))

    @property
    def unknown(self) -> Bools:
        """The rows censored before the horizon. One censored at it was seen to be event-free."""
        return self.censored & (self.time < (self.horizon or np.inf))

    @property
    def is_hidden(self) -> bool:
        """Whether censoring or late entry hides who had the event by the horizon."""
        return self.horizon is not None and (self.entry is not None or bool(self.unknown.any()))

    @property
    def classes(self) -> tuple[str, str]:
        """What a rule calls its positive rows, and its negative ones."""
        if self.horizon is None:
            return "high risk", "low risk"
        units = set(_UNIT.findall(str(self.given.time).lower()))
        when = f"{self.horizon:.12g}"
        if len(units) == 1:
            when += f" {units.pop()}" if self.horizon == 1 else f" {units.pop()}s"
        return f"event by {when}", f"no event by {when}"

    def check(self) -> None:
        """Raise if these rows have no event, or cannot tell who had it by the horizon."""
        time, horizon = self.given.time, self.horizon
        if not self.event.any():
            raise InputError(f"None of the {len(self.time):,} rows has the event.")
        if horizon is None:
            return
        first, last = self.time[self.event].min(), self.time.max()
        fix = "Give ", Argument("horizon"), f" in the units of {time!r}, "
        if horizon > last or not (~self.cases & ~self.unknown).any():
            raise InputError(
                f"The horizon {horizon:g} is past the follow-up: no row is known to be free of the "
                f"event by then. The longest time is {last:g}. ", *fix, "well below that.",
            )  # fmt: skip
        if horizon < first:
            raise InputError(
                f"No event happened by the horizon {horizon:g}: the first is at {first:g}. ",
                *fix, "well above that.",
            )  # fmt: skip


def read_follow_up(roles: Roles, y: Survival, labels: Labels) -> tuple[FollowUp, Weighting]:
    """Read the times and what each row stands for, and close the account of rows."""
    time, entry = _times(roles)
    if entry is not None and y.horizon is not None:
        roles.account.drop("entered after the horizon", entry >= y.horizon)
    found = roles.design()
    roles.account.close()
    classes = labels.classes(roles.account.keep)
    event, competing, censored = _meanings(classes, labels, y)
    if y.event is None and _FREE_OF_THE_EVENT.search(labels.column.name):
        roles.notes.append(
            f"{labels.column.name!r} = {classes.names[event]} was taken as the event. If it means "
            "censored or alive, pass --positive 0 (in Python, event=0)."
        )
    given = Survival(
        time=roles.columns["time"].name,
        status=labels.column.name,
        event=classes.names[event],
        competing=[classes.names[index] for index in competing],
        horizon=y.horizon,
        entry=None if entry is None else roles.columns["entry"].name,
        censored=[classes.names[index] for index in censored],
    )
    had_event, had_other = (
        labels.rows([cell for index in indices for cell in classes.labels.members[index]])
        for indices in ([event], competing)
    )
    follow_up = FollowUp(time, had_event, had_other, entry, y.horizon, given)
    if costed := [role for role in COSTS if role in roles.columns]:
        if y.horizon is None:
            fix = "Give ", Argument("horizon"), ", or leave it out."
            raise InputError(Argument(costed[0]), " has no effect on risk groups. ", *fix)
        found |= roles.costs(follow_up.cases, ~follow_up.cases & ~follow_up.unknown)
    roles.notes += classes.notes()
    follow_up = follow_up.of_rows(roles.kept(np.arange(len(time))))
    follow_up.check()
    return follow_up, roles.weighting(found)


def _times(roles: Roles) -> tuple[Floats, Floats | None]:
    time = roles.amounts("time", read=read_durations)
    if "entry" not in roles.columns:
        return time, None
    entry = roles.amounts("entry", read=read_durations)
    if (late := roles.kept(np.arange(len(time)))[roles.kept(entry > time)]).size:
        row, names = late[0], [roles.columns[role].name for role in ("entry", "time")]
        raise InputError(
            f"A row must enter before it leaves, but {roles.row(row)} has {entry[row]:g} in "
            f"{names[0]!r} and {time[row]:g} in {names[1]!r}. Count both from the same start."
        )
    roles.account.drop("no time at risk after entry", entry == time)
    return time, entry


def _meanings(classes: Classes, labels: Labels, y: Survival) -> tuple[int, list[int], list[int]]:
    """Which labels are the event, are competing, and were stated to mean censored."""
    event = _event(classes, y.event)
    competing, censored = (_stated(classes, labels, y, name) for name in ("competing", "censored"))
    named = [event, *competing, *censored]
    if twice := [classes.names[index] for index in named if named.count(index) > 1]:
        raise InputError(f"Give the status {twice[0]!r} one meaning: event, competing or censored.")
    others = [index for index in range(len(classes.names)) if index not in named]
    if len(others) > (0 if y.censored else 1):
        rarest = classes.rarest(named)
        label, ended = classes.names[rarest], [classes.names[i] for i in sorted(others + censored)]
        raise InputError(
            f"{labels.column.name!r} has {len(classes.names):,} labels: {classes.found()}. "
            f"The status {label!r} (first in {classes.first_row(rarest)}) is not accounted for. "
            "If it is a slip, correct it. "
            "If it rules the event out, give ", Argument("competing", [label]), ". If follow-up "
            f"merely ended, give each of {listing(ended)} as ", Argument("censored"), ".",
        )  # fmt: skip
    return event, competing, censored


def _event(classes: Classes, label: Label | None) -> int:
    name, found = classes.labels.column.name, classes.found()
    if label is None and not {label_key(own) for own in classes.names} <= {0, 1}:
        if len(classes.names) > 12:
            fix = "Give the times as ", Argument("time"), ", and who had the event as "
            fault = f"{name!r} must hold a status, but has {classes.found(5)}. "
            raise InputError(fault, *fix, Argument("status"), ".")
        question = f"Say which label of {name!r} means the event, with "
        raise InputError(question, Argument("event"), f". Its labels are {found}.")
    index = classes.find(1 if label is None else label)
    if index is None:
        raise InputError(
            f"There are no events: no row of {name!r} in use has {1 if label is None else label!r}."
            f" Its labels are {found}. Name the event's label with ", Argument("event"), ".",
        )  # fmt: skip
    return index


def _stated(classes: Classes, labels: Labels, y: Survival, name: str) -> list[int]:
    """The stated labels that are in use. One that no row has at all is a slip in typing."""
    found = {label: classes.find(label) for label in getattr(y, name)}
    unused = [label for label, index in found.items() if index is None]
    if absent := [label for label in unused if labels.classes(None).find(label) is None]:
        raise InputError(
            f"No row of {classes.labels.column.name!r} has {absent[0]!r}. Its labels are "
            f"{classes.found()}. Correct ", Argument(name), ", or leave it out.",
        )  # fmt: skip
    return sorted({index for index in found.values() if index is not None})
