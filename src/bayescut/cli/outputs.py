"""The files that a command writes: checked before its work, and written after it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from warnings import catch_warnings

from bayescut.cli.printing import note, show
from bayescut.core.errors import InputError
from bayescut.core.output import check_target
from bayescut.core.summary import Result
from bayescut.core.types import FilePath

# A file, which is None if it was not asked for, and what writes it.
OutputFile: TypeAlias = tuple[Path | None, Callable[[Path], object]]


def check_outputs(inputs: Sequence[FilePath | None], **targets: Path | None) -> None:
    """Refuse a file that cannot or must not be written. Each is given under its flag's name."""
    taken: dict[Path, str] = {}
    for name, path in targets.items():
        if path is None:
            continue
        target = check_target(path, _suffixes(name), inputs).resolve()
        if (other := taken.setdefault(target, name)) != name:
            raise InputError(f"--{other} and --{name} name the same file. Give each its own file.")


def _suffixes(name: str) -> Sequence[str]:
    """Matplotlib and polars are slow to load, so each waits for a file that needs it."""
    if name == "save":
        return [".json"]
    if name in ("plot", "grid"):
        from bayescut.display.plots.style import FORMATS

        return FORMATS
    if name == "report":
        from bayescut.display.report.page import REPORT_SUFFIXES

        return REPORT_SUFFIXES
    if name == "curves":
        from bayescut.boundaries.tracing.curves import CURVE_SUFFIXES

        return CURVE_SUFFIXES
    from bayescut.io.writing import TABLE_SUFFIXES

    return {"out": TABLE_SUFFIXES, "table": (*TABLE_SUFFIXES, ".json")}[name]


def check_plot_options(plot: Path | None, kind: str | None, scale: str | None = None) -> None:
    if not plot and (kind or scale):
        name = "--plot-kind" if kind else "--plot-scale"
        raise InputError(f"{name} has no effect without --plot FILE. Give both.")


def plot_and_report(
    result: Any, plot: Path | None, report: Path | None, **drawing: Any
) -> list[OutputFile]:
    """The two files that every result has. `drawing` has the options of its `plot`."""
    return [
        (plot, lambda path: result.plot(**drawing).figure.save(path)),
        (report, result.report),
    ]


def save_model(model: Any, path: Path) -> None:
    """Save a model without the warning that it holds rows: the caller shows its `disclosure`."""
    with catch_warnings(action="ignore", category=UserWarning):
        model.save(path)


def hand_over(result: Result, as_json: bool, files: Iterable[OutputFile]) -> None:
    """Write the files first, so that a reader who closes the pipe early still gets them."""
    asked = [(path, write) for path, write in files if path]
    for path, write in asked:
        write(path)
    show(result, as_json)
    for path, _ in asked:
        note(f"Wrote {path}")
