"""Reading the trees of a fitted scikit-learn classifier into one table of nodes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bayescut.core.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all the trees, numbered through. A leaf has -1 as its `left` and `right`.

    A row goes left at a node if its `feature`, once the row has been through `scale` and rounded
    to `precision`, is at most the `threshold`. `votes` is (classes, nodes): the predicted class is
    the one whose votes, summed over the leaves that a row reaches and added to its `start`, are
    the most. It is None where the prediction is some other function of those leaves.
    """

    roots: Ints
    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    votes: Floats | None
    precision: type[np.floating[Any]]
    scale: Callable[[Floats], Floats] = np.asarray
    start: Floats | float = 0.0
    are_probabilities: bool = False  # the votes add up to a multiple of the classes' probabilities

    def with_costs(self, costs: Floats | None) -> "Trees":
        """The trees of the rule of least expected cost, or with None, of any other rule."""
        if costs is None or self.votes is None or not self.are_probabilities:
            return replace(self, votes=None, start=0.0)
        return replace(self, votes=-costs.T @ self.votes, start=0.0, are_probabilities=False)

    def leaves(self, row: Floats) -> Ints:
        """The leaf of each tree that one row reaches."""
        row, nodes = self.scale(row[None])[0].astype(self.precision), self.roots.copy()
        while len(inner := nodes[is_inner := self.left[nodes] >= 0]):
            goes_left = row[self.feature[inner]] <= self.threshold[inner]
            nodes[is_inner] = np.where(goes_left, self.left[inner], self.right[inner])
        return nodes

    def cuts(self, corners: Floats) -> Floats:
        """Where each node splits its feature, as a proportion of the way between two rows.

        A split that sends all the rows between them left is at inf, and right at -inf.
        """
        low, high = self.scale(corners)[:, self.feature]
        cuts = np.where(low.astype(self.precision) <= self.threshold, np.inf, -np.inf)
        return np.asarray(np.divide(self._edges() - low, high - low, out=cuts, where=high > low))

    def between_cuts(self, low: float, high: float) -> Floats:
        """On one feature, a value in each interval from `low` to `high` that no split crosses."""
        cuts = self.cuts(np.array([[low], [high]]))[self.left >= 0]
        ends = np.union1d(cuts.clip(0, 1), [0, 1])
        return np.asarray(low + (high - low) * (ends[1:] + ends[:-1]) / 2)

    def _edges(self) -> Floats:
        """Where each node's split lies before rounding: midway between two rounded values."""
        below = self.threshold.astype(self.precision)
        below = np.where(below > self.threshold, np.nextafter(below, -np.inf), below)
        return np.asarray((below.astype(np.float64) + np.nextafter(below, np.inf)) / 2)


class _Tree(NamedTuple):
    """One tree's columns of `Trees`, with its own nodes numbered from 0."""

    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    votes: Floats


def of_forest(members: list[Any], scale: Callable[[Floats], Floats]) -> Trees:
    """Classification trees, each of which votes with the class proportions in its leaf."""
    read = [_read(member.tree_, member.tree_.value[:, 0].T) for member in members]
    trees = replace(_joined(read, np.float32, scale), are_probabilities=True)
    if (votes := trees.votes) is None or (votes[:, trees.left < 0] % 1).any():
        return trees
    # Whole votes add up with no rounding, so a tie is exact. It goes to the earlier class.
    return replace(trees, start=-np.arange(len(votes)) / len(votes))


def of_boosting(
    model: Any, scale: Callable[[Floats], Floats], score: Callable[[Floats], Floats]
) -> Trees:
    """Boosted trees, each of which adds to one class's score. `score` is the decision function.

    Of two classes only the second has trees, and the score of the first is 0.
    """
    classes = np.eye(len(model.classes_))[:, :, None]
    own = classes[1:] if len(classes) == 2 else classes
    if hasattr(model, "estimators_"):
        read = [
            _read(member.tree_, column * model.learning_rate * member.tree_.value.ravel())
            for stage in model.estimators_
            for member, column in zip(stage, own, strict=True)
        ]
        trees = _joined(read, np.float32, scale)
    else:
        read = [
            _read_binned(member.nodes, column)
            for stage in model._predictors
            for member, column in zip(stage, own, strict=True)
        ]
        trees = _joined(read, np.float64, scale)
    # Boosting starts from a constant score: what the trees leave unexplained at any one row.
    row, votes = np.zeros(model.n_features_in_), trees.votes
    assert votes is not None
    start = score(row[None]).ravel() @ own[:, :, 0] - votes[:, trees.leaves(row)].sum(axis=1)
    return replace(trees, start=start)


def _read(tree: Any, votes: Floats) -> _Tree:
    return _Tree(tree.feature, tree.threshold, tree.children_left, tree.children_right, votes)


def _read_binned(nodes: Any, column: Floats) -> _Tree:
    """A tree of histogram-based boosting, which is stored as a structured array."""
    left, right = (np.where(nodes["is_leaf"], -1, nodes[s].astype(int)) for s in ("left", "right"))
    return _Tree(nodes["feature_idx"], nodes["num_threshold"], left, right, column * nodes["value"])


def _joined(
    trees: list[_Tree], precision: type[np.floating[Any]], scale: Callable[[Floats], Floats]
) -> Trees:
    sizes = np.array([len(tree.left) for tree in trees])
    roots = sizes.cumsum() - sizes
    feature, threshold, left, right, votes = (
        np.concatenate(column, axis=-1) for column in zip(*trees, strict=True)
    )
    left, right = (np.where(side < 0, -1, side + roots.repeat(sizes)) for side in (left, right))
    return Trees(roots, feature.clip(0), threshold, left, right, votes, precision, scale)
