"""The options of ordered classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.core.options import option
from bayescut.core.types import Direction, Floats
from bayescut.outcomes.ordered.search import Losses
from bayescut.outcomes.ordered.study import OrderedStudy

_SUM_WITHIN = 0.011  # so that thirds may be typed as 0.33


@dataclass(frozen=True, eq=False, kw_only=True)
class OrderedOptions:
    """With either option, the cuts minimise the expected cost."""

    prevalences: Sequence[float] | None = option(
        None,
        "For ordered classes: the prevalence of each class where the rule will be used, in their "
        "order. If only costs are given, the sample's prevalences are used.",
    )
    costs: Any = option(
        None,
        "For ordered classes: the cost of each prediction for the first true class, then for the "
        "second, and so on. If only prevalences are given, every error costs 1.",
        python="Or a matrix, with a row for each true class.",
    )

    @property
    def has_costs(self) -> bool:
        return self.prevalences is not None or self.costs is not None

    def losses(self, study: OrderedStudy, direction: Direction) -> Losses:
        count = len(study.classes)
        balanced = Losses.balanced(count, direction)
        shares = study.sample.class_shares if self.has_costs else balanced.prevalences
        if self.prevalences is not None:
            shares = _prevalences(self.prevalences, count)
        costs = balanced.costs if self.costs is None else _costs(self.costs, study.names)
        return Losses(shares, costs, direction, study.open_ends, study.tends_to_fall)


def _numbers(name: str, given: Any, shapes: list[tuple[int, ...]], wanted: str) -> Floats:
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape not in shapes or not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise InputError(Argument(name), f" must be {wanted}, and none of them negative.")
    return numbers.reshape(shapes[0])


def _prevalences(given: Any, count: int) -> Floats:
    shares = _numbers("prevalences", given, [(count,)], f"{count} shares, one for each class")
    if abs(shares.sum() - 1) > _SUM_WITHIN or not shares.all():
        raise InputError(
            Argument("prevalences"), f" must be above 0 and add up to 1, not {shares.tolist()}."
        )
    scaled: Floats = shares / shares.sum()
    return scaled


def _costs(given: Any, names: Sequence[str]) -> Floats:
    count = len(names)
    wanted = f"{count} rows of {count} numbers, a row for each true class"
    costs = _numbers("costs", given, [(count, count), (count * count,)], wanted)
    if (is_gain := np.diagonal(costs) > costs.min(axis=1)).any():
        code = int(is_gain.argmax())
        raise InputError(
            "In ", Argument("costs"), f", the right call for {names[code]} costs more than a wrong "
            "one. Give costs, and not gains.",
        )  # fmt: skip
    if not np.ptp(costs, axis=1).any():
        raise InputError(
            "By these ", Argument("costs"), " every rule costs the same. Give an error a cost."
        )
    return costs
