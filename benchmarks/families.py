"""Families of class distributions with random parameters: some to tune on, others to test on.

Each family is a function of the effect `d`, about a difference of means in standard deviations,
and of `u(low, high)`, which draws a parameter. It gives the negatives and the positives, and
perhaps the step that values are rounded to.
"""

import numpy as np
from scipy import stats

from benchmarks.scenarios import Mix, Scenario

N, ZERO = stats.norm, stats.randint(0, 1)


def _shifted(family, unit=1.0, offset=0.0):
    """One shape, moved up and perhaps made wider or narrower."""
    return lambda d, u: (
        family(loc=offset),
        family(loc=offset + d * unit, scale=1 if u(0, 1) < 0.5 else u(0.75, 1.7)),
    )


def _scaled(family, low, high, spread):
    """A positive marker with a shape between `low` and `high`, multiplied by a constant."""

    def pair(d, u):
        shape = u(low, high)
        other = shape * (1 if u(0, 1) < 0.5 else u(0.75, 1.35))
        return family(shape), family(other, scale=np.exp(d * spread(shape)))

    return pair


def _subtypes(d, u):
    missed = u(0.2, 0.6)
    return N(), Mix((missed, N(u(0, 0.5))), (1 - missed, N(1 + 1.3 * d, u(0.8, 1.5))))


def _outliers(d, u):
    share, far = u(0.02, 0.1), N(0, u(4, 30))
    return (Mix((1 - share, N(mean)), (share, far)) for mean in (0, d))


def _humps(d, u):
    centres = np.cumsum([u(1.2, 2.5) for _ in range(4)])
    a, b = u(0.6, 0.9), u(0.3, 0.7)
    parts = [N(centre, u(0.35, 0.8)) for centre in centres]
    return Mix((a, parts[0]), (1 - a, parts[2])), Mix((b, parts[1]), (1 - b, parts[3]))


def _step(d, u):
    at, a = u(0.25, 0.75), 0.5 + 0.18 * d
    low, high = stats.uniform(0, at), stats.uniform(at, 1 - at)
    return Mix((a, low), (1 - a, high)), Mix((1 - a, low), (a, high))


def _bands(d, u):
    """A share of positives that is constant within bands, as where a marker has tariffs."""
    edges = np.sort([0, 1, *(u(0.1, 0.9) for _ in range(4))])
    ratios = np.exp([u(-1, 1) * (0.6 + 0.3 * d) for _ in range(5)] + d * np.linspace(-0.4, 0.4, 5))
    parts = [stats.uniform(low, width) for low, width in zip(edges, np.diff(edges), strict=False)]
    masses = (np.diff(edges) * ratios**power for power in (-0.5, 0.5))
    return (Mix(*zip(own / own.sum(), parts, strict=True)) for own in masses)


def _zeros(d, u, family=stats.lognorm):
    a, s = u(0.3, 0.7), u(0.6, 1.2)
    b = a * u(0.2, 0.7)
    positive = family(s, scale=np.exp(d * u(0, 1)))
    return Mix((a, ZERO), (1 - a, family(s))), Mix((b, ZERO), (1 - b, positive))


def _beta(d, u):
    a, b = u(1, 4), u(2, 7)
    return stats.beta(a, b), stats.beta(a + d * u(0.6, 1.4), max(b - d * u(0.6, 1.4), 1))


def _gamma_shapes(d, u):
    k = u(1.5, 6)
    return stats.gamma(k), stats.gamma((np.sqrt(k) + d / 2) ** 2)


def _t(d, u):
    freedom = u(2.5, 8)
    return stats.t(freedom), stats.t(freedom, 1.2 * d)


def _log_subtypes(d, u):
    missed, s = u(0.2, 0.5), u(0.4, 0.9)
    raised = stats.lognorm(s * u(0.8, 1.3), scale=np.exp(s * (0.8 + d)))
    return stats.lognorm(s), Mix((missed, stats.lognorm(s, scale=1.1)), (1 - missed, raised))


