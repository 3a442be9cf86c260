"""A screen in words and tables."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from math import isnan
from typing import TYPE_CHECKING, Any

from bayescut.core.errors import listing
from bayescut.core.summary import Summary, Table
from bayescut.display.text.wording import ci_text, figure, misfit_text, observed_text

if TYPE_CHECKING:
    from bayescut.analyses.screen.result import Screened, Screening
    from bayescut.analyses.screen.scored.result import ScoredScreening
    from bayescut.analyses.screen.scored.winner import ValidatedEffects
    from bayescut.analyses.screen.winner import CrossValidated

_NAMES_SHOWN = 5
_FEWEST_SHOWN, _MOST_SHOWN = 10, 30  # rows of the summary's table


def summary(found: "Screened") -> Summary:
    count = min(max(len(found.discoveries), _FEWEST_SHOWN), _MOST_SHOWN)
    parts: list[str | Table] = [ranking(found, count), found.winner_text()]
    if len(found.discoveries) > count:
        where = "The table, the report and the JSON list them all."
        parts.insert(1, f"{shown_text(found, count)} are shown. {where}")
    parts += found.remarks()
    parts += [" ".join([str(found.rows), *weighting_text(found)]), *_skipped(found), *found.notes]
    for own in (analysis.summary() for analysis in found.analyses.values()):
        parts += [own.headline, *own.parts]
    return Summary(headline(found), parts)


def remarks(found: "Screening") -> Iterator[str]:
    yield from filter(None, [misfit_text(found.shape), observed_text(found.observed)])
    if not found.options.is_youden:
        yield found.choice.remark


def scored_remark(found: "ScoredScreening") -> str:
    return (
        f"z is the largest {found.terms.statistic} statistic of any cut with "
        f"{100 * found.options.min_share:g}% of the rows on each side. {found.terms.remark}"
    ).strip()


def headline(found: "Screened") -> str:
    count, total, (verb, what) = len(found.discoveries), found.n_features, found.finding
    claim = f"{count:,} of {total:,} features {verb}"
    if count < 2:
        claim = f"{count or 'None'} of {total:,} features {verb}s"
    if total == 1:
        claim = f"1 of 1 feature {verb}s" if count else f"The one feature does not {verb}"
    return f"{claim} {what} at a false discovery rate of {found.options.fdr * 100:g}%."


def ranking(found: "Screened", count: int) -> Table:
    shown = {"criterion": "criterion", "youden": "Youden", "ppv": "PPV", "npv": "NPV", "auc": "AUC"}
    shown |= {"high_share": "share", "statistic": "z"}
    shown |= {"rows_used": "rows", "p_value": "p", "q_value": "q", "family_p_value": "family p"}
    names, rows = [name for name in shown if name in found.columns], []
    for rank, rule in enumerate(map(found.rule_at, range(min(count, found.n_features)))):
        cells = (_cell(name, found.columns[name][rank]) for name in names)
        verdict = "yes" if found.columns["discovery"][rank] else "no"
        rows.append([rule.feature, found.condition(rule), *cells, verdict])
    return Table(["feature", found.heading, *(shown[name] for name in names), "discovery"], rows)


def _cell(column: str, value: Any) -> str:
    style = "," if column == "rows_used" else ".2g" if column.endswith("_value") else ""
    style = {"high_share": ".0%", "statistic": ".2f"}.get(column, style)
    return format(value, style) if style and not isnan(value) else figure(value)


def weighting_text(found: "Screened") -> list[str]:
    """What the rows stand for. Missing values and clusters make the sizes differ by feature."""
    sentences = list(found.study.weighting_text())
    return sentences and [*sentences, f"These sizes are those of {found.winner.feature}."]


def _skipped(found: "Screened") -> Iterator[str]:
    """A sentence for each of the commonest reasons to leave a feature out."""
    reasons = Counter(found.skipped.values()).most_common()
    for reason, _ in reasons[:_NAMES_SHOWN]:
        names = (name for name, why in found.skipped.items() if why == reason)
        yield f"Skipped ({reason.rstrip('.')}): {listing(names, _NAMES_SHOWN)}."
    if others := sum(count for _, count in reasons[_NAMES_SHOWN:]):
        yield f"Skipped for other reasons: {others:,}; see `skipped` in the result or its JSON."


def limits_text(validated: "CrossValidated", name: str) -> str:
    low, high = validated.intervals[name]
    return f"{ci_text(validated.confidence_level)} {figure(low, 2)} to {figure(high, 2)}"


def winner_text(found: "Screening") -> str:
    return _first_text(found, _finding if found.winner.is_discovery else _no_finding)


def scored_winner_text(found: "ScoredScreening") -> str:
    return _first_text(found, _scored_finding if found.winner.is_discovery else _no_scored_finding)


def _first_text(found: "Screened", of_cut: Callable[[Any], str]) -> str:
    """The first feature's rule, whether it is a finding, and what ties with it."""
    winner, q = found.winner, f"q = {found.columns['q_value'][0]:.2g}"
    if winner.reason:
        standing = "is a discovery" if winner.is_discovery else "is not a discovery"
        text = f"The first feature, {winner.feature}, {standing} ({q}), and has no cut. "
        text += winner.reason
    else:
        text = of_cut(found)
    if count := len(winner.tied):
        others = "One other feature ties" if count == 1 else f"{count:,} other features tie"
        text += f" {others} with it for first place: {listing(winner.tied, _NAMES_SHOWN)}."
    return text


