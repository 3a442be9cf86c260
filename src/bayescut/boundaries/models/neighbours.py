"""The vote of the k nearest neighbours."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
import scipy

from bayescut.boundaries.models.arrays import entry
from bayescut.boundaries.models.training import MethodFit, Reweighting, Training
from bayescut.core.blocks import IN_MEMORY, blocks
from bayescut.core.errors import InputError, whole_number
from bayescut.core.limits import MAX_CELLS
from bayescut.core.summary import plain
from bayescut.core.types import Floats, Ints

_TIE = 1e-9  # distances this close, relatively, differ only by the rounding of their units
_JUDGED_ROWS = 5000
_MANY = 20  # neighbours, past which a point's vote says much about the points around it
_GROUP = 12  # points that one search may settle
_GROUPED_FEATURES = 3
_CHOICES = (1, 3, 5, 7, 11, 15, 21, 31, 45, 65, 95, 141, 201)


@dataclass(frozen=True)
class Knn:
    """The k-nearest-neighbour classifier with its options, to give to `fit` as `method`.

    Rows that tie for the last places share them, so the order of the rows decides nothing. A tied
    vote goes to the class of the nearest row.

    Parameters
    ----------
    k
        The number of neighbours. By default, the one with the best leave-one-out Brier score.
    standardize
        Divide each feature by its standard deviation. Turn this off only where all the features
        have the same unit.

    Examples
    --------
    Two of the three rows nearest to 7 are of class b.

    >>> import bayescut as bc
    >>> model = bc.fit([[0], [1], [2], [8], [9]], list("aaabb"), method=bc.Knn(3))
    >>> model.predict_proba([[7]]).round(2).tolist()
    [[0.33, 0.67]]
    """

    k: int | None = None
    _: KW_ONLY
    standardize: bool = True

    def __post_init__(self) -> None:
        if self.k is not None:
            whole_number("k", self.k, 1, MAX_CELLS)

    def __call__(self, training: Training) -> MethodFit:
        k = int(self.k or _best_k(self._store(training, 1), training))
        settings = {"k": k} if self.standardize else {"k": k, "standardize": False}
        model = self._store(training, k)
        if k <= _MANY:
            return MethodFit(model, partial(self._store, k=k), settings)
        uncertainty = Reweighting(model.counts.astype(np.int64), model.reweighted_calls)
        return MethodFit(model, uncertainty, settings)

    def _store(self, training: Training, k: int) -> "Neighbours":
        # Equal rows lie together, and are stored once.
        is_new = np.append(True, (training.values[1:] != training.values[:-1]).any(axis=1))
        counts = np.zeros((is_new.sum(), len(training.classes)))
        np.add.at(counts, (is_new.cumsum() - 1, training.codes), 1)
        spread = training.spread if self.standardize else np.ones_like(training.spread)
        return Neighbours(training.values[is_new], counts, spread, min(k, len(training)))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Distinct points, and how many rows of each class lie at each."""

    kind: ClassVar[str] = "neighbours"

    points: Floats
    counts: Floats
    spread: Floats
    k: int

    def log_scores(self, points: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.settled_votes(points, [self.k])[0]))

    def landmarks(self) -> Floats:
        return self.points[:: max(self.k // _MANY, 1)]  # regions grow with k

    def decide(self, points: Floats) -> Ints:
        """The class with the most votes. Away from the boundary, one search serves many points."""
        calls, order = np.full(len(points), -1), np.arange(len(points))
        if self.k > _MANY and points.shape[1] <= _GROUPED_FEATURES and len(points) > 50 * _GROUP:
            scaled = self._scaled(points)
            order = scipy.spatial.KDTree(scaled, leafsize=_GROUP // 2).indices
            groups = np.resize(order, (-(-len(points) // _GROUP), _GROUP))
            for part in blocks(len(groups), 12 * self.k * self.counts.shape[1], IN_MEMORY):
                calls[groups[part]] = self._sure_calls(scaled[groups[part]])
        rest = order[calls[order] < 0]  # near points in a row search the same part of the tree
        calls[rest] = self.log_scores(points[rest]).argmax(axis=1)
        return calls

    def _sure_calls(self, groups: Floats) -> Ints:
        """For scaled points as (groups, points, features), the calls that are proved, or else -1.

        From a group's centre, let one class reach more than k / 2 rows at the distance a, and the
        others together reach k / 2 at b. That class wins at every point within (b - a) / 2.
        """
        centres, each = groups.mean(axis=1), np.arange(len(groups))
        width = min(5 * self.k // 2, len(self.points))
        distances, near = (part.reshape(len(each), -1) for part in self._tree.query(centres, width))
        leader = self.counts[near[:, : self.k]].sum(axis=1).argmax(axis=1)
        own = self.counts[near, leader[:, None]]
        short = (own.cumsum(axis=1) <= self.k / 2).sum(axis=1)
        behind = ((self._sizes[near] - own).cumsum(axis=1) < self.k / 2).sum(axis=1)
        a, b = distances[each, np.minimum([short, behind], width - 1)]
        offsets = np.linalg.norm(groups - centres[:, None], axis=2)
        return np.where(offsets < (b * (1 - 10 * _TIE) - a)[:, None] / 2, leader[:, None], -1)

    def reweighted_calls(self, counts: Floats, points: Floats) -> Ints:
        """The calls, as (resamples, points), when each point's neighbours have other `counts`.

        Refitting would also move the edge of the neighbourhood, which matters little for large k.
        """
        calls = np.empty((counts.shape[2], len(points)), dtype=np.int64)
        for rows, distances, near in self._search(
            points, np.arange(len(points)), self.k + 1, [self.k]
        ):
            weights, near = self._weights(distances, near, self.k)
            layout = weights.ravel(), near.ravel(), near.shape[1] * np.arange(len(near) + 1)
            votes = scipy.sparse.csr_array(layout, (len(near), len(self.points)), dtype=np.float32)
            resampled = (votes @ counts.reshape(len(counts), -1)).reshape(-1, *counts.shape[1:])
            # A tied vote goes the way of the model's own.
            calls[:, rows] = (resampled + _TIE * (votes @ self.counts)[..., None]).argmax(axis=1).T
        return calls

    def settled_votes(self, points: Floats, ks: Sequence[int]) -> Floats:
        """`votes`, in which the nearest row weighs just enough more to settle a tie."""
        votes = self.votes(points, [*ks, 1])
        return np.asarray(votes[:-1] + _TIE * votes[-1])

    def votes(self, points: Floats, ks: Sequence[int]) -> Floats:
        """Each class's votes at each point for each k, as (ks, n, classes)."""
        votes = np.empty((len(ks), len(points), self.counts.shape[1]))
        for rows, distances, near in self._search(points, np.arange(len(points)), max(ks) + 1, ks):
            for own, k in zip(votes, ks, strict=True):
                weights, voters = self._weights(distances, near, k)
                own[rows] = np.transpose([np.vecdot(weights, c[voters]) for c in self._columns])
        return votes

    def _search(
        self, points: Floats, rows: Ints, width: int, ks: Sequence[int]
    ) -> Iterator[tuple[Ints, Floats, Ints]]:
        """Blocks of rows with their nearest points, widened until no tie is cut short."""
        width = min(width, len(self.points))
        for part in blocks(len(rows), 8 * width, IN_MEMORY):  # a tally makes some eight arrays
            block = rows[part]
            found = self._tree.query(self._scaled(points[block]), width)
            distances, near = (part.reshape(len(block), width) for part in found)
            yield block, distances, near
            if width < len(self.points):
                is_cut = distances[:, -1] <= distances[:, max(ks) - 1] * (1 + _TIE)
                yield from self._search(points, block[is_cut], 2 * width, ks)

    def _weights(self, distances: Floats, near: Ints, k: int) -> tuple[Floats, Ints]:
        """The share of a vote that each row at the `near` points has, and the points with any."""
        if self._is_plain and k < near.shape[1]:
            is_tied = distances[:, k] <= distances[:, k - 1] * (1 + _TIE)
            if not is_tied.any():
                return np.ones((len(near), k)), near[:, :k]
        # Ties reach no further than the last column in which some row has one.
        reach = distances[:, min(k, near.shape[1]) - 1, None] * (1 + _TIE)
        width = int((distances <= reach).any(axis=0).sum())
        distances, near = distances[:, :width], near[:, :width]
        sizes = self._sizes[near]
        last = (sizes.cumsum(axis=1) >= k).argmax(axis=1)
        radius = distances[np.arange(len(near)), last, None]
        inside = distances < radius * (1 - _TIE)
        tied = ~inside & (distances <= radius * (1 + _TIE))
        share = (k - (sizes * inside).sum(axis=1)) / (sizes * tied).sum(axis=1)
        return inside + tied * share[:, None], near

    def _scaled(self, points: Floats) -> Floats:
        # Further off, squared distances would overflow.
        return np.asarray(np.clip((points - self._centre) / self.spread, -1e150, 1e150))

    @cached_property
    def _centre(self) -> Floats:
        return np.asarray(np.median(self.points, axis=0))

    @cached_property
    def _sizes(self) -> Floats:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def _is_plain(self) -> bool:
        """Whether each point is one row."""
        return bool((self._sizes == 1).all())

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.counts.T)

    @cached_property
    def _tree(self) -> Any:
        return scipy.spatial.KDTree(self._scaled(self.points), leafsize=32, balanced_tree=False)

    def to_dict(self) -> dict[str, Any]:
        arrays = {"points": self.points, "counts": self.counts.astype(int), "spread": self.spread}
        return {name: array.tolist() for name, array in arrays.items()} | {"k": plain(self.k)}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], d: int, classes: int) -> "Neighbours":
        points = entry(saved, "points", None, d)
        counts = entry(saved, "counts", len(points), classes)
        if (counts < 0).any() or (counts % 1).any() or not counts.any(axis=1).all():
            raise InputError("counts must be whole numbers of rows, and each point needs a row.")
        k = whole_number("k", saved["k"], 1, int(counts.sum()))
        return cls(points, counts, entry(saved, "spread", d, positive=True), k)


def _best_k(model: Neighbours, training: Training) -> int:
    """The number of neighbours with the least leave-one-out Brier score."""
    ks = np.array([k for k in _CHOICES if k <= len(training) // 2])
    rows = np.sort(np.random.default_rng(0).permutation(len(training))[:_JUDGED_ROWS])
    truth = np.eye(len(training.classes))[training.codes[rows]]
    # A row is its own nearest neighbour: ask for one more, and take its vote out.
    votes = np.maximum(model.votes(training.values[rows], (ks + 1).tolist()) - truth, 0)
    brier = ((votes / votes.sum(axis=2, keepdims=True) - truth) ** 2).mean(axis=(1, 2))
    return int(ks[brier.round(9).argmin()])
