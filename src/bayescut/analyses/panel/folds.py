"""Cross-validation of a whole panel: each fold chooses, fits and cuts without its own rows.

An AUC is taken over the pairs of rows that one fold held out. Pairs across folds would compare
scores of different models, each of which leans against the rows that it lacks: that puts the AUC
of noise well below a half. Pairs within a cluster are left out too, since a fold has far more than
its share of them, and they are easier where clusters differ in level.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bayescut.analyses.binary.estimation import estimate_of
from bayescut.analyses.panel.fitting import Learner, mass_below
from bayescut.analyses.panel.options import PanelSettings
from bayescut.analyses.settings import Settings
from bayescut.core.errors import Argument, InputError
from bayescut.core.progress import track
from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.design import Design
from bayescut.engine.plans import Units
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.io.weighting import Weighting
from bayescut.outcomes.binary.study import Study

_ROWS_TO_REPEAT, _MOST_REPEATS = 2000, 5  # small samples are dealt afresh, to lose the deal's luck
_STEPS = 1000  # of a drawn ROC curve
PANEL, RIVAL, GAIN = range(3)


@dataclass(frozen=True, eq=False)
class FoldedRows:
    """What the rows of a design showed when they were held out.

    Attributes
    ----------
    placements
        (deals, 3, rows): each row's placement in its fold by the panel, by its rival, and the
        difference between the two.
    shares
        (deals, rows): each row's share of all the pairs inside folds. A class's add up to one.
    called
        (deals, rows): whether each row was called positive.
    trained
        The mean specificity and sensitivity of the folds' rules on the rows that made them.
    chosen, rivals
        For each candidate, the share of folds in which it was in the panel, and in the rival.
    """

    design: Design
    n_folds: int
    placements: Floats
    shares: Floats
    called: Bools
    trained: Floats
    chosen: Floats
    rivals: Floats

    @property
    def n_repeats(self) -> int:
        return len(self.called)

    def area(self, which: int, by_deal: float = 0) -> tuple[float, float]:
        """An AUC, or the difference of the two, with DeLong's error if the scores were fixed.

        The variance is of the rows' mean influence over the deals. That of a single deal, which
        also has the luck of the folds' choices, is mixed in with the weight `by_deal`.
        """
        design, values = self.design, self.placements[:, which]
        value = round(float((self.shares * values).sum(axis=1).mean() / 2), 14)
        influence, rarer = self.shares * (values - value), np.bincount(design.codes).argmin()
        mean, *each = (
            design.variance(own, design.codes == rarer)
            for own in (influence.mean(axis=0), *influence)
        )
        return value, float(np.sqrt(mean + by_deal * (np.mean(each) - mean)))

    def roc(self, which: int) -> tuple[Floats, Floats]:
        """The folds' ROC curves, averaged at each false-positive rate. Its area is the AUC."""
        is_positive = self.design.codes == 1
        steps = np.rint((1 - self.placements[:, which, is_positive]) * _STEPS).astype(int)
        found = np.bincount(steps.ravel(), self.shares[:, is_positive].ravel(), _STEPS + 1)
        return np.linspace(0, 1, _STEPS + 1), np.cumsum(found) / self.n_repeats


def cross_validate(learner: Learner, study: Study, settings: PanelSettings) -> FoldedRows:
    """Repeat the whole analysis without each fold. The `study` is that of the panel's score."""
    design, size = learner.design, len(learner.design.rows)
    deals = list(_deals(design, settings))
    count = int(deals[0].max()) + 1
    placements, called = np.zeros((len(deals), 3, size)), np.zeros((len(deals), size), bool)
    chosen, rivals = np.zeros((2, len(learner.terms)), int)
    trained = np.zeros(2)
    splits = [(deal, fold) for deal in range(len(deals)) for fold in range(count)]
    for deal, fold in track(splits, len(splits), "Folds"):
        held = deals[deal] == fold
        panel, rival = learner.fit(~held, settings.max_markers)
        chosen[panel.columns] += 1
        rivals[rival.columns] += 1
        rules = _cut(panel.scores, ~held, design, study, settings.of_the_cut)
        [calls] = rules.is_positive(panel.scores)
        called[deal, held] = calls[held]
        trained += rates(calls == design.codes, design, ~held) / len(splits)
        for which, fit in ((PANEL, panel), (RIVAL, rival)):
            placements[deal, which, held] = placements_among(fit.scores, design, held, True)
    placements[:, GAIN] = placements[:, PANEL] - placements[:, RIVAL]
    pairs = np.stack([_pairs(design, folds) for folds in deals])
    shares = 2 * pairs / pairs.sum(axis=1, keepdims=True)
    choices = chosen / len(splits), rivals / len(splits)
    return FoldedRows(design, count, placements, shares, called, trained, *choices)


