"""The default method: Bayesian mixtures and Gaussian processes, averaged by how well they predict.

Mixtures learn from where the rows lie as well as from their labels, and win where classes are
clusters. A Gaussian process learns from the labels alone, and wins elsewhere.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
import scipy

from bayescut.boundaries.models import gibbs, process, relevance
from bayescut.boundaries.models.blend import Blend, Member
from bayescut.boundaries.models.densities import left_out_kernels
from bayescut.boundaries.models.gaussians import normalised
from bayescut.boundaries.models.gibbs import MixtureFamily, MixturePosterior
from bayescut.boundaries.models.mixture import Mixture
from bayescut.boundaries.models.process import Process
from bayescut.boundaries.models.summaries import FEWEST_ROWS
from bayescut.boundaries.models.threads import one_thread
from bayescut.boundaries.models.training import (
    ClassifierPosterior,
    Components,
    MethodFit,
    Training,
    merge,
)
from bayescut.boundaries.models.variational import Surfaces
from bayescut.boundaries.models.warps import Warp
from bayescut.core.progress import track
from bayescut.core.types import Floats

T = TypeVar("T")

_FAMILIES = (
    MixtureFamily(1, tied=True),
    MixtureFamily(1, tied=False),
    MixtureFamily(2, tied=True),
    MixtureFamily(4, tied=True, prior_rows=2),
    MixtureFamily(5, tied=False, concentration=2, prior_rows=2),
    MixtureFamily(10, tied=True, concentration=20, prior_rows=26),
)
_MIXTURE_FEATURES = 30  # with more, a class is one Gaussian
_SWEEPS = 60
_SEARCHED_ROWS = 2000
_FITTED_CELLS = 400_000  # rows times classes
_KEPT_COMPONENTS = 64  # in a class
_TEMPER = 0.5  # multiplies differences of leave-one-out log-likelihood, which are noisy
_WARP_PENALTY = 4.0  # in log-likelihood, because the transformation was chosen on the same rows
_BACKGROUND_ROWS = 0.2
_NEGLIGIBLE = 0.02
_LEAST_PROCESS_DRAWS = 0.2  # see benchmarks/fit_coverage.py


@dataclass(frozen=True, eq=False)
class _Candidates:
    """Everything fitted to one set of rows. The mixtures all use `warp`.

    `lead` is how much better the mixtures describe the rows than a kernel density does.
    """

    training: Training
    warp: Warp
    mixtures: dict[MixtureFamily, MixturePosterior]
    processes: list[tuple[Warp, Process]]
    lead: float


def auto(training: Training) -> MethodFit:
    """Search on a sample of the rows, and fit what predicts well to them all."""
    fitted = training.capped(_FITTED_CELLS // len(training.classes))
    with one_thread():
        candidates = _search(fitted.capped(_SEARCHED_ROWS))
        if len(fitted) > len(candidates.training):
            candidates = _refit(_leading(candidates, 2), fitted)
    share = _mixtures_share(candidates)
    settings = {"weight_of_mixtures": round(share, 2)}
    if len(fitted) < len(training):
        settings["rows_fitted"] = len(fitted)
    thinning = training.counts / fitted.counts
    left_out = np.tensordot([share, 1 - share], _left_out(candidates), 1) * thinning
    posterior = ClassifierPosterior(
        partial(_sampler, candidates, share, np.log(thinning)),
        fitted,
        thinning[fitted.codes],
        left_out / left_out.sum(axis=1, keepdims=True),
    )
    return MethodFit(_blend(candidates, share, np.log(thinning)), posterior, settings)


def _search(training: Training) -> _Candidates:
    """Fit every family of mixtures, and the processes, to raw and to transformed features."""
    is_narrow = len(training.features) <= _MIXTURE_FEATURES
    families = [family for family in _FAMILIES if family.size == 1 or is_narrow]
    warps = [warp for warp in (Warp.straight(training), Warp.bent(training)) if warp]
    # One family of medium size decides whether the mixtures use the transformed features.
    pilot = families[len(families) // 2]
    trials = {warp: _sample(warp.apply(training), pilot) for warp in warps}
    fits = [
        (_own(trials[w].left_out, training) + w.log_slope(training.values)).sum() for w in warps
    ]
    warp = warps[-1] if fits[-1] > fits[0] + _WARP_PENALTY else warps[0]
    rows = warp.apply(training)
    mixtures = {f: trials[warp] if f == pilot else _sample(rows, f) for f in families}
    processes = [
        (view, found)
        for view in track(warps, len(warps), "Fitting")
        for found in process.search(view.apply(training))
    ]
    processes += relevance.narrowed(training, *max(processes, key=lambda pair: pair[1].evidence))
    best = max(_own(mixture.left_out, rows).sum() for mixture in mixtures.values())
    lead = best - max(_own(scores, rows).sum() for scores in left_out_kernels(rows))
    return _Candidates(training, warp, mixtures, processes, lead)


def _sample(training: Training, family: MixtureFamily) -> MixturePosterior:
    # With more rows the posterior is narrower, so fewer chains are needed.
    chains = int(np.clip(_SWEEPS * 150 // training.values.size, 1, 8))
    return gibbs.sample(training, family, chains, _SWEEPS)


def _refit(candidates: _Candidates, training: Training) -> _Candidates:
    rows = candidates.warp.apply(training)
    families = track(candidates.mixtures, len(candidates.mixtures), "Fitting mixtures")
    mixtures = {family: _sample(rows, family) for family in families}
    steps = track(candidates.processes, len(candidates.processes), "Fitting processes")
    processes = [(warp, found.refit(warp.apply(training))) for warp, found in steps]
    return replace(candidates, training=training, mixtures=mixtures, processes=processes)


def _sampler(candidates: _Candidates, share: float, offsets: Floats) -> partial[Blend]:
    # Where the mixtures are a little wrong, many rows make them sure of a wrong boundary. The
    # processes assume less, so they always keep some of the draws.
    share, surfaces = min(share, 1 - _LEAST_PROCESS_DRAWS), {}
    with one_thread():
        for i, weight in _process_weights(candidates).items():
            warp, found = candidates.processes[i]
            surfaces[warp, Surfaces.of(found, warp.apply(candidates.training))] = weight
    return partial(_draw, replace(candidates, processes=[]), surfaces, share, offsets)


def _draw(
    candidates: _Candidates,
    surfaces: dict[tuple[Warp, Surfaces], float],
    share: float,
    offsets: Floats,
    random: np.random.Generator,
) -> Blend:
    """One model, picked by its weight in the average, with parameters from its posterior."""
    training, order = candidates.training, candidates.training.order
    if random.random() >= share:
        warp, found = _pick(surfaces, random)
        return Blend((Member(1.0, warp, found.draw(random, order)),), offsets)
    parts = candidates.mixtures[_pick(_mixture_weights(candidates), random)].draw(random, order)
    priors = random.dirichlet(training.counts[order])[np.argsort(order)]
    member = Member(1.0, candidates.warp, training.mixture(parts, standard=False))
    return Blend((member,), offsets + np.log(priors / training.counts))


def _pick(weights: dict[T, float], random: np.random.Generator) -> T:
    return list(weights)[random.choice(len(weights), p=list(weights.values()))]


def _own(scores: Floats, training: Training) -> Floats:
    """Each row's score for its own class."""
    return scores[np.arange(len(training)), training.codes]


