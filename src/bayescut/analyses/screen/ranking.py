"""A screen from start to end: scan, rank, test, and look closer at the best."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.estimation import choice_of
from bayescut.analyses.result import Cutpoint
from bayescut.analyses.screen.cuts import is_usable, side_text
from bayescut.analyses.screen.evidence import evidence_of, log_p
from bayescut.analyses.screen.inputs import GIVE_LABELS, check_grades
from bayescut.analyses.screen.leaders import LEADERS, leader
from bayescut.analyses.screen.passes import Passes
from bayescut.analyses.screen.places import row_places
from bayescut.analyses.screen.result import Screening
from bayescut.analyses.screen.scan import Scan
from bayescut.analyses.screen.selected import selected
from bayescut.analyses.screen.table import table_columns
from bayescut.analyses.screen.validation import make_folds
from bayescut.analyses.screen.winner import Winner, validate
from bayescut.core.errors import InputError, listing
from bayescut.core.progress import track
from bayescut.core.types import Ints
from bayescut.display.screen_wording import caution_text
from bayescut.engine.rules import Rules
from bayescut.io.records import Matrix
from bayescut.outcomes.binary.methods.base import Estimate
from bayescut.outcomes.binary.performance import rule_table


def rank_features(passes: Passes, given: Mapping[str, Any], library: str) -> Screening:
    """Screen the features. `given` and `library` say how the caller gave them."""
    settings, outcome = passes.settings, passes.cohort.outcome
    if not passes.source.matrix.names:
        raise _nothing_to_screen(passes.source.matrix.skipped)
    records, refusals, matrix = passes.scan()
    check_grades(given, matrix)
    names = np.array(matrix.names, dtype=object)
    skipped = dict(sorted((_skipped(records, refusals, names) | dict(matrix.skipped)).items()))
    if not is_usable(records).any():
        raise _nothing_to_screen(skipped)
    ranked, tiers = _ranked(records, names)
    records, refusals, names = records.take(ranked), refusals[ranked], names[ranked]
    refused = {names[i]: refusals[i] for i in np.flatnonzero(np.isnan(records["cut"][:, 0]))}
    no_excess = f"No cut{side_text(settings)} beats chance."
    reasons = {name: reason or no_excess for name, reason in refused.items()}
    columns = table_columns(names, records, settings, matrix.grades)
    sources = tuple(path for path in (matrix.source, outcome.source) if path)
    leaders = []
    for rank, values in enumerate(passes.read(ranked[:LEADERS]).T):
        study = passes.given.study(values, names[rank], matrix)
        rules = Rules(records["cut"][rank, None], records["low_is_positive"][rank, None])
        rule = replace(study.rule(rules), caution=caution_text(columns, rank), sources=sources)
        leaders.append(leader(study, rule))
        if rank == 0:
            first = study, choice_of(study, settings.goal(study), settings.method, Estimate(rules))
    found = Screening(
        columns=columns,
        records=records,
        cohort=passes.cohort,
        study=first[0],
        choice=first[1],
        skipped=skipped,
        reasons=reasons,
        winner=Winner.of(columns, records, leaders[0].rule, reasons.get(names[0])),
        leaders=tuple(leaders),
        outcome=outcome.name,
        positive=outcome.positive,
        negative=outcome.negative,
        rows=outcome.rows,
        options=settings,
        given=given,
        library=library,
        sources=sources,
        notes=(*first[0].doubts, *_notes(passes, matrix, records, refused)),
        grades=matrix.grades,
    )
    if settings.n_permutations or settings.n_folds:
        found = _resampled(found, passes, ranked, tiers)
    return _analysed(found, passes, ranked[: settings.top], matrix) if settings.top else found


def _ranked(found: Scan, names: NDArray[Any]) -> tuple[Ints, Ints]:
    """The usable features by evidence, and a number for each run that only names tell apart.

    Equal p-values go by strength, then AUC. The median and the name are arbitrary, but unlike a
    column's place they do not depend on the order of the input.
    """
    (log, strength), usable = evidence_of(found), np.flatnonzero(is_usable(found))
    with np.errstate(over="ignore", under="ignore"):
        median = found["median"].astype(np.float32)  # alike for a table in either precision
    keys = np.array([median, -np.abs(found["auc"] - 0.5).round(12), -strength, log])
    ranked = usable[np.lexsort(keys[:, usable])]
    keys = keys[:, ranked]
    tiers = np.append(0, (keys[:, 1:] != keys[:, :-1]).any(axis=0).cumsum())
    tied = np.flatnonzero(np.bincount(tiers)[tiers] > 1)
    ranked[tied] = ranked[tied[np.lexsort([names[ranked[tied]], tiers[tied]])]]
    return ranked, tiers


def _resampled(found: Screening, passes: Passes, ranked: Ints, tiers: Ints) -> Screening:
    """With the family-wise p-values and the winner's validation, where they are asked for."""
    settings, cohort, logs = passes.settings, passes.cohort, log_p(found.records["p_value"])
    places = row_places(cohort, tiers, lambda n, old: passes.row_hashes(np.sort(ranked[:n]), old))
    if settings.n_permutations:
        # The given labels count among the shuffles whose least p-value is as small.
        minima = np.sort(passes.permutation_minima(np.sort(ranked), places))
        family = (minima.searchsorted(logs, "right") + 1) / (len(minima) + 1)
        found = replace(found, columns={**found.columns, "family_p_value": family})
    folds, study = make_folds(cohort, places, settings.n_folds, settings.rng), found.study
    if not (folds and (rule := found.winner.rule).cuts):
        return found
    table = rule_table(rule, study.sample, settings.goal(study), settings.confidence_level)
    validated = validate(passes, ranked, logs, folds, table, found.columns["q_value"][0])
    return replace(found, winner=replace(found.winner, validated=validated))


