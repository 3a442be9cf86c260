"""The classifiers whose disagreement makes the band: posterior draws, or bootstrap refits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from bayescut.boundaries.models.training import (
    ClassifierPosterior,
    Ensemble,
    MethodFit,
    Reweighting,
    Scorer,
    Training,
)
from bayescut.core.types import Floats, Ints

_RESAMPLED_ROWS = 10_000
_RAREST_ROWS = 200  # no class is subsampled below this
_A_JOB = 5
_WEIGHTS_A_JOB = 1 << 24
_MOST_A_JOB = 100

Generators: TypeAlias = Sequence[np.random.Generator]


@dataclass(frozen=True, eq=False)
class Replicas:
    """`make` turns a generator for each replica into ensembles. It is best given `batch` at once.

    `rows` is the size of a resample, and None for draws from a posterior.
    """

    make: Callable[[Generators], Iterator[Ensemble]]
    rows: int | None
    batch: int = _A_JOB

    @classmethod
    def of(cls, training: Training, answer: MethodFit) -> "Replicas":
        uncertainty = answer.uncertainty
        if isinstance(uncertainty, ClassifierPosterior):
            return cls(partial(_one_by_one, uncertainty.draw), None)
        order = training.order
        if isinstance(uncertainty, Reweighting):
            batch = int(np.clip(_WEIGHTS_A_JOB // uncertainty.counts.size, 1, _MOST_A_JOB))
            return cls(partial(_reweighted, uncertainty, order), len(training), batch)
        fraction = max(_RESAMPLED_ROWS / len(training), _RAREST_ROWS / training.counts.min())
        sizes = [round(len(own) * min(fraction, 1)) for own in training.strata]
        refit = partial(_refitted, training, uncertainty, sizes)
        return cls(partial(_one_by_one, refit), sum(sizes))


def _one_by_one(
    draw: Callable[[np.random.Generator], Scorer], generators: Generators
) -> Iterator[Ensemble]:
    return (partial(_alone, draw(random)) for random in generators)


def _alone(scorer: Scorer, points: Floats) -> Ints:
    return np.asarray(scorer.log_scores(points).argmax(axis=1)[None])


def _refitted(
    training: Training,
    refit: Callable[[Training], Scorer],
    sizes: Sequence[int],
    random: np.random.Generator,
) -> Scorer:
    rows = np.concatenate(list(map(random.choice, training.strata, sizes)))
    return refit(training.take(np.sort(rows)))


def _reweighted(
    model: Reweighting, order: Sequence[int], generators: Generators
) -> Iterator[Ensemble]:
    counts = np.zeros((len(generators), *model.counts.shape), dtype=np.float32)
    for code in order:
        places = np.arange(len(model.counts)).repeat(model.counts[:, code])  # of each row
        for own, random in zip(counts, generators, strict=True):
            own[:, code] = np.bincount(random.choice(places, len(places)), minlength=len(own))
    yield partial(model.calls, np.ascontiguousarray(counts.transpose(1, 2, 0)))
