"""What every classifier of ours offers, known or fitted."""

from abc import abstractmethod
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar
from warnings import warn

import numpy as np
import scipy
from numpy.typing import NDArray

from bayescut.boundaries.models.arrays import as_points, label_array
from bayescut.core.saved import write_saved
from bayescut.core.summary import Result
from bayescut.core.types import FilePath, Floats, Ints, Label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.boundaries.models.mixture import Mixture

DRAWN = 2.5e-4  # the tolerance of a boundary that is only drawn: under a pixel


class Model(Result):
    """A classifier.

    Attributes
    ----------
    classes
        The labels, in the order of the columns of `predict_proba`.
    features
        The features' names, in the order of the columns of `X`.
    sources
        The files that it was fitted to or loaded from. Nothing made from it is written over them.
    """

    kind: ClassVar[str]  # tells `load` what to build from a saved `to_dict()`
    classes: tuple[Label, ...]
    features: tuple[str, ...]
    sources: tuple[Path, ...] = ()

    @abstractmethod
    def log_scores(self, points: Floats) -> Floats:
        """log P(class | x) plus any constant of the row, as (n, classes). -inf is allowed.

        `points` is a checked (n, features) array.
        """

    @abstractmethod
    def extent(self) -> Floats:
        """The low and high of each feature, as (features, 2): the default window, less margins."""

    @abstractmethod
    def landmarks(self) -> Floats:
        """Points where a small region is likely, such as training points: tracing starts there."""

    @abstractmethod
    def as_mixture(self) -> "Mixture":
        """The Gaussian mixture that this model is. An `InputError` says why if it is none."""

    def decide(self, points: Floats) -> Ints:
        """The index of the class predicted at each checked point."""
        return np.asarray(self.log_scores(points).argmax(axis=1), dtype=np.int64)

    def posterior(self, points: Floats) -> Floats:
        """P(class | x) at each checked point, as (n, classes)."""
        return np.asarray(scipy.special.softmax(self.log_scores(points), axis=1))

    def predict(self, X: Any) -> NDArray[Any]:
        """Classify points.

        Parameters
        ----------
        X
            An (n, features) array, or a data frame whose columns are found by name.

        Returns
        -------
        numpy.ndarray
            The predicted label of each row.
        """
        return label_array(self.classes)[self.decide(as_points(X, self.features))]

    def predict_proba(self, X: Any) -> Floats:
        """Find the probability of each class at some points.

        Parameters
        ----------
        X
            An (n, features) array, or a data frame whose columns are found by name.

        Returns
        -------
        numpy.ndarray
            P(class | x), with a row for each point and a column for each of `classes`.
        """
        return self.posterior(as_points(X, self.features))

    @cached_property
    def disclosure(self) -> str:
        """What a saved copy would show of single rows, if anything. `save` warns of it."""
        return ""

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `bayescut.load` and `bayescut apply`."""
        write_saved(path, self.kind, self.to_dict(), self.sources)
        if self.disclosure:
            warn(self.disclosure, stacklevel=2)

    def plot(
        self, ax: "Axes | None" = None, *, points: Any = None, window: Any = None, **options: Any
    ) -> "Axes":
        """Draw the regions and their boundary, with `points=(X, y)` if given.

        On one feature, known densities are drawn with their cuts, and the error is shaded. Other
        options are those of `Boundary.plot`. For a slice of your own, use `bayescut.boundary`.
        """
        from bayescut.boundaries.tracing.boundary import boundary

        tolerance = DRAWN if len(self.features) > 1 else None
        edge = boundary(self, window, tolerance=tolerance, points=points)
        return edge.plot(ax, points=None if edge.points else points, **options)
