"""A weighted average of the probabilities of several models."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bayescut.boundaries.models.arrays import entry
from bayescut.boundaries.models.gaussians import log_sum, normalised
from bayescut.boundaries.models.mixture import Mixture
from bayescut.boundaries.models.process import Surface
from bayescut.boundaries.models.warps import Warp
from bayescut.core.errors import InputError, choose
from bayescut.core.summary import plain
from bayescut.core.types import Floats, Ints

_ROUNDING = 1e-8  # in a probability, and in the sum of the weights


class Member(NamedTuple):
    """A model of the warped features, and its share of the average."""

    weight: float
    warp: Warp
    model: Mixture | Surface


@dataclass(frozen=True, eq=False)
class Blend:
    """The members' mean posterior. `offsets` restore the priors of classes that were thinned.

    It is `summarised` unless it comes from a file of version 1, whose kernels lie at rows.
    """

    kind: ClassVar[str] = "blend"

    members: tuple[Member, ...]
    offsets: Floats
    summarised: bool = True

    def log_scores(self, points: Floats) -> Floats:
        terms = [normalised(m.log_scores(warp(points))) + np.log(w) for w, warp, m in self.members]
        return log_sum(np.array(terms)) + self.offsets

    def decide(self, points: Floats) -> Ints:
        """The most probable class. A point is settled once the members left cannot overturn it."""
        calls, rows = np.empty(len(points), dtype=np.int64), np.arange(len(points))
        sums, left = np.zeros((len(self.offsets), len(points))), 1 + _ROUNDING
        factors = np.exp(self.offsets - self.offsets.max())[:, None]
        for weight, warp, model in sorted(self.members, key=lambda member: -member.weight):
            sums += weight * np.exp(normalised(model.log_scores(warp(points[rows])))).T
            left -= weight
            calls[rows] = (sums * factors).argmax(axis=0)
            is_open = ((sums + left) * factors >= (sums * factors).max(axis=0)).sum(axis=0) != 1
            rows, sums = rows[is_open], sums[:, is_open]
            if not len(rows):
                return calls
        calls[rows] = self.log_scores(points[rows]).argmax(axis=1)
        return calls

    def landmarks(self) -> Floats:
        return np.vstack([warp.inverse(model.landmarks()) for _, warp, model in self.members])

    def to_dict(self) -> dict[str, Any]:
        members = [
            {"kind": model.kind, "weight": weight, "warp": plain(warp)} | plain(model)
            for weight, warp, model in self.members
        ]
        return {"members": members, "offsets": self.offsets.tolist(), "summarised": self.summarised}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], d: int, classes: int) -> "Blend":
        builders: dict[str, Any] = {"mixture": load_mixture, "surface": Surface.from_dict}
        members = tuple(
            Member(
                float(entry(member, "weight", positive=True)),
                Warp.from_dict(member["warp"], d),
                choose("kind of member", member["kind"], builders)(member, d, classes),
            )
            for member in saved["members"]
        )
        if abs(sum(member.weight for member in members) - 1) > 1e-9:
            raise InputError("The weights of the members must add up to 1.")
        return cls(members, entry(saved, "offsets", classes), saved.get("summarised") is True)


def load_mixture(saved: Mapping[str, Any], d: int, classes: int) -> Mixture:
    """A saved mixture that is part of a model with `d` features."""
    model = Mixture.from_dict(saved)
    if (len(model.features), len(model.classes)) != (d, classes):
        raise InputError(f"The mixture must have {d} features and {classes} classes.")
    return model
