"""A randomised trial: `Benefit` names its outcome and arms, and `Trial` holds them once read."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from bayescut.core.errors import Argument, InputError, between, choose, listing
from bayescut.core.options import documented, option
from bayescut.core.types import Bools, Floats, Label
from bayescut.io.continuous import Continuous, check_varies, read_measured
from bayescut.io.kinds import CONTINUOUS, OutcomeKind, gathered, outcome_columns
from bayescut.io.labels import Classes, Labels, check_label, label_key
from bayescut.io.responses import Finish, RowArrays, ScoredKind
from bayescut.io.roles import Roles
from bayescut.io.survival import FollowUp, Survival, read_follow_up
from bayescut.io.weighting import Weighting

_FEWEST_IN_AN_ARM = 2
_LARGEST = 1e100


@documented()
@dataclass(frozen=True, eq=False)
class Benefit(ScoredKind):
    """The outcome and the two arms of a randomised trial, to give in the place of `y`.

    A cut then parts those whom the treatment helps by more than the margin from the others, and
    the rule gives the arm to choose. Each column is an array, or a name in `data`.

    Parameters
    ----------
    outcome
        Two labels, of which `positive` is the good result; a `Continuous`; or a `Survival` with a
        horizon, whose good result is no event by then.
    arm
        The arm that each row was randomised to.
    {options}

    Examples
    --------
    >>> Benefit(Continuous("pain"), "arm", treated="drug", margin=0.5, better="lower").columns
    {'y': 'pain', 'arm': 'arm'}
    """

    outcome: Any
    arm: Any
    treated: Label | None = option(
        None, "The label of the treated arm. May be left out where the arms are 0/1 or true/false."
    )
    margin: float = option(
        0,
        "Treat only where the effect exceeds this: a difference in proportions such as 0.05, or "
        "an amount of a measured outcome.",
    )
    _: KW_ONLY
    better: Literal["higher", "lower"] | None = option(
        None,
        "Which values of a continuous outcome are the better ones. By default higher, or what a "
        "saved rule recorded.",
    )

    def __post_init__(self) -> None:
        check_label(self.treated, "treated")
        if self.better is not None:
            choose("better", self.better, dict.fromkeys(["higher", "lower"]))
        for name in ("outcome", "arm"):
            if getattr(self, name) is None:
                raise InputError(f"The {name} must be an array or a column's name, not None.")
        _check_outcome(self.outcome)
        if isinstance(self.outcome, Continuous):
            between("margin", self.margin, -_LARGEST, _LARGEST)
            return
        between("margin", self.margin, -1, 1)
        if self.better == "lower":
            raise InputError(
                Argument("better"), " is for a continuous outcome. Leave it out: the good result "
                "is the ", Argument("positive"), " label, or no event by the horizon.",
            )  # fmt: skip

    @property
    def outcome_kind(self) -> Literal["binary", "continuous", "survival"]:
        if isinstance(self.outcome, Continuous):
            return "continuous"
        return "survival" if isinstance(self.outcome, Survival) else "binary"

    @property
    def columns(self) -> dict[str, Any]:
        return outcome_columns(self.outcome) | {"arm": self.arm}

    def with_columns(self, columns: Mapping[str, Any]) -> Self:
        return replace(self, outcome=gathered(self.outcome, columns)["y"], arm=columns["arm"])

    def read(self, roles: Roles, positive: Label | None) -> tuple[list[Labels], Finish]:
        outcome, better = self.outcome, None
        results: Callable[[], tuple[dict[str, Any], Weighting]]
        if isinstance(outcome, Continuous):
            values = read_measured(roles, positive)
            arms, *groups = roles.labels({"arm": "arm"}, self.treated)
            better = self.better or "higher"
            results = partial(_measured, roles, values, better)
        elif isinstance(outcome, Survival):
            if positive is not None:
                fix = "Give the event's label as bc.Survival(time, status, event=...)."
                raise InputError(Argument("positive"), f" has no effect here. {fix}")
            named = *outcome.labels, self.treated
            status, arms, *groups = roles.labels({"y": "status", "arm": "arm"}, *named)
            results = partial(_followed, roles, outcome, status)
        else:
            reasons = {"y": "outcome", "arm": "arm"}
            labels, arms, *groups = roles.labels(reasons, positive, self.treated)
            results = partial(_labelled, roles, labels, positive)

        def finish() -> tuple[Trial, Weighting]:
            parts, weighting = results()
            classes = arms.classes(roles.account.keep)
            index = _treated(classes, self.treated)
            roles.notes += classes.notes()
            names = {"outcome": parts.pop("outcome"), "arm": arms.column.name}
            given = replace(self, **names, treated=classes.names[index], better=better)
            trial = Trial(classes.rows(index), classes.names[1 - index], given, **parts)
            trial.check(weighting.counts)
            return trial, weighting

        return groups, finish


@dataclass(frozen=True, eq=False)
class Trial(RowArrays):
    """Each row's arm, and its `results`, which are the higher the better.

    They are 1 for the `good` label and 0 for the other, or measurements, negated where lower is
    better. With a `follow_up` they are 0 for the event by the horizon, and 1 even if censored.
    """

    is_treated: Bools
    control: Label
    given: Benefit
    results: Floats
    good: Label | None = None
    follow_up: FollowUp | None = None

    def of_rows(self, rows: Any) -> Self:
        follow_up = self.follow_up and self.follow_up.of_rows(rows)
        return replace(super().of_rows(rows), follow_up=follow_up)

    @property
    def classes(self) -> tuple[Label, Label]:
        assert self.given.treated is not None
        return self.given.treated, self.control

    @property
    def strata(self) -> Bools:
        return self.is_treated

    @property
    def sign(self) -> int:
        """What turns `results` back into the outcome as it was given."""
        return -1 if self.given.better == "lower" else 1

    @property
    def is_share(self) -> bool:
        """Whether an arm's mean result is a share of its rows."""
        return not isinstance(self.given.outcome, Continuous)

    def check(self, counts: Any = None) -> None:
        for label, rows in zip(self.classes, (self.is_treated, ~self.is_treated), strict=True):
            size = np.count_nonzero(rows) if counts is None else counts[rows].sum()
            if size < _FEWEST_IN_AN_ARM:
                raise InputError(
                    f"The arm {label!r} has {'only one row' if size else 'no rows'} in use, so "
                    "the arms cannot be compared."
                )
            if self.follow_up:
                _check_followed(self.follow_up.of_rows(rows), label)
        check_varies(self.results, self.given.columns["y"])