def _analysed(found: Screening, passes: Passes, top: Ints, matrix: Matrix) -> Screening:
    """With the full analyses of the `top` features, and a note for any that is lacking."""
    analyses, notes, columns = {}, list(found.notes), found.columns
    for rank, values in enumerate(track(passes.read(top).T, len(top), "Analysing")):
        name, folds = columns["feature"][rank], None if rank else found.winner.validated
        study = passes.given.study(values, name, matrix)
        try:
            alone = Cutpoint.search(study, passes.settings.of_one_feature)
            analyses[name] = selected(alone, columns, rank, folds)
        except InputError as error:
            notes.append(f"There is no full analysis of {name!r}. {error}")
    return replace(found, analyses=analyses, notes=tuple(notes))


def _skipped(found: Scan, refusals: NDArray[Any], names: NDArray[Any]) -> dict[str, str]:
    kinds = np.where(found["rows"] == 0, 0, 2 - found["is_constant"])
    reasons = "no values", "constant", "values in one class only"
    return {names[i]: refusals[i] or reasons[kinds[i]] for i in np.flatnonzero(~is_usable(found))}


def _nothing_to_screen(skipped: Mapping[str, str]) -> InputError:
    reasons = listing((f"{name}: {reason}" for name, reason in skipped.items()), most=5)
    lack = f"is a numeric feature that varies in both classes ({reasons or 'none found'})"
    return InputError(f"No column {lack}. If each row is a feature, give ", *GIVE_LABELS)


def _notes(passes: Passes, matrix: Matrix, found: Scan, refused: dict[str, str]) -> tuple[str, ...]:
    notes = [*matrix.notes, *passes.cohort.outcome.notes]
    if matrix.limits:
        pooled = listing(sorted(matrix.limits))
        notes.append(f"Values past a detection limit are pooled as ties in {pooled}.")
    if incomplete := np.count_nonzero(found["rows"] < len(passes.cohort.is_positive)):
        notes.append(f"Features with missing values, left out feature by feature: {incomplete:,}.")
    if names := [name for name, reason in refused.items() if reason]:
        example = f"For {names[0]!r}: {refused[names[0]]}"
        notes.append(f"The method gave no cut for {listing(names, most=5)}. {example}")
    return tuple(dict.fromkeys(notes))
