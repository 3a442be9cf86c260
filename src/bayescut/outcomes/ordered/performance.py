"""How well ordered cuts do: on the rows that chose them, on new rows, and within what limits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Floats, Interval, Masses
from bayescut.engine.bootstrap import Resamples
from bayescut.engine.records import Metric, Performance
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Batch
from bayescut.outcomes.binary.intervals import clopper_pearson, score_limit, two_sided_z
from bayescut.outcomes.binary.optimism import fall, with_lead
from bayescut.outcomes.ordered.search import Losses, OrderedRules
from bayescut.outcomes.ordered.study import OrderedStudy
from bayescut.outcomes.ordered.volume import volume, volume_with_interval
from bayescut.rules.rule import Rule


def score_ordered(falls: bool, batch: Batch, rules: OrderedRules) -> Floats:
    """The masses by rows (left out, all, drawn), class and call; last, the volume's optimism."""
    left_out, tally = np.asarray(batch.left_out), batch.tally
    calls, count = rules.calls(tally.values).ravel(), len(tally.masses)
    parts = np.broadcast_arrays(left_out, tally.masses[:, None], batch.masses)
    masses = [[np.bincount(calls, own.ravel(), count) for own in part] for part in parts]
    # As for the AUC, only a resample that turns the direction round adds to the optimism.
    turned = left_out[:, (rules.low_is_positive != falls) & left_out.any(axis=2).all(axis=0)]
    shares = turned / turned.sum(axis=2, keepdims=True, dtype=float)
    lost = (volume(shares) - volume(shares[::-1])).sum()
    return np.append(masses, -lost if falls else lost)


def confusion(rule: Rule, sample: Sample) -> Masses:
    """The mass of each (class, call)."""
    return sample.masses_between(rule.cuts)[:, rule.calls]


def _rates(masses: Masses) -> Floats:
    rates: Floats = masses / masses.sum(axis=-1, keepdims=True).clip(np.finfo(float).tiny)
    return rates