def _weights(scores: list[float], most: int | None) -> dict[int, float]:
    """Softmax weights of the `most` best scores, by position, less the negligible ones."""
    if not scores:
        return {}
    best = np.argsort(-np.round(scores, 6), kind="stable")[:most]
    weights = scipy.special.softmax(np.take(scores, best))
    kept = weights > _NEGLIGIBLE
    return dict(zip(best[kept].tolist(), weights[kept] / weights[kept].sum(), strict=True))


def _mixture_weights(
    candidates: _Candidates, most: int = len(_FAMILIES)
) -> dict[MixtureFamily, float]:
    families = list(candidates.mixtures)
    scores = [_own(m.left_out, candidates.training).sum() for m in candidates.mixtures.values()]
    return {families[i]: w for i, w in _weights([_TEMPER * s for s in scores], most).items()}


def _process_weights(candidates: _Candidates, most: int = 4) -> dict[int, float]:
    # There are many surfaces but one polynomial of each degree, so its log evidence gains 1.
    scores = [p.evidence + (not len(p.surface.centres)) for _, p in candidates.processes]
    return _weights(scores, most)


def _leading(candidates: _Candidates, most: int) -> _Candidates:
    return replace(
        candidates,
        mixtures={f: candidates.mixtures[f] for f in _mixture_weights(candidates, most)},
        processes=[candidates.processes[i] for i in _process_weights(candidates, most)],
    )


