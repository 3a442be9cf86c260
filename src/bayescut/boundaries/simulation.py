"""Repeated draws of a mixture, each with its points, Bayes boundary and Bayes error."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bayescut.boundaries.models.esl import Recipe, esl_mixture
from bayescut.boundaries.models.mixture import Mixture
from bayescut.boundaries.models.truth import TrueModel
from bayescut.boundaries.risk.lesson import Lesson, lesson, training_points
from bayescut.boundaries.risk.risk import Risk, as_true_model, bayes_error
from bayescut.boundaries.tracing.boundary import boundary
from bayescut.boundaries.tracing.curves import Boundary
from bayescut.core.errors import Argument, InputError, choose, whole_number
from bayescut.core.limits import MAX_DRAWS, MAX_SAMPLE
from bayescut.core.options import documented, option, options_of, sort_options
from bayescut.core.output import check_folder, check_target
from bayescut.core.parallel import map_blocks
from bayescut.core.seeds import as_seed
from bayescut.core.state import off_screen
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import FilePath, Floats, Seed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FORMATS = {name: name for name in ("png", "svg", "pdf")}


@dataclass(frozen=True, repr=False, eq=False)
class Draw(Result):
    """One simulated data set.

    Attributes
    ----------
    model
        The true model.
    X, y
        The points, and their labels.
    boundary, bayes_error
        The model's Bayes boundary and Bayes error.
    lesson
        The comparison of classifiers, if it was asked for.
    """

    model: TrueModel
    X: Floats
    y: NDArray[Any]
    boundary: Boundary | Any  # on one feature, a LineBoundary
    bayes_error: Risk
    lesson: Lesson | None

    def summary(self) -> Summary:
        return (self.lesson or self.bayes_error).summary()

    def to_dict(self) -> dict[str, Any]:
        edge = self.boundary
        found: dict[str, Any] = {"points": len(self.X)}
        found |= (
            {"curves": len(edge.curves)} if isinstance(edge, Boundary) else {"cuts": [*edge.cuts]}
        )
        return found | {"bayes_error": self.bayes_error.to_dict(), "lesson": plain(self.lesson)}

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the points, the regions and the Bayes boundary."""
        title = f"{self.bayes_error.name} {self.bayes_error.value:.4f}"
        return self.boundary.plot(ax, title=title, label=label or "Bayes boundary")


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """What `simulate` returns.

    Attributes
    ----------
    draws
        The simulated data sets, each a `Draw`.
    seed
        The seed that gives them again.
    """

    draws: tuple[Draw, ...]
    seed: int

    def summary(self) -> Summary:
        first, count = self.draws[0], len(self.draws)
        if count == 1 and first.lesson:
            return replace(first.lesson, seed=self.seed).summary()
        others = [draw.lesson.contenders[1:] if draw.lesson else () for draw in self.draws]
        rows = [
            (str(number), draw.bayes_error.text, *(f"{c.risk.value:.3f}" for c in own))
            for number, (draw, own) in enumerate(zip(self.draws, others, strict=True), 1)
        ]
        header = ("draw", first.bayes_error.name, *(c.name for c in others[0]))
        parts: list[str | Table] = [Table(header, rows)]
        if first.lesson:
            parts.append(f"Each classifier's column holds its {first.lesson.measure}.")
        parts += first.bayes_error.notes
        what = f"{count:,} {'draw' if count == 1 else 'draws'} of {len(first.X):,} points"
        return Summary(f"{what}, from seed {self.seed}", parts)

    def to_dict(self) -> dict[str, Any]:
        return {"seed": self.seed, "draws": [draw.to_dict() for draw in self.draws]}

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the first draw. Each of `draws` has its own `plot`."""
        return self.draws[0].plot(ax, label=label)

    def save(self, folder: FilePath, *, format: str = "png", n_jobs: int | None = None) -> None:
        """Write each draw's figure, points (CSV) and mixture (JSON), and any lesson's figure."""
        first = self.draws[0]
        names = file_names(folder, len(self.draws), format, bool(first.lesson), first.model.sources)
        check_folder(folder, create=True)
        work = list(zip(self.draws, names, strict=True))
        for _ in map_blocks(_write, work, n_jobs=n_jobs, description="Saving the draws"):
            pass


@dataclass(frozen=True, kw_only=True)
class SimulationOptions:
    """What is drawn, apart from the recipe of the mixtures."""

    model: Any = option(
        None, "A true model to draw from, in place of the recipe. The command takes its saved file."
    )
    points: Any = option(
        100,
        "The average number of points in each class. The command also takes a file of points.",
        python="Drawn points follow the priors. With a `model`, they may be given as `(X, y)`.",
    )
    lesson: bool = option(False, "Compare least squares, 1-NN, 15-NN and auto with the Bayes rule.")
    rng: Seed = option(None, "The seed: 0 for the command, and in Python a new one in each call.")
    n_jobs: int | None = option(None, "How many draws run at once; -1 for one on each core.")


@documented(SimulationOptions, Recipe)
def simulate(count: int = 10, *, classes: int | None = None, **options: Any) -> Simulation:
    """Simulate data sets from known models, each with its Bayes boundary and Bayes error.

    Each draw makes a new mixture as `esl_mixture` does, or uses the given `model`, and samples
    points from it. A draw depends only on the seed and on its own number, not on `count` or on the
    number of jobs.

    Parameters
    ----------
    count
        The number of draws.
    classes
        The number of classes, as for `esl_mixture`.
    {options}

    Returns
    -------
    Simulation
        The `draws`. Its `save` writes each one's figure, points and model to a folder.

    Examples
    --------
    Two draws, each with 20 points from each of three classes:

    >>> [len(draw.X) for draw in simulate(2, points=20, classes=3).draws]
    [60, 60]
    """
    chosen, _ = sort_options(options, SimulationOptions, Recipe)
    count, seed = whole_number("count", count, 1, MAX_DRAWS), as_seed(chosen.rng)
    recipe = {name: options[name] for name in options_of(Recipe) if name in options}
    recipe |= {} if classes is None else {"classes": classes}
    if chosen.model is not None and recipe:
        unused = Argument(next(iter(recipe)))
        raise InputError("A given mixture has no use for ", unused, ". Leave that out.")
    example = esl_mixture(**recipe) if chosen.model is None else as_true_model(chosen.model)
    if isinstance(chosen.points, Integral):
        whole_number("points", chosen.points, 1, MAX_SAMPLE // count // len(example.classes))
    elif chosen.model is None or count > 1:
        one = Argument("count", 1)
        raise InputError("Given points need their mixture, and make one draw: give ", one, ".")
    draw = partial(_draw, None if chosen.model is None else example, recipe, chosen)
    streams = np.random.SeedSequence(seed).spawn(count)
    draws = map_blocks(draw, streams, n_jobs=chosen.n_jobs, description="Drawing")
    return Simulation(tuple(draws), seed)


def _draw(
    model: TrueModel | None, recipe: Any, options: SimulationOptions, seed: np.random.SeedSequence
) -> Draw:
    for_centres, for_points, for_risks = seed.generate_state(3, np.uint64).tolist()
    model = model or esl_mixture(for_centres, **recipe)
    X, y = training_points(model, options.points, for_points)
    taught = lesson(model, (X, y), rng=for_risks) if options.lesson else None
    error = taught.bayes.risk if taught else bayes_error(model)
    return Draw(model, X, y, boundary(model, points=(X, y)), error, taught)


def file_names(
    folder: FilePath,
    count: int,
    format: str,
    with_lesson: bool,
    inputs: Iterable[FilePath | None] = (),
) -> list[list[Path]]:
    """Each draw's files, checked: its model, its points, its figure and any lesson's."""
    root, format, inputs = check_folder(folder), choose("format", format, _FORMATS), list(inputs)
    endings = [".json", ".csv", f".{format}", *([f"-lesson.{format}"] if with_lesson else [])]
    digits = max(len(str(whole_number("count", count, 1, MAX_DRAWS))), 2)
    names = [[root / f"draw-{n:0{digits}}{end}" for end in endings] for n in range(1, count + 1)]
    if root.is_dir():
        return [[check_target(path, inputs=inputs) for path in own] for own in names]
    return names


@off_screen()
def _write(work: tuple[Draw, list[Path]]) -> None:
    from bayescut.io.writing import write_table

    draw, (model, points, *figures) = work
    if isinstance(draw.model, Mixture):  # other distributions are code, which no file holds
        draw.model.save(model)
    columns = dict(zip(draw.model.features, draw.X.T, strict=True))
    write_table(columns | {"class" if "label" in columns else "label": draw.y.tolist()}, points)
    for result, path in zip((draw, draw.lesson), figures, strict=False):
        result.plot().figure.save(path)  # type: ignore[union-attr]
