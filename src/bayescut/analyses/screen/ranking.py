"""The steps that every screen takes: scan, rank, test, and look closer at the best."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.base import RuleResult
from bayescut.analyses.screen.evidence import evidence_of, log_p
from bayescut.analyses.screen.inputs import GIVE_LABELS, check_grades
from bayescut.analyses.screen.leaders import LEADERS
from bayescut.analyses.screen.passes import Passes
from bayescut.analyses.screen.places import row_places
from bayescut.analyses.screen.scan import Scan, is_usable
from bayescut.analyses.screen.selected import selected
from bayescut.analyses.screen.table import TableColumns, table_columns
from bayescut.analyses.screen.validation import Folds, make_folds
from bayescut.core.errors import InputError, listing
from bayescut.core.progress import track
from bayescut.core.types import Floats, Ints
from bayescut.display.text.screen_wording import caution_text
from bayescut.engine.feature import SortedFeature
from bayescut.io.records import Matrix
from bayescut.rules.rule import Rule

OneFeature = TypeVar("OneFeature", bound=SortedFeature)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The usable features from best to worst, each with its place in the `matrix`.

    `tiers` number the runs of features that tie. `refused` has each feature with no cut, and any
    reason that the method gave.
    """

    passes: Passes
    matrix: Matrix
    places: Ints
    tiers: Ints
    records: Scan
    columns: TableColumns
    skipped: Mapping[str, str]
    refused: Mapping[str, str | None]

    @classmethod
    def of(cls, passes: Passes, figures: Callable[[Scan], TableColumns]) -> "Ranking":
        """Scan the features. `figures` makes the table's columns that are the outcome's own."""
        if not passes.source.matrix.names:
            raise _nothing_to_screen(passes, passes.source.matrix.skipped)
        records, refusals, matrix = passes.scan()
        check_grades(passes.stated, matrix)
        names = np.array(matrix.names, dtype=object)
        skipped = dict(sorted((_skipped(records, refusals, names) | dict(matrix.skipped)).items()))
        if not is_usable(records).any():
            raise _nothing_to_screen(passes, skipped)
        places, tiers = _ranked(records, names)
        records, refusals, names = records.take(places), refusals[places], names[places]
        refused = {names[i]: refusals[i] for i in np.flatnonzero(np.isnan(records["cut"][:, 0]))}
        columns = table_columns(
            names,
            records,
            figures(records),
            passes.settings,
            matrix.grades,
            passes.cohort.is_scored,
        )
        return cls(passes, matrix, places, tiers, records, columns, skipped, refused)

    @cached_property
    def reasons(self) -> dict[str, str]:
        return {name: reason or self.passes.no_cut for name, reason in self.refused.items()}

    @property
    def sources(self) -> tuple[Path, ...]:
        return tuple(filter(None, (self.matrix.source, self.passes.cohort.outcome.source)))

    @property
    def may_be_noise(self) -> bool:
        """Whether even the best feature is no discovery, at the stated rate or the intervals'."""
        settings = self.passes.settings
        return bool(self.columns["q_value"][0] > min(settings.fdr, 1 - settings.confidence_level))

    def leaders(
        self, study_of: Callable[[Floats, str], OneFeature]
    ) -> Iterator[tuple[OneFeature, Rule]]:
        """The study and the rule of each of the best few features."""
        for rank, values in enumerate(self.passes.read(self.places[:LEADERS]).T):
            study = study_of(values, self.columns["feature"][rank])
            rule = self.passes.rule(self.records[rank])
            caution = caution_text(self.columns, rank)
            yield study, replace(study.written(rule), caution=caution, sources=self.sources)

    def first(self, rule: Rule) -> dict[str, Any]:
        """The fields of `First`."""
        log, strength = evidence_of(self.records)
        name, *tied = self.columns["feature"][(log == log[0]) & (strength == strength[0])]
        verdict = {"is_discovery": bool(self.columns["discovery"][0]), "tied": tuple(tied)}
        return {"feature": name, "rule": rule, "reason": self.reasons.get(name)} | verdict

    def resampled(self) -> tuple["Ranking", Folds | None]:
        """The ranking with any family-wise p-values, and any folds to validate the winner by."""
        passes, settings, found = self.passes, self.passes.settings, self
        if not (settings.n_permutations or settings.n_folds):
            return self, None
        places = row_places(
            passes.cohort,
            self.tiers,
            lambda n, old: passes.row_hashes(np.sort(self.places[:n]), old),
        )
        if settings.n_permutations:
            # The given labels count among the shuffles whose least p-value is as small.
            minima = np.sort(passes.permutation_minima(np.sort(self.places), places))
            reached = minima.searchsorted(log_p(self.records["p_value"]), "right")
            family = (reached + 1) / (len(minima) + 1)
            found = replace(self, columns={**self.columns, "family_p_value": family})
        return found, make_folds(passes.cohort, places, settings.n_folds, settings.rng)

    def fields(
        self, analyse: Callable[[Floats, str], RuleResult], validated: Any
    ) -> dict[str, Any]:
        """The fields of `Screened` that any outcome has, with the analyses of the top features."""
        passes, outcome = self.passes, self.passes.cohort.outcome
        analyses, notes, top = {}, list(self._notes()), self.places[: passes.settings.top]
        for rank, values in enumerate(
            track(passes.read(top).T, len(top), "Analysing") if len(top) else ()
        ):
            name, folds = self.columns["feature"][rank], None if rank else validated
            try:
                analyses[name] = selected(analyse(values, name), self.columns, rank, folds)
            except InputError as error:
                notes.append(f"There is no full analysis of {name!r}. {error}")
        own = "columns", "records", "skipped", "reasons", "sources"
        return {
            **{name: getattr(self, name) for name in own},
            **{name: getattr(outcome, name) for name in ("positive", "negative", "rows")},
            "outcome": outcome.name,
            "make_rule": passes.make_rule,
            "cohort": passes.cohort,
            "options": passes.settings,
            "given": passes.stated,
            "library": passes.library,
            "grades": self.matrix.grades,
            "notes": tuple(dict.fromkeys(notes)),
            "analyses": analyses,
        }

    def _notes(self) -> Iterator[str]:
        matrix, cohort, refused = self.matrix, self.passes.cohort, self.refused
        yield from (*matrix.notes, *cohort.outcome.notes)
        if matrix.limits:
            pooled = listing(sorted(matrix.limits))
            yield f"Values past a detection limit are pooled as ties in {pooled}."
        if incomplete := np.count_nonzero(self.records["rows"] < len(cohort.is_positive)):
            yield f"Features with missing values, left out feature by feature: {incomplete:,}."
        if names := [name for name, reason in refused.items() if reason]:
            example = f"For {names[0]!r}: {refused[names[0]]}"
            yield f"The method gave no cut for {listing(names, most=5)}. {example}"