TUNING = {
    "normal": _shifted(N),
    "normal-positive": _shifted(N, offset=7),
    "lognormal": _scaled(stats.lognorm, 0.4, 1.2, lambda s: s),
    "gamma": _scaled(stats.gamma, 1, 6, lambda k: k**-0.5),
    "gamma-shapes": _gamma_shapes,
    "weibull": _scaled(stats.weibull_min, 1, 3, lambda k: 1.1 / k),
    "logistic": _shifted(stats.logistic, 1.7),
    "t": _t,
    "beta": _beta,
    "subtypes": _subtypes,
    "outliers": _outliers,
    "humps": _humps,
    "bands": _bands,
    "step": _step,
    "edge": lambda d, u: (stats.expon(), stats.expon(0.5 * d, u(1, 1.5))),
    "zeros": _zeros,
    "gumbel": _shifted(stats.gumbel_r, 1.2),
    "gumbel-left": _shifted(stats.gumbel_l, 1.2),
    "skew-normal": _shifted(lambda **own: stats.skewnorm(4, **own), 0.65),
    "hyperbolic-secant": _shifted(stats.hypsecant, 1.4),
    "laplace": _shifted(stats.laplace, 1.2),
    "log-logistic": _scaled(stats.fisk, 2, 5, lambda c: 1.7 / c),
    "inverse-gaussian": _scaled(stats.invgauss, 0.2, 1, lambda mu: 0.85 * mu**0.5),
    "inverse-gamma": _scaled(stats.invgamma, 2, 6, lambda k: k**-0.5),
    "lomax": _scaled(stats.lomax, 2.5, 6, lambda c: 1.3),
    "rice": lambda d, u: (stats.rice(b := u(0, 2)), stats.rice(b + 1.2 * d)),
    "noncentral-chi2": lambda d, u: (stats.chi2(k := u(2, 6)), stats.ncx2(k, 3 * d + d * d)),
    "log-subtypes": _log_subtypes,
    "rounded": lambda d, u: (N(7), N(7 + d, u(0.9, 1.5)), u(0.15, 0.5)),
    "counts": lambda d, u: (
        stats.nbinom(k := u(1, 5), 0.4),
        stats.nbinom(k, 1 / (1 + 1.5 * np.exp(d / k**0.5))),
        1,
    ),
    "johnson-su": _shifted(lambda **own: stats.johnsonsu(-1, 2, **own), 0.65),
    "ex-gaussian": _shifted(lambda **own: stats.exponnorm(1.5, **own), 1.6),
    "moyal": _shifted(stats.moyal, 1.9),
    "flat-topped": _shifted(lambda **own: stats.gennorm(3.5, **own), 0.6),
    "burr": _scaled(lambda c, **own: stats.burr12(c, 2, **own), 1.5, 4, lambda c: 1.4 / c),
    "birnbaum-saunders": _scaled(stats.fatiguelife, 0.4, 1.1, lambda c: c),
    "nakagami": _scaled(stats.nakagami, 0.7, 3, lambda m: 0.55 / m**0.5),
    "snedecor-f": _scaled(lambda k, **own: stats.f(k, 12, **own), 4, 12, lambda k: 0.75),
    "gompertz": _scaled(stats.gompertz, 0.1, 0.8, lambda c: 0.6),
    "logit-normal": lambda d, u: (stats.johnsonsb(1, b := u(0.8, 2)), stats.johnsonsb(1 - d, b)),
    "truncated-normal": lambda d, u: (
        stats.truncnorm(-(low := u(0.5, 1.5)), 9, low),
        stats.truncnorm(-low - d, 9, low + d),
    ),
    "poisson": lambda d, u: (stats.poisson(m := u(4, 20)), stats.poisson(m + 1.1 * d * m**0.5), 1),
    "zero-inflated-gamma": lambda d, u: _zeros(d, u, stats.gamma),
    "gamma-subtypes": lambda d, u: (
        Mix((healthy := u(0.75, 0.9), stats.gamma(4)), (1 - healthy, stats.gamma(10))),
        stats.gamma(5 + 3 * d),
    ),
}
TESTING = {
    "generalised-logistic": _shifted(lambda **own: stats.genlogistic(3, **own), 1.4),
    "generalised-extreme": _shifted(lambda **own: stats.genextreme(0.15, **own), 1.1),
    "power-normal": _shifted(lambda **own: stats.powernorm(4, **own), 0.7),
    "skew-t": _shifted(lambda **own: stats.jf_skew_t(5, 3, **own), 1.3),
    "dagum": _scaled(lambda c, **own: stats.burr(c, 0.7, **own), 2.5, 5, lambda c: 1.9 / c),
    "log-laplace": _scaled(stats.loglaplace, 1.5, 4, lambda c: 1.3 / c),
    "exponentiated-weibull": _scaled(
        lambda c, **own: stats.exponweib(3, c, **own), 0.7, 2, lambda c: 0.6 / c
    ),
    "beta-prime": _scaled(lambda k, **own: stats.betaprime(k, 5, **own), 2, 6, lambda k: 0.7),
    "power-lognormal": _scaled(
        lambda s, **own: stats.powerlognorm(2, s, **own), 0.5, 1.2, lambda s: 0.8 * s
    ),
    "half-normal": lambda d, u: (stats.halfnorm(), stats.halfnorm(scale=1 + d * u(0.9, 1.3))),
    "folded-normal": lambda d, u: (stats.foldnorm(c := u(0.5, 2)), stats.foldnorm(c + d)),
    "binomial-score": lambda d, u: (
        stats.binom(30, p := u(0.15, 0.4)),
        stats.binom(30, p + 0.09 * d),
        1,
    ),
    "mislabelled": lambda d, u: (
        Mix((1 - (wrong := u(0.03, 0.12)), N()), (wrong, N(1.2 * d))),
        Mix((wrong, N()), (1 - wrong, N(1.2 * d))),
    ),
    "zero-inflated-weibull": lambda d, u: _zeros(d, u, stats.weibull_min),
}


def members(families: dict, each: int, seed: int) -> dict[str, Scenario]:
    """So many scenarios of each family, with effects spread evenly from weak to strong."""
    found = {}
    for name, family in families.items():
        u = np.random.default_rng([seed, *name.encode()]).uniform
        for at in range(each):
            found[f"{name} {at + 1}"] = Scenario(*family(0.5 + 1.7 * (at + u()) / each, u))
    return found
