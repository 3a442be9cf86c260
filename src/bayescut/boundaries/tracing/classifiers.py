"""A common interface to our models, scikit-learn's estimators and plain functions."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from bayescut.boundaries.models.arrays import label_order
from bayescut.boundaries.tracing import estimators
from bayescut.boundaries.tracing.answers import Answers, least_cost_rule
from bayescut.boundaries.tracing.trees import Trees
from bayescut.core.blocks import blocks
from bayescut.core.errors import Argument, InputError, between
from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.boundaries.models.base import Model
    from bayescut.boundaries.models.mixture import Mixture
    from bayescut.boundaries.models.truth import TrueModel


@dataclass(frozen=True, eq=False)
class Classifier:
    """Anything that classifies points, with what is known of it. What is not known is None.

    Attributes
    ----------
    call, classes
        `call` gives an index into `classes` for each row. A function's `classes` and `notes` fill
        as it is asked.
    scores, probabilities, margin
        Any numbers that lie behind the classes; P(class | x); and a two-class decision function.
    landmarks, extent, medians
        Points near which a small region is likely; each feature's range; and each one's median.
    truth, mixture, costs
        With a `truth`, the predicted class is the one of least expected cost under it and `costs`.
        `mixture` is that model if it is Gaussian.
    is_possible
        Where the true model has any density.
    trees
        The decision trees that it is made of.
    cells
        Gives equal rows only to points in one convex region of one class.
    answers
        How a plain function's answers are read.
    kind, is_named
        The kind of estimator, and whether its predictions have been matched to labels.
    prefix
        What a result puts before each class, such as "cluster ".
    """

    call: Callable[[Floats], Ints]
    classes: Sequence[Label]
    scores: Callable[[Floats], Floats | None]
    probabilities: Callable[[Floats], Floats] | None = None
    features: tuple[str, ...] | None = None
    landmarks: Floats | None = None
    extent: Floats | None = None
    mixture: "Mixture | None" = None
    costs: Floats | None = None
    trees: Trees | None = None
    cells: Callable[[Floats], Ints] | None = None
    answers: Answers | None = None
    notes: Sequence[str] = ()
    sources: tuple[Path, ...] = ()
    truth: "TrueModel | None" = None
    is_possible: Callable[[Floats], Bools] | None = None
    margin: Callable[[Floats], Floats] | None = None
    kind: str | None = None
    is_named: bool = False
    medians: Floats | None = None
    prefix: str = ""

    @property
    def names(self) -> list[Label]:
        """What a result calls each of the `classes`."""
        return self._prefixed(self.classes)

    @property
    def ordered_classes(self) -> list[Label]:
        """The `names`, sorted if they were matched, or found only as it was asked."""
        are_found = self.kind == "clusterer" or (self.answers and self.answers.are_labels)
        is_sorted = are_found or self.is_named
        return self._prefixed(label_order(self.classes) if is_sorted else self.classes)

    def _prefixed(self, labels: Sequence[Label]) -> list[Label]:
        return [f"{self.prefix}{label}" if self.prefix else label for label in labels]

    def deciding(
        self,
        call: Callable[[Floats], Ints],
        scores: Callable[[Floats], Floats],
        costs: Floats | None = None,
    ) -> "Classifier":
        """This one with another rule on its `scores`: that of least expected `costs`, if given."""
        trees = self.trees and self.trees.with_costs(costs)
        return replace(self, call=call, scores=scores, costs=costs, trees=trees)

    def decide(self, points: Floats) -> Ints:
        parts = [self.call(points[block]) for block in blocks(len(points))]
        return np.concatenate([np.empty(0, dtype=np.int64), *parts])


def as_classifier(
    source: Any, costs: Any = None, level: float | None = None, positive: Label | None = None
) -> Classifier:
    """The source's own rule, or the one that `costs`, or `level` and `positive`, make of it."""
    if costs is not None and level is not None:
        raise InputError(
            Argument("costs"),
            " and ",
            Argument("level"),
            " each say where the boundary lies. Give one of them.",
        )
    if positive is not None and level is None:
        raise InputError(Argument("positive"), " names the class that is traced: give level too.")
    if isinstance(source, type):
        raise InputError(f"{source.__name__} is a class. Make one, and fit it first.")
    if hasattr(source, "as_mixture"):
        classifier = _from_model(source)
    elif isinstance(source, Rule):
        classifier = _from_rule(source)
    elif kind := estimators.kind_of(source):
        classifier = _from_estimator(source, kind)
    elif callable(function := getattr(source, "predict", source)):
        answers = Answers(function, costs=costs, level=level, positive=positive)
        return Classifier(
            answers.codes, answers.classes, answers.scores, answers=answers, notes=answers.notes
        )
    else:
        raise InputError(
            "Give a model, a fitted classifier or a function of an (n, 2) array, "
            f"not a {type(source).__name__}."
        )
    if classifier.kind == "regressor" and costs is None and positive is None:
        return cut_at(classifier, 0.5 if level is None else level)
    if costs is None and level is None:
        return classifier
    # A level that could be a probability is never taken for one of the decision function.
    if level is not None and classifier.margin and not 0 < between("level", level, -np.inf) < 1:
        if positive is not None:
            raise InputError(Argument("positive"), " needs a level between 0 and 1, a probability.")
        return cut_at(classifier, level)
    if classifier.probabilities is None:
        fix = " For a level of its scores, pass its decision_function." if classifier.margin else ""
        raise InputError(f"costs and level need probabilities, and this has no predict_proba.{fix}")
    probabilities = classifier.probabilities
    matrix, calls, note = least_cost_rule(classifier.classes, costs, level, positive)
    cheapest = classifier.deciding(
        lambda points: (probabilities(points) @ matrix).argmin(axis=1), probabilities, matrix
    )
    return replace(cheapest, classes=calls, notes=[note])


