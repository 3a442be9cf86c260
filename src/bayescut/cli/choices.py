"""Flags that stand for objects in Python: a criterion with its floors, and a method's options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bayescut.analyses.kinds import TWO_CLASSES, kind_of
from bayescut.cli.options import number_or_text, take
from bayescut.core.errors import InputError
from bayescut.core.options import flag, option, options_of
from bayescut.outcomes.binary.bounds import Bound, Ceiling, Floor
from bayescut.outcomes.binary.criteria import FBeta, named_criterion
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.methods.catalogue import METHODS, as_method

TUNABLE = [type(method) for method in METHODS.values() if options_of(type(method))]


@dataclass(frozen=True, kw_only=True)
class CriterionFlags:
    """What Python gives as a `Floor`, a `Ceiling` or an `FBeta`."""

    beta: float | None = option(
        None, "For the criterion f_beta: how many times sensitivity counts as much as PPV."
    )
    floor: Sequence[str] = option(
        (),
        "A minimum, a maximum or a budget that the cut must meet, in quotes. A minimum: "
        '"sensitivity>=0.9". A maximum: "fpr<=0.01". A budget of positive results: '
        '"alert_rate<=0.002", "alerts<=100" among these rows, or "alerts<=100/50000" among so '
        "many.",
    )
    floor_confidence: float | None = option(
        None,
        "A confidence level, such as 0.95: each floor must then hold for the metric's one-sided "
        "confidence limit, and not only for its estimate.",
    )


def build_criterion(options: dict[str, Any]) -> None:
    """Replace the `CriterionFlags` among the options by the criterion that they make."""
    flags, criterion = CriterionFlags(**take(options, CriterionFlags)), options.get("criterion")
    if criterion not in (None, "f_beta"):
        named_criterion(criterion, "f_beta")
    if flags.floor_confidence is not None and not flags.floor:
        raise InputError('--floor-confidence needs a floor, such as --floor "sensitivity>=0.9".')
    if flags.beta is None and criterion == "f_beta":
        raise InputError("The criterion 'f_beta' needs --beta, such as --beta 2.")
    if flags.beta is not None:
        if criterion not in (None, "f_beta"):
            raise InputError(
                f"--beta has no effect on the criterion '{criterion}'. "
                "Give --criterion f_beta, or leave it out."
            )
        criterion = FBeta(flags.beta)
    for text in flags.floor:
        criterion = _bound(text, best=criterion, confidence=flags.floor_confidence)
    if criterion is not None:
        options["criterion"] = criterion


def refuse_two_class_flags(y: Any, options: dict[str, Any], *others: Any) -> None:
    """Raise if another outcome is given a flag that Python would not see under its own name."""
    if kind_of(y) is not TWO_CLASSES:
        for name in take(options, CriterionFlags, *TUNABLE, *others):
            kind_of(y).refuse(name)


def take_methods(options: dict[str, Any], names: Sequence[str]) -> list[Method]:
    """The named methods, each with its own options from among those given."""
    methods: list[Any] = [as_method(name) for name in dict.fromkeys(names)]
    methods = [replace(method, **take(options, type(method))) for method in methods]
    for owner in TUNABLE:
        for name in take(options, owner):
            raise InputError(
                f"{flag(name)} has an effect only on the method '{owner.name}'. "
                f"Give --method {owner.name}, or leave it out."
            )
    return methods


def build_search(options: dict[str, Any], default_method: str) -> None:
    """Replace the flags of the criterion and of the method by the two objects that they make."""
    build_criterion(options)
    [options["method"]] = take_methods(options, [options.get("method", default_method)])


def _bound(text: str, **options: Any) -> Bound:
    match = re.fullmatch(r"\s*([^<>\s]+)\s*([<>])=([^/]+)(?:/\s*(\d{1,15})\s*)?", text)
    if not match or isinstance(value := number_or_text(match[3].strip()), str):
        raise InputError(
            '--floor takes a metric and its floor or ceiling, such as "sensitivity>=0.9" or '
            f'"fpr<=0.01", not {text!r}. Put it in quotes, or the shell takes > and < as '
            "redirections."
        )
    if match[4]:
        if match[2] == ">":
            raise InputError(f'Only a budget takes rows, as "alerts<=9/500", not {text!r}.')
        options["among"] = int(match[4])
    return (Floor if match[2] == ">" else Ceiling)(match[1].lower(), value, **options)