def _finding(found: "Screening") -> str:
    winner, validated = found.winner, found.winner.validated
    text = f"Best: {winner.rule.naming(found.outcome)}. "
    text += f"Its Youden index is {figure(winner.youden, 2)} on these rows"
    if validated is None:
        return f"{text}, which is optimistic: the rule was not validated."
    youden, sensitivity, specificity = (
        f"{figure(getattr(validated, name), 2)} ({limits_text(validated, name)})"
        for name in ("youden", "sensitivity", "specificity")
    )
    figures = f"{youden}, with sensitivity {sensitivity} and specificity {specificity}"
    return _expectation(text, figures, validated, validated.intervals["youden"][0] > 0)


def _expectation(
    text: str, figures: str, validated: "CrossValidated | ValidatedEffects", beats_chance: bool
) -> str:
    how = f"{validated.n_folds}-fold cross-validation that chose the feature and its cut afresh"
    won = f"This feature won {validated.chosen:.0%} of the folds."
    if beats_chance:
        return f"{text}. On new rows expect {figures}, by {how}. {won}"
    return (
        f"{text}. The feature is a discovery, but these rows are too few to say how well its rule "
        f"does on new ones: {how} gives {figures}. {won}"
    )


def _noise(found: "Screened", effect: str, compared: str | None) -> str:
    """`compared` completes "cannot tell", and is None where there was no cross-validation."""
    text = (
        f"Do not rely on any of these cuts: some feature comes first even in noise. Here it is "
        f"{found.winner.feature} (q = {found.columns['q_value'][0]:.2g}), and chance could explain "
        f"its {effect} on these rows."
    )
    if compared is None:
        return f"{text} It was not validated."
    how = "Cross-validation that chose the feature and its cut afresh"
    return f"{text} {how} cannot tell {compared}."


def effect_limits(found: "ScoredScreening", validated: "ValidatedEffects", name: str) -> str:
    low, high = map(found.terms.number, validated.intervals[name])
    return f"{ci_text(validated.confidence_level)} {low} to {high}"


def _expected_effects(found: "ScoredScreening", validated: "ValidatedEffects") -> str:
    return " and ".join(
        f"{found.terms.number(value)} ({effect_limits(found, validated, name)})"
        for name, value in validated.effects.items()
    )


def _scored_finding(found: "ScoredScreening") -> str:
    winner, validated, terms = found.winner, found.winner.validated, found.terms
    effects = (
        f"{terms.titles[name]} is {terms.number(own)}" for name, own in winner.effects.items()
    )
    rule = winner.rule.naming(found.study.marker.outcome)
    text = f"Best: {rule}. Its {' and its '.join(effects)} on these rows"
    if validated is None:
        return f"{text}, which is optimistic: the rule was not validated."
    is_sure = all(validated.intervals[name][0] > none for name, none in found.no_effect.items())
    return _expectation(text, _expected_effects(found, validated), validated, is_sure)


def _no_scored_finding(found: "ScoredScreening") -> str:
    name, none = next(iter(found.no_effect.items()))
    compared = None
    if validated := found.winner.validated:
        compared = f"that from {none:.3g} ({effect_limits(found, validated, name)})"
    return _noise(found, found.terms.titles[name], compared)


def _no_finding(found: "Screening") -> str:
    compared = None
    if validated := found.winner.validated:
        compared = f"that index from zero ({limits_text(validated, 'youden')})"
    return _noise(found, "Youden index", compared)


def caution_text(columns: Mapping[str, Any], rank: int) -> str:
    """What a feature's rule must say of itself once it is saved, and so parted from the screen."""
    caution = (
        f"Do not rely on this rule. Its feature was not a discovery in the screen of "
        f"{len(columns['feature']):,} that chose it (q = {columns['q_value'][rank]:.2g})."
    )
    return "" if columns["discovery"][rank] else caution


def selection_text(rank: int, n_features: int, is_validated: bool) -> str:
    """How the full analysis of a feature allows for the screen."""
    validated = "A screen validates only its first feature, so these figures are optimistic."
    if is_validated:
        validated = "Validated figures are from folds that chose the feature and cut afresh."
    return (
        f"This feature ranked {rank + 1:,} of {n_features:,} in a screen. Its p-value is adjusted "
        "for that by Benjamini and Hochberg's method, and the intervals of its performance are "
        f"widened for it. {validated}"
    )


def shown_text(found: "Screened", count: int) -> str:
    """Which features a table or a figure of the first `count` holds."""
    discoveries = len(found.discoveries)
    if discoveries > count:
        return f"The first {count:,} of {discoveries:,} discoveries"
    shown = f"The first {count:,} of {found.n_features:,} features"
    if count >= found.n_features:
        shown = "All features"
    counted = {0: "no discovery", 1: "1 discovery"}.get(discoveries, f"{discoveries:,} discoveries")
    return f"{shown}: {counted}"
