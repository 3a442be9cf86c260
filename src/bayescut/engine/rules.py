"""A rule for each resample of a batch."""

from dataclasses import dataclass

import numpy as np

from bayescut.core.types import Bools, Floats


@dataclass(frozen=True, eq=False)
class Rules:
    """Many rules of alternating classes.

    `cuts` is shaped (rules, cuts), and each row is ascending and padded with NaN. `low_is_positive`
    is shaped (rules,), and gives the class of each rule's lowest region.
    """

    cuts: Floats
    low_is_positive: Bools

    @classmethod
    def one(cls, cuts: tuple[float, ...], low_is_positive: bool) -> "Rules":
        return cls(np.array([cuts or (np.nan,)]), np.array([low_is_positive]))

    @property
    def first_cuts(self) -> tuple[float, ...]:
        """The cuts of the first rule, which in a batch of one is the estimate."""
        return tuple(self.cuts[0][~np.isnan(self.cuts[0])].tolist())

    @property
    def n_cuts(self) -> Floats:
        counts: Floats = np.sum(~np.isnan(self.cuts), axis=1)
        return counts

    @property
    def rising(self) -> Bools:
        """For each cut, whether the positive side is above it."""
        odd = np.arange(self.cuts.shape[1]) % 2 == 1
        rising: Bools = self.low_is_positive[:, None] == odd
        return rising

    def has_shape_of(self, others: "Rules") -> Bools:
        """Whether each rule has the same direction and number of cuts as the other."""
        alike: Bools = self.low_is_positive == others.low_is_positive
        alike &= self.n_cuts == others.n_cuts
        return alike

    def replaced(self, where: Bools, others: "Rules") -> "Rules":
        """These rules, with the others in their place on some rows."""
        width = max(self.cuts.shape[1], others.cuts.shape[1])
        mine, theirs = (
            np.pad(rules.cuts, [(0, 0), (0, width - rules.cuts.shape[1])], constant_values=np.nan)
            for rules in (self, others)
        )
        return Rules(
            np.where(where[:, None], theirs, mine),
            np.where(where, others.low_is_positive, self.low_is_positive),
        )

    def is_positive(self, values: Floats) -> Bools:
        """Each rule's call on each value."""
        called = np.repeat(self.low_is_positive[:, None], len(values), axis=1)
        for cuts in self.cuts.T:
            called ^= values >= cuts[:, None]
        return called

    def performance(self, below: Floats) -> tuple[Floats, Floats]:
        """Each rule's sensitivity and specificity, from the (2, rules, cuts) class CDFs at cuts."""
        low_side = np.diff(below, prepend=0, append=1)[..., ::2].sum(axis=2)
        negative, positive = np.where(self.low_is_positive, low_side, 1 - low_side)
        return positive, 1 - negative

    def nearest(self, targets: "Rules") -> Floats:
        """For each target cut, the nearest cut of each rule that faces the same way, or NaN.

        There is one target rule for all, or one for each.
        """
        alike = self.rising[:, None] == targets.rising[..., None]
        cuts = np.where(alike & ~np.isnan(targets.cuts[..., None]), self.cuts[:, None], np.nan)
        closest = np.fmin(np.abs(cuts - targets.cuts[..., None]), np.inf).argmin(axis=2)
        return np.take_along_axis(cuts, closest[..., None], axis=2)[..., 0]

    def matching(self, estimate: "Rules") -> Floats:
        """The counterpart of each cut of the estimate in each rule, or NaN."""
        return self.nearest(estimate)[:, : len(estimate.first_cuts)]