def _left_out(candidates: _Candidates) -> Floats:
    """The mixtures' and the processes' probabilities at rows left out, as (2, rows, classes)."""
    mixtures = [
        weight * np.exp(normalised(candidates.mixtures[family].left_out))
        for family, weight in _mixture_weights(candidates).items()
    ]
    processes = [
        weight * np.exp(candidates.processes[i][1].left_out)
        for i, weight in _process_weights(candidates).items()
    ]
    return np.array([np.sum(mixtures, axis=0), np.sum(processes, axis=0)])


def _mixtures_share(candidates: _Candidates) -> float:
    """The mixtures' weight against the processes, by the log-loss of labels that were left out."""
    # The small constant keeps one mislabelled row from deciding it.
    first, second = (
        np.log(_own(side, candidates.training) + 1e-3).sum() for side in _left_out(candidates)
    )
    # A few hundred labels say little, so the fit to the features (`lead`) counts too. The
    # numbers were chosen by simulation, on the shapes of the benchmarks.
    log_odds = 0.3 * (first - second) + 0.2 * np.clip(candidates.lead - 4.5, -10, 4)
    share = float(scipy.special.expit(log_odds))
    return float(round(share)) if min(share, 1 - share) < _NEGLIGIBLE else share


def _blend(candidates: _Candidates, share: float, offsets: Floats) -> Blend:
    members = [
        Member(float((1 - share) * weight), warp, found.surface)
        for i, weight in _process_weights(candidates).items()
        for warp, found in [candidates.processes[i]]
        if share < 1
    ]
    if share > 0:
        members.append(Member(float(share), candidates.warp, _average(candidates)))
    return Blend(tuple(members), offsets)


def _average(candidates: _Candidates) -> Mixture:
    """All the draws of all the families, as one mixture of modest size."""
    training, weights = candidates.training, _mixture_weights(candidates)
    rows = candidates.warp.apply(training)
    centre, wide, parts = rows.centre, np.diag(2 * rows.spread) ** 2, []
    for code in range(len(training.classes)):
        own = [(w, candidates.mixtures[family].components[code]) for family, w in weights.items()]
        scaled = [(w * masses, means, spreads) for w, (masses, means, spreads) in own]
        masses, means, spreads = map(np.concatenate, zip(*scaled, strict=True))
        # Far from every row, one Gaussian tail would beat another with baseless certainty. A faint
        # wide component, the same in every class, leaves those places to the processes.
        background = np.array([_BACKGROUND_ROWS / training.counts[code]]), centre[None], wide[None]
        if training.counts[code] < FEWEST_ROWS:
            # The mean of so few rows all but names them, so it is rounded to a whole deviation.
            means = (np.floor(means + 1e-6) + 0.5) * rows.varies
            spreads = spreads + np.eye(len(centre)) / 12 * rows.varies
        pairs = zip(_condense((masses, means, spreads)), background, strict=True)
        parts.append(tuple(map(np.concatenate, pairs)))
    return training.mixture(parts, standard=False)


def _condense(components: Components) -> Components:
    """Merge Gaussians of like place and shape, around seeds picked as in k-means++."""
    masses, means, covariances = components
    if len(masses) <= _KEPT_COMPONENTS:
        return components
    traits = np.vstack([means.T, np.linalg.cholesky(covariances).reshape(len(masses), -1).T])
    groups, gaps = np.zeros(len(masses), dtype=np.int64), np.full(len(masses), 1e300)
    for group, uniform in enumerate(np.random.default_rng(0).random(_KEPT_COMPONENTS)):
        cumulative = (masses * gaps).cumsum()
        seed = cumulative.searchsorted(uniform * cumulative[-1])
        distances = ((traits - traits[:, seed, None]) ** 2).sum(axis=0)
        groups[distances < gaps * (1 - 1e-6)] = group
        gaps = np.minimum(gaps, distances)
    return merge(groups, components)