def _deals(design: Design, settings: PanelSettings) -> Iterator[Ints]:
    """The fold of each row, for each deal. Clusters stay whole, and the rarer class is spread."""
    by_cluster = (np.bincount(design.clusters, design.codes == code) for code in (0, 1))
    fewest = min(int(np.count_nonzero(rows)) for rows in by_cluster)
    count = min(settings.n_folds, fewest, design.n_clusters // 2)
    rng = np.random.default_rng(settings.rng)
    wanted = int(np.clip(_ROWS_TO_REPEAT // len(design.rows), 1, _MOST_REPEATS))
    for _ in range(20 * wanted):
        folds = Units.of(design, int(rng.integers(2**32))).holding(design) % count
        holds = np.bincount(design.codes * count + folds, minlength=2 * count).reshape(2, count) > 0
        if holds.sum(axis=1).min() > 1 and holds.any(axis=0).all() and _pairs(design, folds).any():
            yield folds
            if not (wanted := wanted - 1):
                return
    raise InputError(
        "Too few clusters hold each class for them to be dealt into folds. Check ",
        Argument("cluster"), ", or lower ", Argument("n_folds"), ".",
    )  # fmt: skip


def _cut(scores: Floats, kept: Bools, design: Design, study: Study, settings: Settings) -> Rules:
    """The cut that the kept rows choose. Any censoring weights stay those of all rows."""
    costs, goal = study.marker.weighting.costs, settings.goal(study)
    weighting = Weighting(
        weights=None if design.is_simple else design.weights,
        clusters=design.clusters if design.is_clustered else None,
        costs=None if costs is None else costs[design.rows],
    ).of_rows(kept)
    values, is_positive = scores[kept], design.codes[kept] == 1
    marker = replace(study.marker, values=values, is_positive=is_positive, weighting=weighting)
    part = Study(marker, Sample.of(values, is_positive, weighting))
    negatives, positives = part.deciding(goal).sizes
    goal = replace(goal, negatives=negatives, positives=positives)
    return estimate_of(part, goal, settings).rules


def rates(is_right: Bools | Floats, design: Design, rows: Bools | bool = True) -> Floats:
    """The specificity and the sensitivity on some rows."""
    weights = design.weights * rows
    return np.divide(*(np.bincount(design.codes, own) for own in (weights * is_right, weights)))


def placements_among(scores: Floats, design: Design, rows: Bools, apart: bool = False) -> Floats:
    """For each of some rows, the share of the other class that it is rightly ranked against.

    With `apart`, only rows of other clusters count.
    """
    codes, clusters, scores = design.codes[rows], design.clusters[rows], scores[rows]
    masses = design.weights[rows] * np.equal.outer([0, 1], codes)
    below, totals = mass_below(scores, masses), masses.sum(axis=1, keepdims=True)
    if apart and design.is_clustered:
        own = np.stack([np.bincount(clusters, mass)[clusters] for mass in masses])
        by_cluster: Floats = (
            clusters * float(len(codes)) + np.unique(scores, return_inverse=True)[1]
        )
        below -= (
            mass_below(by_cluster, masses) - mass_below(clusters.astype(float), masses) + own / 2
        )
        totals = totals - own
    negatives, positives = np.divide(below, totals, out=np.zeros_like(below), where=totals > 0)
    placements: Floats = np.where(codes == 1, negatives, 1 - positives).clip(0, 1)
    return placements


def _pairs(design: Design, folds: Ints) -> Floats:
    """Each row's weight times that of the other class in its fold, outside its own cluster."""

    def opposed(groups: Ints) -> Floats:
        totals = [np.bincount(groups, design.weights * (design.codes == code)) for code in (1, 0)]
        return np.array(totals, float)[design.codes, groups]

    pairs: Floats = design.weights * (opposed(folds) - opposed(design.clusters)).clip(0)
    return pairs
