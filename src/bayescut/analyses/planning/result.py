"""A planned study."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.planning.basis import Basis
from bayescut.analyses.planning.options import Assumptions, StudyAim
from bayescut.analyses.planning.solving import achieved, limits
from bayescut.core.summary import Result, Summary, plain
from bayescut.core.types import FilePath
from bayescut.display.text import planning_wording
from bayescut.outcomes.binary.intervals import two_sided_z

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MULTIPLES = np.array([0.25, 0.5, 0.75, 1, 1.5, 2])


@dataclass(frozen=True)
class PlannedSize:
    """A study's size, its `total` with those who will be lost, and what it has `achieved`.

    That is the width of the interval, the power, or the mean loss.
    """

    cases: int
    controls: int
    total: int
    achieved: float


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SampleSize(Result):
    """The numbers of `cases` and `controls` that a study needs, as `sample_size` returns them.

    Attributes
    ----------
    given, pilot, basis
        What was stated, the pilot's result if there is one, and the figures taken from them.
    has_read_pilot
        Whether the pilot came as rows, and not as a result.
    leading
        The size of the class that was solved for.
    error
        For a loss, the simulation's standard error of the size's logarithm. Otherwise None.
    """

    aim: StudyAim
    given: Assumptions
    pilot: Cutpoint | None
    has_read_pilot: bool
    basis: Basis
    leading: int
    error: float | None

    @cached_property
    def size(self) -> PlannedSize:
        """What a loss has achieved is NaN here: `alternatives` measures it anew."""
        size = np.array(self.leading)
        value = math.nan if self.aim.loss else float(achieved(self.basis, self.aim, size))
        return self._sized(self.leading, value)

    def _sized(self, leading: int, value: float) -> PlannedSize:
        cases, controls = map(int, self.basis.sizes(np.array(leading)))
        total = math.ceil(round((cases + controls) / (1 - self.basis.lost), 6))
        return PlannedSize(cases, controls, total, value)

    @property
    def cases(self) -> int:
        return self.size.cases

    @property
    def controls(self) -> int:
        return self.size.controls

    @property
    def total(self) -> int:
        """How many to recruit, with those who will be lost."""
        return self.size.total

    @property
    def clusters(self) -> int | None:
        """How many clusters like the pilot's hold the total. None if it has none."""
        each = self.basis.rows_a_cluster
        return math.ceil(round(self.total / each, 6)) if each else None

    @property
    def total_interval(self) -> tuple[int, int] | None:
        """For a loss, where the total lies, allowing only for the error of the simulation."""
        if self.error is None:
            return None
        factor = math.exp(two_sided_z(self.aim.confidence_level) * self.error)
        return math.floor(self.total / factor), math.ceil(self.total * factor)

    @property
    def is_smallest(self) -> bool:
        """Whether the aim is met by the smallest study that is planned at all."""
        return self.leading <= limits(self.basis)[0]

    @cached_property
    def alternatives(self) -> tuple[PlannedSize, ...]:
        """From a quarter of the size to twice it. For a loss, the first use simulates them."""
        sizes = np.unique(np.rint(_MULTIPLES * self.leading).clip(*limits(self.basis))).astype(int)
        return tuple(
            map(self._sized, sizes.tolist(), achieved(self.basis, self.aim, sizes).tolist())
        )

    @property
    def arguments(self) -> dict[str, Any]:
        """The options of the plan that have a value."""
        options = {f.name: getattr(o, f.name) for o in (self.aim, self.given) for f in fields(o)}
        return {name: value for name, value in options.items() if value is not None}

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(planning_wording.cautions(self))

    def summary(self) -> Summary:
        return planning_wording.summary(self)

    def to_dict(self) -> dict[str, Any]:
        basis, method = self.basis, self.aim.method
        content: dict[str, Any] = plain(
            vars(self.size)
            | {
                "clusters": self.clusters,
                "total_interval": self.total_interval,
                "aim": self.aim.name,
                "measure": basis.measure,
                "assumed": basis.value,
                "prevalence": basis.prevalence,
                "design_effects": dict(
                    zip(("cases", "controls"), basis.design_effects, strict=True)
                ),
                "lost": basis.lost,
                "alternatives": None if self.aim.loss else self.alternatives,
                "settings": self.arguments | ({"method": method.name} if method else {}),
                "pilot": self.pilot,
                "notes": self.notes,
            }
        )
        return content

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the width, the power or the loss against the size of the study."""
        from bayescut.display.plots.planning import draw_plan

        return draw_plan(self, ax, label)

    def report(self, path: FilePath) -> None:
        """Write a report: one HTML file that needs no network."""
        from bayescut.display.report.planning import write_plan_report

        write_plan_report(self, path)
