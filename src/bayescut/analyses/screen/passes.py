"""The passes over the features, each in blocks that any worker can take."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.cuts import (
    fits_jointly,
    place_cuts,
    side_text,
    skip_depleted,
    skip_lopsided,
)
from bayescut.analyses.screen.evidence import ALWAYS_EXACT_CELLS, own_p_values, shared_p_values
from bayescut.analyses.screen.least import permutation_minima
from bayescut.analyses.screen.options import ScreenSettings, Sharing
from bayescut.analyses.screen.places import Hashes, row_hashes
from bayescut.analyses.screen.scan import Scan, rule_parts, scan, sizes_of
from bayescut.analyses.screen.sorting import FeatureValues
from bayescut.analyses.screen.sources import Source
from bayescut.analyses.screen.validation import Folds
from bayescut.core.parallel import map_blocks
from bayescut.core.types import Floats, Ints
from bayescut.engine.scored.standardised import is_allowed
from bayescut.io.numbers import widen
from bayescut.io.records import Matrix
from bayescut.outcomes.binary.permutation import YoudenTest
from bayescut.rules.rule import Rule

Answer = TypeVar("Answer")
# Makes a rule with the outcome's labels, from its cuts and whether its lowest region is positive.
RuleMaker: TypeAlias = Callable[[tuple[float, ...], bool], Rule]

# Slow work goes in smaller blocks, so that progress shows and Ctrl-C is prompt.
_FITS_A_BLOCK, _JOINT_FITS_A_BLOCK = 50, 2000
_RELABELLED_FEATURES, _RELABELLED_CELLS = 1 << 12, 1 << 30


@dataclass(frozen=True, eq=False)
class Passes:
    """The features beside the rows that were `given`, and how the work is shared out.

    `stated` holds the data's arguments as a report may state them, and `library` is that of the
    caller's frame. These passes are for two classes. Another outcome overrides what a block does.
    """

    source: Source
    given: Cohort
    settings: ScreenSettings
    sharing: Sharing
    stated: Mapping[str, Any]
    library: str

    @cached_property
    def repeats(self) -> Any:
        """The index that takes each given row as often as its count."""
        counts = self.given.weighting.counts
        return slice(None) if counts is None else np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def cohort(self) -> Cohort:
        """The rows that every pass sees, in which a count is so many repeated rows."""
        return self.given.of_rows(self.repeats)

    @property
    def is_scanned(self) -> bool:
        """Whether the rules come from array work, and not from a fit to each feature."""
        return self.settings.is_scanned

    @property
    def no_cut(self) -> str:
        """Why a feature has no cut, unless its method says."""
        return f"No cut{side_text(self.settings)} beats chance."

    @property
    def make_rule(self) -> RuleMaker:
        outcome = self.given.outcome
        return partial(Rule, feature="x", positive=outcome.positive, negative=outcome.negative)

    def rule(self, record: np.void) -> Rule:
        """A feature's rule, with the outcome's labels."""
        return self.make_rule(*rule_parts(record))

    def read(self, features: Ints) -> Floats:
        """A few features on the given rows, here and now, in double precision."""
        used = self.given.outcome.used
        values = self.source.reader(features, used)().values
        return widen(values if used.all() else values[used])

    def read_repeated(self, features: Ints) -> tuple[Floats, Ints]:
        """These features, once each, on the rows of the `cohort`. Then the column of each."""
        distinct, columns = np.unique(features, return_inverse=True)
        return self.read(distinct)[self.repeats], columns

    def scan(self) -> tuple[Scan, NDArray[Any], Matrix]:
        """Each feature's record, any reason for having no cut, and all that reading found out."""
        matrix, width = self.source.matrix, len(self.source.matrix.names)
        fits = _JOINT_FITS_A_BLOCK if fits_jointly(self.settings) else _FITS_A_BLOCK
        most = width if self.is_scanned else fits
        done = self._map(self._scanning(), np.arange(width), most, "Screening")
        answers, parts = zip(*done, strict=True)
        found, reasons = map(np.concatenate, zip(*answers, strict=True))
        self._complete(found)
        merged: dict[str, Any] = {
            name: {key: own for part in (matrix, *parts) for key, own in vars(part)[name].items()}
            for name in ("skipped", "limits", "grades")
        }
        return found, reasons, replace(matrix, **merged)

    def row_hashes(self, features: Ints, hashes: Hashes) -> Hashes:
        """The rows' hashes, refined by these ascending features."""
        done = self._map(partial(row_hashes, hashes=hashes), features, len(features), "Ordering")
        return sum((answer for answer, _ in done), np.zeros_like(hashes))

    def fold_evidence(self, features: Ints, folds: Folds, to_beat: Floats | None = None) -> Floats:
        """`Folds.evidence` of these ascending features."""
        most = min(_RELABELLED_CELLS // folds.held.size, _RELABELLED_FEATURES)
        done = self._map(self._in_folds(folds, to_beat), features, most, "Validating")
        return np.hstack([np.empty((2, 0, folds.held.shape[1])), *(answer for answer, _ in done)])

    def permutation_minima(self, features: Ints, places: Ints) -> Floats:
        """The least log p-value among these ascending features in each shuffle of the labels."""
        minima = np.zeros(self.settings.n_permutations)
        cells = len(places) * len(minima) * (1 if self.cohort.is_simple else 64)  # signs are slow
        most = min(_RELABELLED_CELLS // cells, _RELABELLED_FEATURES)
        for answer, _ in self._map(self._in_shuffles(places), features, most, "Permuting"):
            np.minimum(minima, answer, out=minima)
        return minima

    def _scanning(self) -> Callable[[FeatureValues], tuple[Scan, NDArray[Any]]]:
        exact = len(self.source.matrix.names) * len(self.cohort.is_positive) <= ALWAYS_EXACT_CELLS
        return partial(_scan_block, cohort=self.cohort, settings=self.settings, exact=exact)

    def _complete(self, found: Scan) -> None:
        """Fill in the p-values that features of all blocks share."""
        pending = np.isnan(found["p_value"])
        sizes = sizes_of(found)[:, pending]
        found["p_value"][pending] = shared_p_values(sizes, self.settings.direction)

    def _in_folds(self, folds: Folds, to_beat: Floats | None) -> Callable[[FeatureValues], Floats]:
        return partial(folds.evidence, direction=self.settings.direction, to_beat=to_beat)

    def _in_shuffles(self, places: Ints) -> Callable[[FeatureValues], Floats]:
        return partial(permutation_minima, self.cohort, places, self.settings)

    def _map(
        self, work: Callable[[FeatureValues], Answer], features: Ints, most: int, description: str
    ) -> Iterator[tuple[Answer, Matrix]]:
        used, readers = self.given.outcome.used, []
        size = self.sharing.block_size or self.source.block_size(most, len(self.cohort.is_positive))
        for start in range(0, len(features), size):
            some = features[start : start + size]
            is_run = some[-1] - some[0] == len(some) - 1  # then a view will do for a copy
            chosen = slice(some[0], some[-1] + 1) if is_run else some
            readers.append(self.source.reader(chosen, used))
        rows = self.repeats if used.all() else np.flatnonzero(used)[self.repeats]
        task, n_jobs = partial(_on_block, work, rows), self.sharing.n_jobs
        # Fitting one feature after another holds the interpreter's lock, and array work does not.
        prefer: Any = "threads" if self.is_scanned else "processes"
        return map_blocks(task, readers, n_jobs=n_jobs, description=description, prefer=prefer)


def _on_block(work: Callable[..., Answer], rows: Any, read: Callable[[], Matrix]) -> Any:
    """A worker's task: its answer, and what it learnt in reading the block."""
    part = read()
    return work(part.values[rows]), replace(part, values=np.empty((0, 0)))


def _scan_block(
    values: FeatureValues, cohort: Cohort, settings: ScreenSettings, exact: bool
) -> tuple[Scan, NDArray[Any]]:
    direction = settings.direction
    found, is_cut = scan(values, cohort, direction, settings.most_cuts)
    if cohort.is_simple:
        found["p_value"] = own_p_values(sizes_of(found), is_cut, direction, exact)
    reasons = place_cuts(found, values, cohort, settings)
    if cohort.follow_up:
        shares = np.arange(1, len(values) + 1) / found["rows"].clip(1)[:, None]
        skip_lopsided(found, reasons, is_cut & is_allowed(shares, settings.min_share), settings)
    simple = skip_depleted(found, reasons, values, cohort) if cohort.has_design else []
    for column in () if cohort.is_simple else simple:  # their rows allow an exact test
        present = ~np.isnan(values[:, column])
        sample = cohort.of_rows(present).study(widen(values[present, column])).sample
        found["p_value"][column] = YoudenTest.of(sample).one_cut(direction)
    return found, reasons