def cut_at(classifier: Classifier, level: float) -> Classifier:
    """The second class where a regressor's prediction, or a decision function, is above a level."""
    margin, level = classifier.margin, between("level", level, -np.inf)
    assert margin is not None
    what = "prediction" if classifier.kind == "regressor" else "decision function"

    def call(points: Floats) -> Ints:
        if (values := margin(points)).ndim > 1:
            raise InputError("This has several outputs. For the largest one, pass its predict.")
        return (values > level).astype(np.int64)

    note = f"The second class is where the {what} is above {level:g}."
    return replace(classifier.deciding(call, margin), notes=[note])


def _from_model(model: "Model") -> Classifier:
    mixture, truth = mixture_of(model), truth_of(model)
    return Classifier(
        model.decide,
        model.classes,
        model.posterior,
        model.posterior,
        model.features,
        model.landmarks(),
        model.extent(),
        mixture,
        None if truth is None else truth.losses,
        sources=model.sources,
        truth=truth,
        kind=None if truth is model else "classifier",
        medians=getattr(model, "medians", None),
        is_possible=truth.is_possible if truth and not mixture else None,
    )


def mixture_of(model: "Model") -> "Mixture | None":
    """The Gaussian mixture that a model is, if any: its boundary and error can be proved."""
    with suppress(InputError):
        return model.as_mixture()
    return None


def truth_of(model: Any) -> "TrueModel | None":
    """The true model that this is, or that its fitted densities make."""
    if hasattr(model, "from_cube"):
        return cast("TrueModel", model)
    return mixture_of(model) if hasattr(model, "as_mixture") else None


def _from_rule(rule: Rule) -> Classifier:
    def call(points: Floats) -> Ints:
        return rule.is_positive(points[:, 0]).astype(np.int64)

    classes = rule.negative, rule.positive
    return Classifier(call, classes, lambda _: None, None, (rule.feature,), kind="classifier")


def _from_estimator(estimator: Any, kind: str) -> Classifier:
    estimators.check_fitted(estimator, kind)
    predict, score, probabilities = (
        estimators.asking(estimator, method)
        for method in ("predict", "decision_function", "predict_proba")
    )
    assert predict is not None
    answers = Answers(predict, classes=estimators.classes_of(estimator, kind))
    classes: Sequence[Label] = answers.classes
    margin: Any = score if len(classes) == 2 else None
    if kind == "regressor":
        classes, margin = (0, 1), answers.scores
    elif kind == "clusterer":
        answers.expect_labels()
    return Classifier(
        answers.codes,
        classes,
        score or probabilities or (lambda _: None),
        probabilities if kind == "classifier" else None,
        estimators.features_of(estimator),
        estimators.training_points(estimator),
        trees=estimators.trees_of(estimator),
        cells=estimators.neighbour_sets(estimator),
        margin=margin,
        kind=kind,
    )
