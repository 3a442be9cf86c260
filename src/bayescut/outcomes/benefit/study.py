"""A marker beside the outcome and the arms of a trial, sorted, and each row's contrast.

With a fraction p of the rows treated, a row in arm A (1 or 0) with the result Y has the contrast

    d + (A - p) / (p (1 - p)) * (Y - m - d A)

for any constant d and any function m of the marker. If the arms were randomised, its mean at each
value of the marker is the treatment's effect there. The nearer m + d A is to Y, the less it varies.
This is the augmented inverse probability weighted score, with p as the propensity.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from bayescut.core.summary import Statement
from bayescut.core.types import Bools, Floats, Label
from bayescut.engine.scored.crossing import Crossing, unit_level
from bayescut.engine.scored.means import Mean
from bayescut.engine.scored.rows import ScoredRows
from bayescut.engine.scored.slices import fences, local_variances, slices_of
from bayescut.engine.scored.split import Split
from bayescut.engine.scored.study import RowScorer, ScoredStudy
from bayescut.io.benefit import Trial
from bayescut.outcomes.survival.censoring import pseudo_values
from bayescut.rules.printing import class_text
from bayescut.rules.trial import TrialOutcome

# Tukey's fences, in interquartile ranges. They are wide, as the effect is a difference in means.
_FENCE = 3.0
_MOST_COSINES = 8


def outcome_of(trial: Trial) -> TrialOutcome:
    return TrialOutcome(trial.given.outcome_kind, trial.given.better, trial.good)


def results_of(trial: Trial, weights: Floats, rows: Bools) -> Floats:
    """The results of some rows. A follow-up gives pseudo-values of being free of the event."""
    if trial.follow_up is None or not rows.any():
        return trial.results[rows]
    return 1 - pseudo_values(trial.follow_up.of_rows(rows), weights[rows])


def contrasts(results: Floats, is_treated: Bools, weights: Floats) -> Floats:
    """The contrasts under (..., rows) weights, with the arms' own means for m and m + d."""
    sizes, sums = (
        [(own * arm).sum(axis=-1, keepdims=True) for arm in (~is_treated, is_treated)]
        for own in (weights, weights * results)
    )
    sizes = [np.where(own > 0, own, np.inf) for own in sizes]  # a fold may take a whole arm
    control, treated = (total / size for total, size in zip(sums, sizes, strict=True))
    parts = np.where(is_treated, (results - treated) / sizes[1], (control - results) / sizes[0])
    found: Floats = treated - control + parts * weights.sum(axis=-1, keepdims=True)
    return found


class ContrastScorer(RowScorer[Trial]):
    """Contrasts that ignore the feature. A prognostic one makes them vary more at its ends."""

    @cached_property
    def results(self) -> Floats:
        """Each arm has its own censoring."""
        trial, found = self.responses, np.empty(len(self.weights))
        for arm in (trial.is_treated, ~trial.is_treated):
            found[arm] = results_of(trial, self.weights, arm)
        return found

    def winsorised(self, values: Floats | None = None) -> Floats:
        """The results with outliers moved to a fence, by their neighbours if `values` are sorted.

        About its own median, each arm has the wider of the two arms' fences. Fences of its own
        would trim a skewed outcome more in one arm, and that would pass for an interaction.
        """
        trial, results = self.responses, self.results
        if trial.is_share:
            return results
        places = np.zeros(len(results))
        if values is not None:
            places[1:] = np.cumsum(values[1:] != values[:-1])
        centres, limits = np.empty(len(results)), []
        for arm in filter(np.any, (trial.is_treated, ~trial.is_treated)):
            centres[arm] = np.median(results[arm])
            own = fences(results[arm] - centres[arm], slices_of(places[arm]), _FENCE)
            limits += [np.interp(places, places[arm], side) for side in own]
        return results.clip(centres + np.min(limits, axis=0), centres + np.max(limits, axis=0))

    @cached_property
    def _winsorised(self) -> Floats:
        return self.winsorised()

    def tested(self, weights: Floats) -> Floats:
        return contrasts(self._winsorised, self.responses.is_treated, weights)

    def observed(self, weights: Floats) -> Floats:
        return contrasts(self.results, self.responses.is_treated, weights)

    @property
    def is_exchangeable(self) -> bool:
        return False