def _ranked(found: Scan, names: NDArray[Any]) -> tuple[Ints, Ints]:
    """The usable features by evidence, and a number for each run that only names tell apart.

    Equal p-values go by strength, then any AUC. The median and the name are arbitrary, but unlike a
    column's place they do not depend on the order of the input.
    """
    (log, strength), usable = evidence_of(found), np.flatnonzero(is_usable(found))
    with np.errstate(over="ignore", under="ignore"):
        median = found["median"].astype(np.float32)  # alike for a table in either precision
    areas = [-np.abs(found["auc"] - 0.5).round(12)] if "auc" in (found.dtype.names or ()) else []
    keys = np.array([median, *areas, -strength, log])
    ranked = usable[np.lexsort(keys[:, usable])]
    keys = keys[:, ranked]
    tiers = np.append(0, (keys[:, 1:] != keys[:, :-1]).any(axis=0).cumsum())
    tied = np.flatnonzero(np.bincount(tiers)[tiers] > 1)
    ranked[tied] = ranked[tied[np.lexsort([names[ranked[tied]], tiers[tied]])]]
    return ranked, tiers


def _skipped(found: Scan, refusals: NDArray[Any], names: NDArray[Any]) -> dict[str, str]:
    kinds = np.where(found["rows"] == 0, 0, 2 - found["is_constant"])
    reasons = "no values", "constant", "values in one class only"
    return {names[i]: refusals[i] or reasons[kinds[i]] for i in np.flatnonzero(~is_usable(found))}


def _nothing_to_screen(passes: Passes, skipped: Mapping[str, str]) -> InputError:
    reasons = listing((f"{name}: {reason}" for name, reason in skipped.items()), most=5)
    varies = (
        "varies enough"
        if passes.cohort.follow_up or passes.cohort.is_scored
        else "varies in both classes"
    )
    lack = f"is a numeric feature that {varies} ({reasons or 'none found'})"
    return InputError(f"No column {lack}. If each row is a feature, give ", *GIVE_LABELS)
