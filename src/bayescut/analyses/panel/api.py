"""`bayescut.panel`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.panel.fitting import Learner, Linear, clear_of_rows, shortened
from bayescut.analyses.panel.folds import FoldedRows, cross_validate, placements_among
from bayescut.analyses.panel.inputs import load_candidates
from bayescut.analyses.panel.options import PanelSettings
from bayescut.analyses.panel.performance import Judged
from bayescut.analyses.panel.result import MarkerPanel, PanelMember
from bayescut.analyses.screen.inputs import as_stated
from bayescut.analyses.screen.options import FeatureOptions
from bayescut.core.options import documented, sort_options
from bayescut.core.types import Floats
from bayescut.display.text import panel_wording
from bayescut.engine.rules import Rules
from bayescut.io.roles import RowOptions
from bayescut.rules.formula import Formula
from bayescut.rules.panel import PanelRule

_OPTIONS = FeatureOptions, RowOptions, PanelSettings


@documented(*_OPTIONS)
def panel(X: Any, y: Any, *, data: Any = None, **options: Any) -> MarkerPanel:
    """Combine markers into one score, cut it, and validate all of that together.

    The score is the log odds of a logistic regression with a ridge penalty. Cross-validation
    repeats the choice of markers, the penalty, the fit and the cut without each fold.

    Parameters
    ----------
    X
        A 2-D array, a frame or a file; or, with `data`, names of its columns.
    y
        Two classes or the name of their column, or a `Survival` with a horizon.
    data
        The frame or file that holds the columns named in `X` and `y`.
    {options}

    Examples
    --------
    >>> rng = np.random.default_rng(1)
    >>> y = np.arange(400) < 150
    >>> found = panel({name: rng.normal(y * 0.8) for name in "abc"}, y)
    >>> low, high = found.metrics["auc"].interval  # the best score has an AUC of 0.836
    >>> low < 0.836 < high, found.gain.interval[0] > 0
    (True, True)
    """
    features, rows, settings = sort_options(options, *_OPTIONS)
    given = {"X": X, "y": y, "data": data} | vars(features) | vars(rows) | settings.cost_columns
    stated = {name: as_stated(name, value) for name, value in given.items()}
    learner = Learner.of(load_candidates(given, settings))
    return _panel(learner, settings.without_columns(), stated)


def _panel(learner: Learner, settings: PanelSettings, stated: Mapping[str, Any]) -> MarkerPanel:
    candidates = learner.candidates
    fit, rival = learner.fit(learner.everyone, settings.max_markers)
    formula, values = learner.formula(fit), candidates.values[fit.columns]
    scores = formula.scores(values)
    own = Cutpoint.search(candidates.study(scores), settings.of_the_cut)
    cuts = tuple(clear_of_rows(cut, scores) for cut in own.cuts)
    own = replace(own, rule=own.study.rule(Rules.one(cuts, own.rule.low_is_positive)))
    held = cross_validate(learner, own.study, settings)
    is_base = bool(settings.base)
    apparent = _auc(learner, fit.scores), _auc(learner, rival.scores)
    judged = Judged(own, held, apparent, np.inf if is_base else _lead(learner))
    sources = candidates.sources
    own = replace(own, measure=judged.performance, test=judged.significance)
    rule = replace(own.rule, caution=panel_wording.caution(own), sources=sources)
    own = replace(own, rule=rule, selection=panel_wording.FITTED)
    return MarkerPanel(
        rule=PanelRule(
            shortened(formula, values, rule), own.rule, candidates.given, sources=sources
        ),
        gain=judged.gain(
            replace(learner.formula(rival), digits=6),
            is_base,
            float(held.rivals[rival.columns].min()),
        ),
        members=tuple(sorted(_members(learner, fit, formula, held), key=lambda m: -abs(m.per_sd))),
        penalty=fit.ridge.penalty,
        n_candidates=len(candidates.terms),
        skipped=candidates.skipped,
        on_score=own,
        held_out=held,
        settings=settings,
        given=stated,
    )


def _auc(learner: Learner, scores: Floats) -> float:
    """The positives' mean placement, rounded so that a perfect score has exactly 1."""
    design, is_positive = learner.design, learner.is_positive
    placements = placements_among(scores, design, learner.everyone)
    return round(float(np.average(placements, weights=design.weights * is_positive)), 14)


def _lead(learner: Learner) -> float:
    """DeLong's z of the best single marker over the next, each in its own direction."""
    design, everyone = learner.design, learner.everyone
    order, _, sides = learner.ranking(everyone)
    best, second = (
        placements_among(learner.ranks[i] * sides[i], design, everyone) for i in order[:2]
    )
    weights = design.weights / np.bincount(design.codes, design.weights)[design.codes]
    lead = float(weights @ (best - second)) / 2
    variance = design.variance(weights * (best - second - lead), everyone)
    return lead / variance**0.5 if variance else 0


def _members(
    learner: Learner, fit: Linear, formula: Formula, held: FoldedRows
) -> Iterator[PanelMember]:
    aucs = learner.ranking(learner.everyone)[1]
    for term, column, slope in zip(formula.terms, fit.columns, fit.ridge.slopes, strict=True):
        figures = term.coefficient, float(slope), float(aucs[column]), float(held.chosen[column])
        yield PanelMember(term.marker, str(term), *figures)