@dataclass(frozen=True, eq=False, kw_only=True)
class TrialStudy(ScoredStudy[Trial]):
    """A marker beside the results and the arms of a randomised trial."""

    scorer_type = ContrastScorer

    @staticmethod
    def keys(responses: Trial) -> tuple[Sequence[Floats], Bools]:
        own = responses.follow_up
        further = [own.time, own.event.astype(float), own.competing.astype(float)] if own else []
        return [responses.results, *further], responses.is_treated

    def __post_init__(self) -> None:
        self.marker.weighting.check(self.responses.is_treated, part="arm")
        # A rule's labels are those of the arms, so it is their column that names them.
        object.__setattr__(self, "marker", replace(self.marker, outcome=self.responses.given.arm))

    @property
    def labels(self) -> tuple[Label, Label, str]:
        treated, control = self.responses.classes
        return control, treated, ""

    def class_name(self, is_positive: bool) -> str:
        return class_text(self.marker.outcome, self.labels[is_positive])

    @property
    def margin(self) -> float:
        return float(self.responses.given.margin)

    @property
    def better(self) -> str | None:
        """Which values of a continuous outcome are the better ones."""
        return self.responses.given.better

    @property
    def trial(self) -> TrialOutcome:
        return outcome_of(self.responses)

    @property
    def contrasting(self) -> ContrastScorer:
        assert isinstance(self.scorer, ContrastScorer)
        return self.scorer

    @cached_property
    def winsorised(self) -> Floats:
        return self.contrasting.winsorised(self.sample.values)

    @cached_property
    def scores(self) -> Floats:
        """The contrasts, with m fitted: what the marker tells of both arms alike is taken out."""
        is_treated, weights = self.ordered.is_treated, self.design.weights
        terms = np.vstack([np.ones(len(weights)), is_treated, *_prognostic_terms(self)])
        results = self.winsorised - np.median(self.winsorised)
        fitted = np.linalg.lstsq(terms * weights @ terms.T, terms @ (weights * results), 1e-10)[0]
        return contrasts(results - fitted[2:] @ terms[2:], is_treated, weights)

    @cached_property
    def smoothed(self) -> ScoredRows:
        variances = local_variances(self.scores, self.sample.values)
        return ScoredRows(self.sample, self.scores, variances)

    def aimed(self, split: Split, rows: ScoredRows) -> Split:
        [level] = unit_level(rows.scores, rows.weights, self.margin).tolist()
        return Crossing(split.n_cuts, split.min_share, split.direction, level)

    @property
    def outliers(self) -> int:
        """How many results are moved in `winsorised`."""
        return int(np.count_nonzero(self.winsorised != self.contrasting.results))

    def arm_mean(self, rows: Bools, is_treated: bool, winsorised: bool = False) -> Mean:
        """The mean result of those of some rows that are in one arm."""
        trial = self.ordered
        rows = rows & (trial.is_treated == is_treated)
        is_moved = winsorised and not trial.is_share
        results = (
            self.winsorised[rows] if is_moved else results_of(trial, self.design.weights, rows)
        )
        return Mean.of(results, rows, self.design, trial.is_share)

    def effect(self, rows: Bools, winsorised: bool = False) -> Mean:
        """The treated arm's mean result less the control arm's, among some rows."""
        return self.arm_mean(rows, True, winsorised) - self.arm_mean(rows, False, winsorised)

    @property
    def result_name(self) -> str:
        """What is compared between the arms, such as "proportion with response = yes"."""
        trial = self.responses
        name = trial.given.columns["y"]
        if own := trial.follow_up:
            event, horizon = f"{name} = {own.given.event}", f"{own.given.time} = {own.horizon:g}"
            return f"proportion free of {event} at {horizon}"
        return f"proportion with {name} = {trial.good}" if trial.is_share else f"mean {name}"

    def conditions(self) -> dict[str, str]:
        margin = {"Margin": f"{self.margin:g}"} if self.margin else {}
        return margin | ({"Better values": self.better} if self.better else {})

    def weighting_text(self) -> Iterator[str]:
        yield from super().weighting_text()
        if not (own := self.ordered.follow_up):
            return
        if unknown := int(np.count_nonzero(own.unknown)):
            yield (
                f"The {unknown:,} rows that were censored before the horizon are allowed for by "
                "the Kaplan-Meier method, which takes censoring to be unrelated to the prognosis."
            )
        if competing := int(np.count_nonzero(own.competing & (own.time <= (own.horizon or 0)))):
            labels = " or ".join(map(str, own.given.competing))
            yield (
                f"The {competing:,} competing events ({labels}) count as free of the event, and so "
                "as good results. If they are not, make them part of the event."
            )

    def methods(self) -> tuple[Statement, ...]:
        treated = int(np.count_nonzero(self.ordered.is_treated))
        opening = (
            f"We assessed {self.marker.feature} as a predictive marker of the effect of treatment "
            f"on the {self.result_name} in {self.observations:,} observations, of which "
            f"{treated:,} were in the treated arm ({self.class_name(True)}) and the rest in the "
            f"control arm ({self.class_name(False)})."
        )
        assumed = "The analysis assumes that the arms were randomised, whatever the marker."
        if self.better:
            opening += f" {self.better.capitalize()} outcomes were the better ones."
        sentences = opening, assumed, *self.weighting_text(), *self.limits_text()
        return tuple(map(Statement, sentences))


def _prognostic_terms(study: TrialStudy) -> Floats:
    """The (terms, rows) basis of m: the marker's normal scores, and cosines of its quantiles."""
    tally = study.sample.tally
    count = min(
        round(len(study.sample.values) ** (1 / 3) / 2), _MOST_COSINES, len(tally.values) - 2
    )
    if count < 0:
        return np.empty((0, len(study.sample.values)))
    quantiles = tally.quantiles(np.arange(len(tally.values)))
    cosines = np.cos(np.pi * np.arange(1, count + 1)[:, None] * quantiles)
    terms = np.vstack([scipy.special.ndtri(quantiles.clip(1e-15, 1 - 1e-15)), cosines])
    return terms[:, tally.cell_of(study.sample.values)]
