"""`bayescut cut`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import bayescut as bc
from bayescut.analyses.assess import BandOptions
from bayescut.analyses.binary.decision import checked_thresholds
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.kinds import KINDS, STATED_OPTIONS, TWO_CLASSES, kind_of
from bayescut.analyses.settings import AssessSettings, Further, Grouped, Settings
from bayescut.cli.choices import (
    TUNABLE,
    CriterionFlags,
    build_search,
    refuse_two_class_flags,
)
from bayescut.cli.options import Cells, InputPath, number_or_text, take, take_file, with_flags
from bayescut.cli.outcomes import KIND_FLAGS, OUTCOME_FLAGS, take_outcome
from bayescut.cli.outputs import (
    OutputFile,
    check_outputs,
    check_plot_options,
    hand_over,
)
from bayescut.core.errors import InputError, between, choose
from bayescut.core.options import flag, option, options_of
from bayescut.core.output import whole_file
from bayescut.core.summary import Result, Summary, plain
from bayescut.io.frames import as_frame
from bayescut.io.roles import RowOptions


@dataclass(frozen=True, kw_only=True)
class _SweepFlags:
    """What Python gives to `sweep`."""

    sweep: bool = option(False, "Show how the Bayes cut moves with the costs and the prevalence.")
    sweep_ratios: Sequence[float] = option(
        (), "For --sweep: the costs of a miss, each as a multiple of the cost of a false alarm."
    )
    sweep_prevalences: Sequence[float] = option((), "For --sweep: the prevalences.")

    def __post_init__(self) -> None:
        for name, most in (("sweep_ratios", float("inf")), ("sweep_prevalences", 1)):
            for value in getattr(self, name):
                between(f"Each of {flag(name)}", value, 0, most)
                if not self.sweep:
                    raise InputError(f"{flag(name)} has no effect without --sweep. Give both.")

    def added_to(self, result: Cutpoint) -> Cutpoint:
        if not self.sweep:
            return result
        given = {"cost_ratios": self.sweep_ratios, "prevalences": self.sweep_prevalences}
        return replace(result, sweep=bc.sweep(result, **{k: v for k, v in given.items() if v}))


@dataclass(frozen=True, kw_only=True)
class _WorthFlags:
    """What Python asks of a result by `decision_curve` and `calibration`."""

    decision_curve: bool = option(
        False, "Show the net benefit of the rule and of the marker, beside treating all and none."
    )
    treat_at: Sequence[str] = option(
        (), "For --decision-curve: a probability at which you would treat, such as 0.1."
    )
    calibration: bool = option(False, "Check the fitted probabilities on held-out rows.")

    def __post_init__(self) -> None:
        if self.treat_at and not self.decision_curve:
            raise InputError("--treat-at has no effect without --decision-curve. Give both.")
        if self.treat_at:
            checked_thresholds(self._thresholds)

    @property
    def _thresholds(self) -> Any:
        return list(map(number_or_text, self.treat_at)) or None

    def of(self, result: Cutpoint) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self.decision_curve:
            found["decision_curve"] = result.decision_curve(self._thresholds)
        return found | ({"calibration": result.calibration()} if self.calibration else {})


@dataclass(frozen=True, repr=False, eq=False)
class _WithFurther(Result):
    """A result, followed by further ones under their names in JSON."""

    result: Result
    further: Mapping[str, Result]

    def summary(self) -> Summary:
        first, *others = (own.summary() for own in (self.result, *self.further.values()))
        added = [part for own in others for part in (own.headline, *own.parts)]
        return Summary(first.headline, [*first.parts, *added])

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {name: own.to_dict() for name, own in self.further.items()}


@dataclass(frozen=True, kw_only=True)
class _Output:
    """What is written."""

    json: bool = option(False, "Print the result as JSON.")
    plot: Path | None = option(None, "Draw the result in this .png, .svg or .pdf file.")
    plot_kind: str | None = option(
        None,
        "What to draw, by default the first of its list. "
        + " ".join(f"For {kind.name}: {', '.join(kind.plots)}." for kind in KINDS.values()),
    )
    plot_scale: Literal["linear", "log"] | None = option(
        None, "The scale of the marker's axis. By default log only for a very skewed marker."
    )
    report: Path | None = option(None, "Write a report, as .html.")
    table: Path | None = option(
        None,
        "Write the counts and metrics at every cut, with intervals, as .csv, .tsv, .parquet or "
        ".json.",
    )
    save: Path | None = option(
        None,
        "Save the rule in this .json file, for `bayescut apply`. With --grey-zone, the rule with "
        "the grey zone is saved.",
    )

    def check(self, source: Path | None, options: dict[str, Any], is_stated: bool) -> None:
        check_plot_options(self.plot, self.plot_kind, self.plot_scale)
        is_resampled = not is_stated and options.get("n_resamples") != 0
        for kind, is_there, fix in (
            ("grey-zone", "grey_zone" in options, "--grey-zone, such as --grey-zone 0.9"),
            ("subgroups", "by" in options, "--by COLUMN"),
            ("sweep", "sweep" in options, "--sweep"),
            ("resamples", is_resampled, "resamples: leave out --at and --resamples 0"),
        ):
            if self.plot_kind == kind and not is_there:
                raise InputError(f"--plot-kind {kind} needs {fix}.")
        if self.plot_scale and self.plot_kind in ("sweep", "decision"):
            raise InputError(
                f"--plot-scale has no effect on the plot '{self.plot_kind}'. Leave it out."
            )
        if options.get("bands"):
            if not is_stated:
                raise InputError("--bands needs stated cuts, such as --at 100 --at 126.")
            for name in ("plot_kind", "plot_scale", "save", *options_of(_WorthFlags)):
                if (vars(self) | options).get(name):
                    raise InputError(f"{flag(name)} has no effect with --bands. Leave it out.")
        check_outputs(
            [source], plot=self.plot, report=self.report, table=self.table, save=self.save
        )

    def write(self, result: Any, further: Mapping[str, Any]) -> None:
        ruled = getattr(result, "grey_zone", None) or result
        files: list[OutputFile] = [
            (self.plot, lambda path: self._drawn(result, further).figure.save(path)),
            (self.report, result.report),
            (self.table, partial(_write_thresholds, getattr(result, "first", result))),
            (self.save, lambda path: ruled.rule.save(path)),  # ordered bands have no rule
        ]
        hand_over(_WithFurther(result, further), self.json, files)

    def _drawn(self, result: Any, further: Mapping[str, Any]) -> Any:
        if self.plot_kind == "sweep":
            return result.sweep.plot()
        if self.plot_kind == "decision" and "decision_curve" in further:
            return further["decision_curve"].plot()
        given = {"kind": self.plot_kind, "scale": self.plot_scale}
        return result.plot(**{name: value for name, value in given.items() if value})


def _write_thresholds(result: Cutpoint, path: Path) -> None:
    """As JSON the table is a list for each column."""
    from bayescut.io.writing import write_table

    columns = result.threshold_columns()
    if path.suffix.lower() != ".json":
        write_table(as_frame(columns), path)
        return
    with whole_file(path) as scratch:
        scratch.write_text(json.dumps(plain(columns), allow_nan=False) + "\n", "utf-8")


@with_flags(
    {
        "The rows": [RowOptions],
        **OUTCOME_FLAGS,
        "What is best, and how sure it is": [Settings, CriterionFlags],
        **KIND_FLAGS,
        "Further analyses": [Further, BandOptions, _WorthFlags, _SweepFlags],
        "Options of one method": TUNABLE,
        "Output": [_Output],
    }
)
def cut(file: InputPath, /, *, x: str, y: str, at: Cells = (), **options: Any) -> None:
    """Find the cutpoint of a marker, with its interval and validated performance.

    Parameters
    ----------
    file
        CSV, TSV, Excel, Parquet, SPSS, Stata or SAS, or - for standard input.
    x
        The marker's column.
    y
        The outcome's column, with two labels. With --time, the status.
    at
        Assess this stated cut (a number or a grade), with exact intervals, and search for none.
        May be repeated.
    """
    data, output = take_file(options, file), _Output(**take(options, _Output))
    output.check(data.source, options, is_stated=bool(at))
    y = take_outcome(options, y)
    if output.plot_kind:
        choose("kind of plot", output.plot_kind, dict.fromkeys(kind_of(y).plots))
    refuse_two_class_flags(y, options, _SweepFlags, _WorthFlags)
    worth = _WorthFlags(**take(options, _WorthFlags))
    if output.table and kind_of(y) is not TWO_CLASSES:
        kind_of(y).refuse("table")
    if at:
        known = options_of(RowOptions, AssessSettings, Grouped, BandOptions, *STATED_OPTIONS)
        if unused := [flag(name) for name in options if name not in known]:
            raise InputError(
                f"--at states the cut, so {' and '.join(unused)} can have no effect. Leave that "
                "out, or leave out --at to search for a cut."
            )
        result = bc.assess(list(map(number_or_text, at)), x, y, data=data, **options)
        output.write(result, worth.of(result))
        return
    sweep = _SweepFlags(**take(options, _SweepFlags))
    build_search(options, Settings.method.name)
    result = bc.cutpoint(x, y, data=data, **options)
    output.write(sweep.added_to(result), worth.of(result))
