"""The files of a result, as its command's --plot, --report, --save and --json would write them."""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

from bayescut.cli.outputs import save_model
from bayescut.core.errors import InputError
from bayescut.core.summary import printable

# A file's name, the words of its link, and what writes it to a path.
Download: TypeAlias = tuple[str, str, Callable[[Path], object]]


def write_downloads(command: str, shown: Any, folder: Path) -> Iterator[dict[str, Any]]:
    """Write each file that the result has, and after each yield the list so far."""
    result = shown.result if hasattr(shown, "further") else shown
    own, cautions = _own_files(command, result)
    text = json.dumps(shown.to_dict(), allow_nan=False, indent=2) + "\n"
    numbers: Download = "result.json", "All numbers", lambda path: path.write_text(text, "utf-8")
    written: dict[str, str] = {}
    for name, title, write in (*_drawn(result), *own, numbers):
        try:
            write(folder / name)
            written[name] = title
        except InputError as error:
            # Only a failure to write is reported. Some results simply have no figure.
            if isinstance(error.__cause__, OSError):
                cautions.append(f"There is no {name}: {error.__cause__.strerror}.")
        said = [printable(caution) for caution in cautions if caution]
        yield {"files": written, "cautions": said, "progress": None}


def _drawn(result: Any) -> Iterator[Download]:
    from bayescut.display.plots import style

    figure = cache(lambda: result.plot().figure)
    yield "figure.svg", "Figure", lambda path: style.save(figure(), path)
    yield "figure.png", "Figure", lambda path: style.save(figure(), path)
    yield "report.html", "Report", result.report


def _own_files(command: str, result: Any) -> tuple[list[Download], list[str | None]]:
    """The rule and the tables, and what to know before passing the rule on."""
    match command:
        case "cut":
            return list(_of_a_cut(result)), []
        case "screen":
            rule = result.winner.rule
            table: Download = "markers.csv", "Every marker", result.save
            if not rule.cuts:
                return [table], []
            return [("rule.json", "Best rule", rule.save), table], [rule.caution]
        case "panel":
            return [("rule.json", "Rule", result.save)], []
        case "boundary":
            model: Download = "model.json", "Model", partial(save_model, result.model)
            curves: Download = "curves.csv", "Curves", result.boundary.save
            return [model, curves], [result.model.disclosure]
        case "apply":
            return [("classified.csv", "Classified rows", result.save)], []
    return [], []


def _of_a_cut(result: Any) -> Iterator[Download]:
    from bayescut.io.frames import as_frame
    from bayescut.io.writing import write_table

    if zone := getattr(result, "grey_zone", None):
        yield "rule.json", "Rule with the grey zone", zone.rule.save
    elif rule := getattr(result, "rule", None):
        yield "rule.json", "Rule", rule.save
    if columns := getattr(getattr(result, "first", result), "threshold_columns", None):
        yield "cuts.csv", "Every cut", lambda path: write_table(as_frame(columns()), path)
