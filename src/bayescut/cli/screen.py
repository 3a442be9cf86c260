"""`bayescut screen`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bayescut as bc
from bayescut.analyses.screen.options import FeatureOptions, ScreenSettings, Sharing
from bayescut.cli.choices import (
    TUNABLE,
    CriterionFlags,
    build_criterion,
    take_methods,
)
from bayescut.cli.labels import take_files
from bayescut.cli.options import Cells, InputPath, take, with_flags
from bayescut.cli.outcomes import OUTCOME_FLAGS, take_outcome
from bayescut.cli.outputs import (
    check_outputs,
    hand_over,
    plot_and_report,
)
from bayescut.cli.printing import note
from bayescut.core.errors import InputError
from bayescut.core.options import option
from bayescut.core.parallel import cluster
from bayescut.io.roles import RowOptions


@dataclass(frozen=True, kw_only=True)
class _ScreenOutput:
    """What is written."""

    out: Path | None = option(None, "Write the whole table, as .csv, .tsv or .parquet.")
    plot: Path | None = option(None, "Draw the ranking, as .png, .svg or .pdf.")
    grid: Path | None = option(None, "Draw the best twelve features, as .png, .svg or .pdf.")
    report: Path | None = option(None, "Write a report, as .html.")
    save: Path | None = option(None, "Write the best rule as .json, for `bayescut apply`.")
    json: bool = option(False, "Print the result as JSON.")

    def check(self, inputs: list[Path | None]) -> None:
        check_outputs(
            inputs, plot=self.plot, grid=self.grid, report=self.report, save=self.save, out=self.out
        )

    def write(self, found: Any) -> None:
        rule, saved = found.winner.rule, self.save if found.has_rule else None
        plot, report = plot_and_report(found, self.plot, self.report)
        grid = self.grid, lambda path: found.plot_top().save(path)
        hand_over(
            found, self.json, [(self.out, found.save), plot, grid, report, (saved, rule.save)]
        )
        if self.save and not saved:
            lack = f"There is no rule to save: {rule.feature} has no cut."
            raise InputError(f"{lack} {found.winner.reason}")
        if saved and rule.caution:
            note(rule.caution)
        if not (self.out or self.json) and found.n_features > 10:
            note("Write the whole table with --out FILE.")


@with_flags(
    {
        "The features and the rows": [FeatureOptions, RowOptions],
        **OUTCOME_FLAGS,
        "What is best, and how sure it is": [ScreenSettings, CriterionFlags],
        "Options of one method": TUNABLE,
        "Output, and sharing the work": [_ScreenOutput, Sharing],
    }
)
def screen(
    file: InputPath, /, *, y: str, x: Cells = (), scheduler: str | None = None, **options: Any
) -> None:
    """Find a cutpoint for each of many features, with false discoveries controlled.

    Parameters
    ----------
    file
        A table with a column for each feature, or with --labels a row for each.
    y
        The column of labels. With --time, the status.
    x
        A feature's column. May be repeated. Default: every numeric column.
    scheduler
        The address of a Dask scheduler, to run on its cluster.
    """
    if scheduler and "n_jobs" in options:
        raise InputError("--jobs has no effect with --scheduler, which uses the whole cluster.")
    output = _ScreenOutput(**take(options, _ScreenOutput))
    output.check([file, options.get("labels")])
    data = take_files(options, file)
    y = take_outcome(options, y)
    build_criterion(options)
    [method] = take_methods(options, [options.get("method", "empirical")])
    if "method" in options:  # else the outcome's own default applies
        options["method"] = method
    with cluster(scheduler):
        found = bc.screen(x or data, y, data=data if x else None, **options)
    output.write(found)
