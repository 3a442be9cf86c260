"""`bayescut panel`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import bayescut as bc
from bayescut.analyses.panel.options import PanelSettings
from bayescut.analyses.panel.result import MarkerPanel
from bayescut.analyses.screen.options import FeatureOptions
from bayescut.cli.choices import (
    TUNABLE,
    CriterionFlags,
    build_search,
)
from bayescut.cli.labels import take_files
from bayescut.cli.options import Cells, InputPath, take, with_flags
from bayescut.cli.outcomes import TIME_FLAGS, take_outcome
from bayescut.cli.outputs import (
    check_outputs,
    check_plot_options,
    hand_over,
    plot_and_report,
)
from bayescut.core.options import option
from bayescut.io.roles import RowOptions


@dataclass(frozen=True, kw_only=True)
class _PanelOutput:
    """What is written."""

    json: bool = option(False, "Print the result as JSON.")
    plot: Path | None = option(None, "Draw the result in this .png, .svg or .pdf file.")
    plot_kind: Literal["roc", "coefficients", "densities"] | None = option(
        None, "What to draw: roc by default."
    )
    report: Path | None = option(None, "Write a report, as .html.")
    save: Path | None = option(None, "Save the formula and its cut as .json, for `bayescut apply`.")

    def __post_init__(self) -> None:
        check_plot_options(self.plot, self.plot_kind)

    def write(self, result: MarkerPanel) -> None:
        files = plot_and_report(result, self.plot, self.report, kind=self.plot_kind or "roc")
        hand_over(result, self.json, [*files, (self.save, result.save)])


@with_flags(
    {
        "The markers and the rows": [FeatureOptions, RowOptions],
        **TIME_FLAGS,
        "The score, its cut, and how sure they are": [PanelSettings, CriterionFlags],
        "Options of one method": TUNABLE,
        "Output": [_PanelOutput],
    }
)
def panel(file: InputPath, /, *, y: str, x: Cells = (), **options: Any) -> None:
    """Combine markers into one score with a cut, and validate it as a whole.

    Parameters
    ----------
    file
        A table with a column for each marker, or with --labels a row for each.
    y
        The outcome's column, with two labels. With --time and --horizon, the status.
    x
        A marker's column. Repeat it for each. Default: every numeric column.
    """
    output = _PanelOutput(**take(options, _PanelOutput))
    inputs = [file, options.get("labels")]
    check_outputs(inputs, plot=output.plot, report=output.report, save=output.save)
    data, y = take_files(options, file), take_outcome(options, y)
    build_search(options, PanelSettings.method.name)
    output.write(bc.panel(x or data, y, data=data if x else None, **options))
