"""Choosing the markers and fitting their score, on all rows or on those that a fold keeps."""

from dataclasses import dataclass, replace

import numpy as np

from bayescut.analyses.panel.inputs import MarkerPool, row_weights, standardised
from bayescut.core.blocks import blocks
from bayescut.core.errors import InputError
from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.design import Design
from bayescut.engine.ridge import Ridge
from bayescut.rules.formula import ALL_DIGITS, FEWEST_DIGITS, Formula
from bayescut.rules.printing import midpoint
from bayescut.rules.rule import Rule

_TIED = 10  # decimal places to which two markers' AUCs must agree to tie


def mass_below(values: Floats, masses: Floats) -> Floats:
    """For each value along the last axis, the mass of lower values and half that of equal ones.

    >>> mass_below(np.array([7.0, 3, 7, 9]), np.ones(4))
    array([2. , 0.5, 2. , 3.5])
    """
    order = np.argsort(values, axis=-1)
    ordered, masses = np.take_along_axis(values, order, axis=-1), masses.take(order, axis=-1)
    reached = np.cumsum(masses, axis=-1)
    before, after = reached - masses, reached
    if not (is_new := ordered[..., 1:] != ordered[..., :-1]).all():
        before[..., 1:] *= is_new
        after[..., :-1] = np.where(is_new, reached[..., :-1], np.inf)
        before = np.maximum.accumulate(before, axis=-1)
        after = np.minimum.accumulate(after[..., ::-1], axis=-1)[..., ::-1]
    below = np.empty(before.shape)
    np.put_along_axis(below, np.broadcast_to(order, below.shape), (before + after) / 2, axis=-1)
    return below


@dataclass(frozen=True, eq=False)
class Linear:
    """A fit to some `columns` of the candidates, and the `scores` that it gives every row."""

    columns: Ints
    ridge: Ridge
    scores: Floats


@dataclass(frozen=True, eq=False)
class Learner:
    """The rows of known class, once for each count, in an order that the input's cannot change.

    `terms` holds their (markers, rows) z-scores, of these `means` and `deviations`, and `ranks`
    their mid-ranks as shares. Neither looks at the outcome. The `masses` are the rows' weights,
    scaled to the effective sample size, so that the penalty sees only what evidence there is.
    """

    candidates: MarkerPool
    design: Design
    terms: Floats
    ranks: Floats
    masses: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, candidates: MarkerPool) -> "Learner":
        cohort, terms = candidates.cohort, np.empty_like(candidates.values)
        weights, (means, deviations) = row_weights(cohort), np.empty((2, len(terms)))
        for i, (term, own) in enumerate(zip(candidates.terms, candidates.values, strict=True)):
            terms[i], means[i], deviations[i] = standardised(term.transformed(own), weights)
        # This orders the rows by their content, whatever the markers' order, scales and signs.
        leaning = terms @ (weights * cohort.is_positive)
        key = np.einsum("i,ij->j", leaning, terms) + 1e-6 * np.einsum("ij,ij->j", terms, terms)
        sample = candidates.study(key.astype(np.float32).astype(float)).sample
        design = sample.design or Design.of(key, cohort.is_positive, cohort.weighting)
        ranks = np.empty((len(terms), len(design.rows)))
        for some in blocks(len(terms), len(design.rows)):
            values = candidates.values[some].take(design.rows, axis=1)
            ranks[some] = mass_below(values, design.weights / design.weights.sum())
        masses = design.weights * (sum(sample.sizes) / design.weights.sum())
        return cls(candidates, design, terms.take(design.rows, 1), ranks, masses, means, deviations)

    @property
    def is_positive(self) -> Bools:
        return np.equal(self.design.codes, 1)

    @property
    def everyone(self) -> Bools:
        return np.ones(len(self.masses), bool)

    def fit(self, kept: Bools, most: int) -> tuple[Linear, Linear]:
        """The panel of the rows that are `kept`, and the score that it is compared with."""
        order, _, sides = self.ranking(kept)
        base = self.candidates.base
        chosen = np.append(np.flatnonzero(base), order[~base[order]])[:most]
        if base.sum() > 1:
            rival = self._fitted(np.flatnonzero(base), kept)
        else:  # one marker needs only a direction
            single = np.flatnonzero(base) if base.any() else order[:1]
            side = Ridge(0.0, sides[single], 0)
            rival = Linear(single, side, side.scores(self.ranks[single]))
        return self._fitted(np.sort(chosen), kept), rival

    def ranking(self, kept: Bools) -> tuple[Ints, Floats, Floats]:
        """The markers from the best by itself, each one's AUC, and the sign of its positive side.

        The AUC is a half plus the difference between the classes' mean ranks. The difference
        between their mean z-scores breaks ties.
        """
        negative, positive = (self.masses * kept * (self.design.codes == code) for code in (0, 1))
        contrast = positive / positive.sum() - negative / negative.sum()
        leads, gaps = (self.ranks @ contrast).round(_TIED), self.terms @ contrast
        sides = np.where(np.where(leads == 0, gaps, leads) < 0, -1.0, 1.0)
        return np.lexsort([-np.abs(gaps), -np.abs(leads)]), 0.5 + leads, sides

    def _fitted(self, columns: Ints, kept: Bools) -> Linear:
        terms = self.terms if len(columns) == len(self.terms) else self.terms[columns]
        ridge = Ridge.of(terms.compress(kept, axis=1), self.is_positive[kept], self.masses[kept])
        return Linear(columns, ridge, ridge.scores(terms))

    def formula(self, fit: Linear) -> Formula:
        """A fit in the markers' own units."""
        with np.errstate(over="ignore"):
            slopes = fit.ridge.slopes / self.deviations[fit.columns]
        if np.isinf(slopes).any():
            raise InputError("A marker's values are too near to zero for a formula. Rescale it.")
        pairs = zip(fit.columns.tolist(), slopes.tolist(), strict=True)
        terms = tuple(replace(self.candidates.terms[i], coefficient=slope) for i, slope in pairs)
        return Formula(float(fit.ridge.intercept - slopes @ self.means[fit.columns]), terms)


def clear_of_rows(cut: float, scores: Floats) -> float:
    """The cut, or if only rounding parts it from a row's score, the middle of the gap below."""
    rounding = 1e-9 * scores.std()
    is_below = scores < cut - rounding
    if np.abs(scores - cut).min() > rounding or not is_below.any():
        return cut
    return float(midpoint(scores[is_below].max(), scores[~is_below].min()))


def shortened(formula: Formula, values: Floats, rule: Rule) -> Formula:
    """The formula in the fewest digits that, with the printed cut, sort every row as it does.

    They also keep each score within a hundredth of the scores' standard deviation.
    """
    scores = formula.scores(values)
    for digits in range(FEWEST_DIGITS, ALL_DIGITS):
        short = replace(formula, digits=digits)
        shown = short.printed.scores(values)
        if np.abs(shown - scores).max() <= scores.std() / 100 and all(
            np.array_equal(shown >= float(text), scores >= cut)
            for cut, text in zip(rule.cuts, rule.printed, strict=True)
        ):
            return short
    return formula