def _check_outcome(outcome: Any) -> None:
    if isinstance(outcome, Survival):
        if outcome.horizon is None:
            raise InputError(
                "Benefit is measured by the share that is free of the event at a stated time. "
                "Give ", Argument("horizon"), ".",
            )  # fmt: skip
        if outcome.entry is not None:
            raise InputError(
                "The follow-up of a trial starts when its rows are randomised. Count the time from "
                "then, and leave out ", Argument("entry"), ".",
            )  # fmt: skip
    elif isinstance(outcome, Continuous):
        if outcome.ranks:
            raise InputError("Benefit is a difference in means. Leave out ", Argument("ranks"), ".")
    elif isinstance(outcome, OutcomeKind):
        raise InputError(
            f"The outcome of a trial cannot be a bc.{type(outcome).__name__}. Give two labels, a "
            "time to an event with a horizon, or scores with ", CONTINUOUS, ".",
        )  # fmt: skip


def _measured(roles: Roles, values: Floats, better: str) -> tuple[dict[str, Any], Weighting]:
    weighting = roles.close()
    results = roles.kept(values if better == "higher" else -values)
    parts = {"outcome": Continuous(roles.columns["y"].name), "results": results}
    return parts, weighting


def _followed(roles: Roles, y: Survival, status: Labels) -> tuple[dict[str, Any], Weighting]:
    follow_up, weighting = read_follow_up(roles, y, status)
    parts = {"outcome": follow_up.given, "results": 1.0 - follow_up.cases, "follow_up": follow_up}
    return parts, weighting


def _labelled(roles: Roles, labels: Labels, good: Label | None) -> tuple[dict[str, Any], Weighting]:
    classes, index, weighting = roles.two_classes(labels, good)
    parts = {"results": 1.0 * classes.rows(index), "good": classes.names[index]}
    return parts | {"outcome": labels.column.name}, weighting


def _treated(arms: Classes, label: Label | None) -> int:
    """The index of the treated one of exactly two arms."""
    name, index = arms.labels.column.name, None if label is None else arms.find(label)
    if len(arms.names) > 2:
        rarest = arms.rarest([index])
        raise InputError(
            f"{name!r} must have two arms, but has {len(arms.names):,}: {arms.found()}. The first "
            f"{listing([arms.names[rarest]])} is in {arms.first_row(rarest)}. Correct it or, to "
            "leave that arm out, ",
            *arms.labels.column.origin.remedy(
                "ignore", [arms.names[rarest]], "drop its rows first"
            ),
        )
    if label is not None and index is None:
        raise InputError(
            f"The arm {label!r} has no rows: {name!r} has {arms.found()}. Name the treated arm "
            "with ", Argument("treated"), ".",
        )  # fmt: skip
    try:
        arms.need_two()
    except InputError as error:
        raise InputError("One of the two arms has no rows. ", *error.args) from None
    if index is None and [label_key(own) for own in arms.names] != [0, 1]:
        question = f"Say which arm of {name!r} is the treated one, with "
        raise InputError(question, Argument("treated"), f". Its labels are {arms.found()}.")
    return 1 if index is None else index


def _check_followed(arm: FollowUp, label: Label) -> None:
    """An arm's survival at the horizon is unknown if its last row was censored before it."""
    last = arm.time == arm.time.max()
    if arm.unknown[last].any():
        raise InputError(
            f"No row of the arm {label!r} was followed to the horizon {arm.horizon:g}: its longest "
            f"time is {arm.time.max():g}. Give a lower ", Argument("horizon"), ".",
        )  # fmt: skip
