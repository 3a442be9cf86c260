"""Reading and checking a cut that the user states, for any outcome."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.types import Direction
from bayescut.engine.feature import SortedFeature
from bayescut.io.columns import cell_name, spelling
from bayescut.io.numbers import widen
from bayescut.rules.rule import Rule


def refuse_direction(cut: Any, direction: Direction) -> None:
    if isinstance(cut, Rule) and direction != "auto":
        raise InputError("A rule has its own direction. Leave ", Argument("direction"), " out.")


def stated_cuts(cut: Any, grades: tuple[str, ...]) -> list[float]:
    """The cuts as numbers: a grade as its rank, and single precision as its decimal."""
    cuts = list(cut) if np.ndim(cut) else [cut]
    if grades:
        ranks = {spelling(word): rank for rank, word in enumerate(grades[1:], start=2)}
        found = [ranks.get(spelling(cell_name(word))) for word in cuts]
        if not found or None in found:
            raise InputError(
                f"A cut on a grade is the lowest grade above it, one of {listing(grades[1:])}, "
                f"not {listing(cuts)}."
            )
        return [float(rank) for rank in found if rank]
    if not cuts or not all(isinstance(value, Real) for value in cuts):
        raise InputError(f"The cut must be a number, a list of numbers or a Rule, not {cut!r}.")
    return [float(widen(np.asarray([value]))[0]) for value in cuts]


def on_marker(rule: Rule, study: SortedFeature) -> Rule:
    """A stated rule as a rule on the study's marker. Raises unless it can classify every row."""
    _check_limits(rule, study)
    sources = (*rule.sources, *filter(None, [study.marker.source]))
    return replace(rule, feature=study.marker.feature, trial=study.trial, sources=sources)


def _check_limits(rule: Rule, study: SortedFeature) -> None:
    marker, (low, high) = study.marker, study.sample.range
    for cut, text in zip(rule.cuts, rule.printed, strict=True):
        under, over = marker.rows.below_limit and cut <= low, marker.rows.above_limit and cut > high
        if under or over:
            limit = marker.lower_limit if under else marker.upper_limit
            raise InputError(
                f"The cut {text} lies past the detection limit {limit:g} of '{marker.feature}', so "
                "the side of some rows is unknown. Use a cut inside the measured range."
            )
