"""The least size that meets an aim. Sizes count the rows of the basis's leading class."""

from collections.abc import Callable

import numpy as np

from bayescut.analyses.planning.basis import Basis
from bayescut.analyses.planning.options import StudyAim
from bayescut.core.errors import Argument, InputError
from bayescut.core.limits import MAX_SAMPLE
from bayescut.core.progress import track
from bayescut.core.types import Bools, Floats, Ints
from bayescut.outcomes.binary.loss import Population
from bayescut.outcomes.binary.power import Proportion

FEWEST = 5  # effective rows of a class: no formula or fit here is of use with fewer
_BATCH = 10  # simulated studies between two steps of the search
_MOST_LONG_STEPS = 12  # each multiplies the size by at most 8, or divides it by at most 4
_DECAY = 0.8  # a loss falls as 1 / n for a rigid model, and as n^(-2/3) for the observed optimum


def achieved(basis: Basis, aim: StudyAim, sizes: Ints) -> Floats:
    """The width, the power or the mean loss at each size."""
    truth = basis.truth
    if isinstance(truth, Population):
        rng, count = np.random.default_rng([aim.rng or 0, 1]), (aim.n_studies or 0) // 2
        return np.array([_losses(basis, aim, size, count, rng).mean() for size in sizes])
    if aim.floor is None:
        return truth.width(*basis.effective(sizes), aim.confidence_level)
    return truth.power(*basis.effective(sizes), aim.floor, aim.confidence_level)


def least_size(basis: Basis, aim: StudyAim) -> int:
    """For a width or a floor: the least size that meets it, as every larger one does too."""

    def is_enough(sizes: Ints) -> Bools:
        found = achieved(basis, aim, sizes)
        return found <= aim.target if aim.power is None else found >= aim.power

    size = _bisected(is_enough, *limits(basis), aim)
    if aim.floor is None or not isinstance(basis.truth, Proportion):
        return size
    # An exact test's power rises in a sawtooth, whose teeth are as high as the chance of one count.
    effect, share = max(basis.design_effects), basis.value
    reach = 10 * np.sqrt(size * effect / (share * (1 - share))) + 50 * effect
    later = np.arange(size, size + min(reach, 3 * size + 50 * effect)).astype(np.int64)
    return int(later[~is_enough(later)].max(initial=size - 1)) + 1


def limits(basis: Basis) -> tuple[int, int]:
    """The least and the most sizes that are tried."""
    fewest = int(np.ceil(FEWEST * max(basis.design_effects)))
    share = basis.prevalence if basis.is_led_by_cases else 1 - basis.prevalence
    return fewest, max(int(MAX_SAMPLE * share), fewest)


def _bisected(is_enough: Callable[[Ints], Bools], low: int, high: int, aim: StudyAim) -> int:
    if not is_enough(np.array(high)):
        raise _out_of_reach(aim)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(np.array(middle)) else (middle + 1, high)
    return low


def simulated_size(basis: Basis, aim: StudyAim) -> tuple[int, float]:
    """The size whose mean loss is the aim's, and the standard error of its logarithm.

    Long steps on the log scale find its neighbourhood. Then each batch of studies moves the size
    by a step that shrinks as 1 / k, which in effect averages them all (Robbins and Monro).
    """
    (fewest, most), rng = limits(basis), np.random.default_rng(aim.rng)
    size, ratios = float(np.clip(0.5 / aim.target, fewest, most)), []
    for _ in range(_MOST_LONG_STEPS):
        ratio = _losses(basis, aim, round(size), _BATCH, rng).mean() / aim.target
        size, last = np.clip(size * np.clip(ratio, 0.25, 8), fewest, most), size
        if 0.5 < size / last < 2:
            break
    count = (aim.n_studies or 0) // _BATCH
    for step in track(range(count), count, "Simulating"):
        ratios.append(_losses(basis, aim, round(size), _BATCH, rng) / aim.target)
        # If the loss is c n^-decay, then d log n = (loss / aim - 1) / decay would meet the aim.
        change = min(ratios[-1].mean() - 1, step + 2) / _DECAY / (step + 2)
        size = np.clip(size * np.exp(change), fewest, most)
    if size > 0.9 * most:
        raise _out_of_reach(aim)
    return int(np.ceil(size)), float(np.std(ratios) / np.sqrt(np.size(ratios)) / _DECAY)


def _losses(basis: Basis, aim: StudyAim, size: int, count: int, rng: np.random.Generator) -> Floats:
    assert isinstance(basis.truth, Population)
    cases, controls = (max(round(float(own)), 2) for own in basis.effective(np.array(size)))
    return basis.truth.losses(cases, controls, aim.method, count, rng)


def _out_of_reach(aim: StudyAim) -> InputError:
    change = "Lower " if aim.floor else "Raise "
    return InputError(f"That needs over {MAX_SAMPLE:,} rows. {change}", Argument(aim.name), ".")
