"""The shell command that does what a Python call does."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import bayescut as bc
from bayescut.core.options import flag, options_of
from bayescut.core.summary import printable
from bayescut.io.options import File
from bayescut.io.roles import COSTS
from bayescut.io.survival import Survival
from bayescut.outcomes.binary.bounds import Bound
from bayescut.outcomes.binary.criteria import FBeta
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.methods.catalogue import METHODS

# Each function's command, and the options that its positional arguments become.
_COMMANDS = {
    "cutpoint": ("cut", "x", "y"),
    "assess": ("cut", "at", "x", "y"),
    "compare": ("compare", "x", "y"),
    "compare_markers": ("markers", "x", "y"),
    "sample_size": ("sample-size", "x", "y"),
    "screen": ("screen", "x", "y"),
    "panel": ("panel", "x", "y"),
    "apply": ("apply", "saved", "data"),
    "boundary": ("boundary",),
    "fit_boundary": ("boundary", "x", "y"),
}
_AFTER_ONE_FLAG = (
    "grey_zone",
    "window",
    "sweep_ratios",
    "sweep_prevalences",
    "prevalences",
    "costs",
)
# The reading flags that also apply to a second file, of labels.
OF_BOTH_FILES = ("ignore", "missing", "classes", "match_case", "decimal")


class _PythonOnlyError(Exception):
    """The command line has no way to give this value."""


def command(function: str, arguments: Sequence[Any], options: Mapping[str, Any]) -> str:
    """The command, or nothing where the call has what only Python can give, such as an array.

    >>> print(command("cutpoint", ["CRP", "ill"], {"data": "a b.csv", "criterion": FBeta(2)}))
    bayescut cut 'a b.csv' --x CRP --y ill --beta 2
    """
    name, *roles = _COMMANDS.get(function, ("",))
    if not name or len(roles) != len(arguments):
        return ""
    given = dict(zip(roles, arguments, strict=True)) | dict(options)
    file = given.pop("data", None) or given.pop("x")
    file = File(file) if isinstance(file, str) else file
    saved = [given.pop("saved")] if "saved" in given else []
    if not isinstance(file, File) or not all(isinstance(own, str) for own in saved):
        return ""
    saved = [f"./{own}" if own.startswith("-") else own for own in saved]
    try:
        words = [word for pair in (_changed(file) | given).items() for word in _words(*pair)]
    except _PythonOnlyError:
        return ""
    if given.get("labels") and _changed(file).keys() & OF_BOTH_FILES:
        return ""  # these flags would bear on the labels' file too
    path = str(file.path)
    path = f"./{path}" if file.source and path.startswith("-") else path
    text = shlex.join(["bayescut", name, *saved, path, *words])
    if text != printable(text):
        return ""
    return text if file.source else f"# Give it the same table on standard input.\n{text}"


def _changed(options: Any) -> dict[str, Any]:
    """The declared options of an object that are not at their defaults."""
    declared = options_of(options.__class__).items()
    values = ((own, getattr(options, name)) for name, own in declared)
    return {own.name: value for own, value in values if value != own.default}


def _words(name: str, value: Any) -> Iterator[str]:
    """The flags that give one option of the library."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None:
        return
    if name in ("match_case", "continuous", "ranks", "sweep", "bands"):
        yield flag(name)
    elif name == "order":
        yield from (flag(name), *map(_class_word, value))
    elif name in _AFTER_ONE_FLAG:
        yield from (flag(name), *map(str, _flat(value)))
    elif name == "methods" and len({getattr(own, "name", own) for own in value}) == len(value):
        yield from _words("method", value)
    elif isinstance(value, list | tuple) and name != "methods":
        yield from (word for item in value for word in _words(name, item))
    elif isinstance(value, Mapping):
        yield from _words(name, [f"{key}={item}" for key, item in value.items()])
    elif isinstance(value, str | int | float) and _reads_back(name, value):
        text = "tab" if (name, value) == ("separator", "\t") else str(value)
        yield from [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    else:
        yield from (word for pair in _as_options(name, value) for word in _words(*pair))


def _as_options(name: str, value: Any) -> list[tuple[str, Any]]:
    """The options of the command line that make an object."""
    if isinstance(value, Survival):
        columns = [("y", value.status), ("time", value.time), ("event", value.event)]
        return [*columns, *_changed(value).items()]
    if isinstance(value, bc.Ordered):
        return [("y", value.y), ("order", value.order)]
    if isinstance(value, bc.Continuous):
        return [("y", value.y), ("continuous", True), *_changed(value).items()]
    if isinstance(value, bc.Benefit):
        return [("y", value.outcome), ("arm", value.arm), *_changed(value).items()]
    if isinstance(value, FBeta):
        return [("beta", value.beta)]
    if isinstance(value, Bound):
        return _floors(value)
    if isinstance(value, Method) and type(METHODS.get(value.name)) is type(value):
        return [("method", value.name), *_changed(value).items()]
    if isinstance(value, bc.Knn) and value.standardize:
        return [("method", "knn"), ("k", value.k)]
    if isinstance(value, File) and value == File(value.path):
        return [(name, Path(value.path).name)]
    raise _PythonOnlyError


def _class_word(entry: Any) -> str:
    """An ordered class, with any merged labels joined by commas."""
    labels = list(map(str, _flat(entry)))
    if labels[0].startswith("-") or (len(labels) > 1 and any("," in own for own in labels)):
        raise _PythonOnlyError
    return ",".join(labels)


def _floors(criterion: Any) -> list[tuple[str, Any]]:
    """Nested floors, from the innermost. The command line gives them all one confidence."""
    floors: list[Bound] = []
    while isinstance(criterion, Bound):
        floors, criterion = [criterion, *floors], criterion.best
    if len({floor.confidence for floor in floors}) > 1:
        raise _PythonOnlyError
    texts = [
        f"{own.metric}{own.relation()}{own.value}" + (f"/{own.among}" if own.among else "")
        for own in floors
    ]
    return [("criterion", criterion), ("floor", texts), ("floor_confidence", floors[0].confidence)]


def _reads_back(name: str, value: str | float) -> bool:
    """The command line takes a cost such as "2020" for a number, and not for a column's name."""
    if name in COSTS and isinstance(value, str):
        try:
            float(value)
        except ValueError:
            return True
        return False
    return name != "in_rows" and not str(value).startswith("--")


def _flat(value: Any) -> list[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    is_nested = isinstance(value, list | tuple)
    return [cell for item in value for cell in _flat(item)] if is_nested else [value]
