"""`bayescut simulate`."""

import re
from pathlib import Path
from typing import Any, Literal

import bayescut as bc
from bayescut.boundaries import simulation
from bayescut.boundaries.models.arrays import label_array
from bayescut.boundaries.models.esl import Recipe
from bayescut.cli.options import take, with_flags
from bayescut.cli.printing import note, show
from bayescut.core.errors import InputError, between, listing
from bayescut.core.parallel import cluster
from bayescut.core.summary import counted
from bayescut.io.inputs import load_points
from bayescut.io.options import File
from bayescut.io.records import Points
from bayescut.io.tables import open_table


@with_flags({"Drawing": [Recipe, simulation.SimulationOptions]})
def simulate(
    *,
    out: Path,
    count: int | None = None,
    x: tuple[str, ...] = (),
    y: str | None = None,
    format: Literal["png", "svg", "pdf"] = "png",
    json: bool = False,
    scheduler: str | None = None,
    **options: Any,
) -> None:
    """Draw Gaussian mixtures with their Bayes boundaries.

    Parameters
    ----------
    out
        The folder for each draw's figure, points and model.
    count
        How many draws. By default 10, or 1 with --lesson or a file of points.
    x
        A feature's column, given twice, where a file has more than three columns.
    y
        The labels' column, if it is not "label" or the last.
    format
        The figures' format. Default: png.
    json
        Print the result as JSON.
    scheduler
        The address of a Dask scheduler to compute the draws on. Files are still written here.
    """
    reading, files = take(options, File), _sort_files(options)
    classes, lesson = reading.get("classes", ()), options.get("lesson", False)
    if not files and (x or y or reading.keys() - {"classes"}):
        raise InputError("Columns and reading options need a file: give --centres or --points one.")
    if classes and not files:
        options["classes"] = int(classes[-1]) if classes[-1].isdecimal() else classes[-1]
    if count is None:
        count = 1 if lesson or "points" in files else 10
    tables = {role: File(path, **reading) for role, path in files.items()}
    inputs = [options.get("model"), *(file.source for file in tables.values())]
    simulation.file_names(out, count, format, lesson, inputs)

    if "model" in options:
        options["model"] = bc.load(options["model"])
    elif "centres" in files:
        given = _read(tables["centres"], x, y)
        options["model"] = _around(given, options.pop("variance", Recipe.variance))
        del options["centres"]
        if set(classes) - set(map(str, given.classes)):
            raise InputError("A file of centres has its own classes. Leave out --classes.")
    if "points" in files:
        if "model" not in options:
            raise InputError("A file of points needs its mixture: add --centres FILE or --model.")
        given = _read(tables["points"], x, y)
        columns = dict(zip(given.features, given.values.T, strict=True))
        options["points"] = columns, label_array(given.classes)[given.codes]
    with cluster(scheduler):
        result = simulation.simulate(count, **{"rng": 0} | options)
    result.save(out, format=format, n_jobs=None if scheduler else options.get("n_jobs"))
    show(result, json)
    note(f"Saved {counted(count, 'draw')} in {out}.")


def _sort_files(options: dict[str, Any]) -> dict[str, Path]:
    """--centres and --points take a count or a file. Convert the counts, and return the files."""
    texts: dict[str, str] = {k: options[k] for k in ("centres", "points") if k in options}
    numbers = {role: int(text) for role, text in texts.items() if re.fullmatch(r"-?\d{1,18}", text)}
    options.update(numbers)
    return {role: Path(text) for role, text in texts.items() if role not in numbers}


def _read(file: File, x: tuple[str, ...], y: str | None) -> Points:
    table = open_table(file, [*x, y])
    named = [name for name in table.names if name.strip()]
    y = y or ("label" if table.has("label") else "".join(named[-1:]))
    features = list(x) or [name for name in named if table.index(name) != table.index(y)]
    if not x and len(features) > 2 and table.has("x1") and table.has("x2") and not table.has("x3"):
        features = ["x1", "x2"]
        note(f"{file}: only the columns {listing([*features, y])} are used.")
    if len(features) != 2:
        raise InputError(
            f"{file} must give two features and a label, but its columns are {listing(named)}. "
            "Name them: --x COLUMN --x COLUMN --y COLUMN."
        )
    points = load_points(features, y, data=table)
    note(" ".join([f"{file}: {points.rows}", *points.notes]))
    return points


def _around(centres: Points, variance: float) -> Any:
    if any(reason.startswith(("missing", "infinite")) for reason in centres.rows.dropped):
        raise InputError(
            "A centre is incomplete, and leaving it out would change the mixture. Mend it."
        )
    labels = [centres.classes[code] for code in centres.codes]
    variance = between("variance", variance)
    return bc.Mixture(centres.values, variance, labels, features=centres.features)