@dataclass(frozen=True, eq=False)
class CallRates:
    """The share of each class that a `rule` gives each call. The rule may have been `stated`."""

    rule: Rule
    study: OrderedStudy
    losses: Losses
    resamples: Resamples | None = None
    is_stated: bool = False

    @cached_property
    def apparent(self) -> Floats:
        return _rates(confusion(self.rule, self.study.sample))

    @cached_property
    def validated(self) -> Floats | None:
        """The rates less their optimism, as for two classes: see `corrected_table`.

        What the correct call loses goes to the calls that gained in the resamples' new rows.
        """
        if not self.resamples:
            return self.apparent if self.is_stated else None
        sample, own, expected = self.study.sample, self.apparent, self.losses.expected
        masses = self.resamples.scores[0, :-1].reshape(3, *own.shape)
        left_out, all_rows, drawn = _rates(masses)
        # A class of one row is never left out.
        left_out = np.where(masses[0].any(axis=1, keepdims=True), left_out, all_rows)
        untied = min(len(sample.tally.values) / sum(sample.unweighted.sizes), 1)
        optimism = fall(left_out, all_rows, drawn, untied)
        optimism *= (np.diagonal(optimism) > 0)[:, None]
        if (rise := -float(expected(optimism))) > 0:
            lead, gain = expected(all_rows - own), self.losses.without_a_cut - expected(own)
            optimism *= with_lead(float(lead) / rise, rise, float(gain))
        return _rates((own - optimism).clip(0))

    def performance(self, has_costs: bool, level: float) -> Performance:
        """The mean of the correct rates, the volume, any cost, then each class's correct rate."""
        classes, correct = self.study.classes, np.eye(len(self.study.classes))
        metrics = {"balanced_accuracy": self._mean_of(correct / len(classes), level)}
        metrics["vus"] = self._volume(level)
        if has_costs:
            metrics["cost"] = self._mean_of(self.losses.weighted, level)
        for label, row in zip(classes, correct, strict=True):
            metrics[f"correct: {label}"] = self._mean_of(np.diag(row), level)
        conditions = self.losses.texts if has_costs else {}
        return Performance(metrics, *self._described(level), conditions)

    def _mean_of(self, amounts: Floats, level: float) -> Metric:
        """The sum of the rates times some (class, call) `amounts`, which are not negative.

        Each class's part, over its largest amount, is a mean between 0 and 1, and so varies no more
        than a proportion. The parts' limits are squared and added, as in Newcombe's interval.
        """
        estimate = float((amounts * self.apparent).sum())
        if self.validated is None:
            return Metric(estimate)
        largest = amounts.max(axis=1)
        scaled = amounts / np.where(largest > 0, largest, 1)[:, None]
        parts = np.stack([(scaled * own).sum(axis=1) for own in (self.apparent, self.validated)])
        parts, z = parts.clip(0, 1), two_sided_z(level)
        limit, rows = clopper_pearson if self.is_stated else score_limit, self._rows(level)
        below, above = (
            np.linalg.norm((limit(parts, rows, side) - parts) * largest, axis=1) for side in (-z, z)
        )
        means = parts @ largest
        interval = max(float(min(means - below)), 0), float(min(max(means + above), largest.sum()))
        return Metric(estimate, float(means[1]), _holding(interval, estimate))

    def _rows(self, level: float) -> Floats:
        """The rows of each class, or how many independent ones would give its correct rate."""
        sample, design = self.study.sample, self.study.sample.design
        if design is None or sample.is_simple:
            return np.array(sample.sizes, float)
        calls = np.take(self.rule.calls, np.searchsorted(self.rule.cuts, sample.values, "right"))
        classes = (design.codes == code for code in range(len(sample.sizes)))
        return np.array(
            [design.effective_rows(calls == design.codes, own, level) for own in classes]
        )

    def _volume(self, level: float) -> Metric:
        estimate, interval = volume_with_interval(
            self.study.sample, self.rule.low_is_positive, level
        )
        if not self.resamples:
            return Metric(estimate, estimate if self.is_stated else None, interval)
        validated = estimate - self.resamples.scores[0, -1] / self.resamples.count
        return Metric(estimate, float(np.clip(validated, *interval)), interval)

    def _described(self, level: float) -> tuple[dict[str, str], str, tuple[Statement, ...]]:
        """The columns, the remark and the methods of the `Performance`."""
        sizes = "" if self.study.sample.is_simple else ", at its effective sample size"
        surface = Statement(
            "The interval of the volume under the ROC surface (VUS) is from the variance of its "
            "placement values, on the logit scale."
        )
        if self.is_stated:
            exact = Statement(
                f"The {100 * level:g}% confidence interval of each class's correct rate is "
                f"exact{sizes}, and those of their mean and of any cost combine such limits.",
                ("clopper",),
            )
            remark = "The intervals hold only if the cuts were not chosen from these rows."
            return {"apparent": "Estimate"}, remark, (exact, surface)
        if not (found := self.resamples):
            remark = "No resamples were drawn, so the figures are only apparent, and optimistic."
            said = "No resamples were drawn, so performance is apparent, which is optimistic."
            return {"apparent": "Apparent"}, remark, (Statement(said), surface)
        turned = f", of which {found.other_shape:,} gave the other direction"
        remark = (
            f"Validated figures are what to expect of this rule on new rows, from {found.count:,} "
            f"resamples (seed {found.seed}){turned if found.other_shape else ''}."
        )
        validation = Statement(
            "Validated rates are the apparent ones less their optimism, estimated from how each "
            "resample's rule did on the observations it drew, on all and on those it left out. The "
            "interval of each class's correct rate spans the score intervals around the apparent "
            f"and the validated estimate{sizes}, and those of their mean and of any cost combine "
            "such limits.",
            ("wilson",),
        )
        return {"apparent": "Apparent", "validated": "Validated"}, remark, (validation, surface)


def _holding(interval: Interval, estimate: float) -> Interval:
    return min(interval[0], estimate), max(interval[1], estimate)
