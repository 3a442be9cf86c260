"""The mixture of The Elements of Statistical Learning, drawn afresh."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayescut.boundaries.models.mixture import Mixture
from bayescut.core.errors import between, whole_number
from bayescut.core.limits import MAX_CENTRES, MAX_CLASSES
from bayescut.core.options import documented, option, sort_options
from bayescut.core.seeds import as_seed
from bayescut.core.types import Seed

_COLOURS = ("blue", "orange")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The numbers in the book's recipe."""

    centres: Any = option(
        10,
        "The number of centres in each class. There are 2 classes, unless the option `classes` "
        "gives another number. The command also takes a file of centres, with two features and a "
        "label.",
    )
    variance: float = option(0.2, "The variance of each feature about a centre.")


@documented(Recipe)
def esl_mixture(rng: Seed = 0, *, classes: int = 2, **options: Any) -> Mixture:
    """Draw a random Gaussian mixture, as The Elements of Statistical Learning does.

    The blue centres come from N((1, 0), I) and the orange ones from N((0, 1), I). A point picks
    one of its class's centres at random and adds N(0, variance * I).

    Parameters
    ----------
    rng
        The seed.
    classes
        The number of classes. More than two are numbered from 1, and their centres are drawn around
        the corners of a regular polygon whose neighbours are as far apart as (1, 0) and (0, 1).
    {options}

    Returns
    -------
    Mixture
        The true model. Its `sample` draws points from it.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, section 2.3.3.

    Examples
    --------
    By default there are two classes, with ten centres each.

    >>> model = esl_mixture(rng=1)
    >>> model.classes, model.means.shape
    (('blue', 'orange'), (20, 2))
    """
    [recipe] = sort_options(options, Recipe)
    centres = whole_number("centres", recipe.centres, 1, MAX_CENTRES)
    classes = whole_number("classes", classes, 2, MAX_CLASSES)
    variance = between("variance", recipe.variance)
    angles = 2 * np.pi * np.arange(classes) / classes - np.pi / 4
    radius = np.sqrt(0.5) / np.sin(np.pi / classes)
    homes = 0.5 + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    noise = np.random.default_rng(as_seed(rng)).standard_normal((classes * centres, 2))
    names = np.array(_COLOURS) if classes == 2 else np.arange(1, classes + 1)
    return Mixture(homes.repeat(centres, axis=0) + noise, variance, names.repeat(centres))
