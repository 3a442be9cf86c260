"""The command line as a view of the options that the library declares."""

import inspect
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin

from cyclopts import Group, Parameter

from bayescut.core.errors import Argument, InputError
from bayescut.core.options import Function, flag, options_of
from bayescut.io.marks import as_number
from bayescut.io.options import File


def spell(argument: Argument) -> str:
    """A parameter that an error names, as it is typed.

    >>> print(spell(Argument("n_resamples", 0)), spell(Argument("missing", ["not done"])))
    --resamples 0 --missing 'not done'
    """
    return " ".join([flag(argument.name), *map(shlex.quote, typed_values(argument))])


def typed_values(argument: Argument) -> list[str]:
    """The words that follow its flag. A switch has none."""
    value = argument.value
    if value is None or value is True:
        return []
    if isinstance(value, Mapping):
        return [f"{word}={limit}" for word, limit in value.items()]
    return list(map(str, value)) if isinstance(value, list) else [str(value)]


def number_or_text(text: str) -> int | float | str:
    """A value that may be a number, or else a word or a column's name."""
    try:
        return int(text) if re.fullmatch(r"\d{1,9}", text) else float(text)
    except ValueError:
        return text


def _limits(pairs: Sequence[str]) -> dict[str, float]:
    limits: dict[str, float] = {}
    for pair in pairs:
        word, _, text = pair.rpartition("=")
        limit = as_number(text.strip())
        if not word or limit is None or limits.setdefault(word, limit) != limit:
            raise InputError(
                f"--above and --below take a word and its one limit, as in ND=0.5, not {pair!r}."
            )
    return limits


def _refuse_flag(_: Any, given: str | tuple[str, ...] | None) -> None:
    """A cell may start with a hyphen, as -999 and -ve do, but --json is the next option."""
    for cell in (given,) if isinstance(given, str) else given or ():
        if re.match(r"--[a-z]", cell):
            raise ValueError(f"Its value is missing: {cell} is an option.")


InputPath: TypeAlias = Annotated[Path, Parameter(allow_leading_hyphen=True)]
_CELL = Parameter(allow_leading_hyphen=True, validator=_refuse_flag)
Cells: TypeAlias = Annotated[tuple[str, ...], _CELL]
_SEVERAL = Parameter(consume_multiple=1)

# How a parameter is typed, where its type in Python does not say, and what is made of the text.
_TYPES: dict[str, Any] = {
    "rng": int,
    **dict.fromkeys(["grades", "order"], Annotated[tuple[str, ...], _SEVERAL]),
    **dict.fromkeys(["above", "below", "adjust"], Cells),
    **dict.fromkeys(
        ["grey_zone", "sweep_ratios", "sweep_prevalences", "prevalences", "costs"],
        Annotated[tuple[float, ...], _SEVERAL],
    ),
}
_PARSERS: dict[str, Callable[[Any], Any]] = {
    "grey_zone": lambda floors: floors[0] if len(floors) == 1 else floors,
    **dict.fromkeys(["above", "below"], _limits),
    **dict.fromkeys(["cost_fn", "cost_fp", "max_cuts", "bandwidth"], number_or_text),
}


def _typed(own: Field[Any]) -> Any:
    """Numbers, switches, paths and choices keep their type. Anything else is given as text."""
    if own.name in _TYPES:
        return _TYPES[own.name]
    kinds = [kind for kind in get_args(own.type) if kind is not type(None)]
    kind = kinds[0] if len(kinds) == 1 and type(None) in get_args(own.type) else own.type
    if kind in (bool, int, float, Path) or get_origin(kind) is Literal:
        return kind
    return Cells if get_origin(kind) is Sequence else Annotated[str, _CELL]


def with_flags(groups: Mapping[str, Sequence[Any]]) -> Callable[[Function], Function]:
    """Give a command that takes `**options` a flag for each option of each group's classes.

    It is passed only those that were typed, under the library's names.
    """
    added = []
    for order, (title, classes) in enumerate({**groups, "Reading the file": [File]}.items()):
        group = Group(title, sort_key=order)
        for name, own in options_of(*classes).items():
            typed = _typed(own)
            default = getattr(own.default, "name", own.default)
            text = own.metadata["help"] + (" May be repeated." if typed is Cells else "")
            text += "" if default in (None, ()) or default is False else f" Default: {default}."
            view = Parameter(name=flag(name), group=group, help=text)
            kind = inspect.Parameter.KEYWORD_ONLY
            added.append(
                inspect.Parameter(name, kind, default=None, annotation=Annotated[typed, view])
            )

    def decorate(function: Any) -> Any:
        @wraps(function)
        def command(*arguments: Any, **given: Any) -> None:
            function(*arguments, **{k: _PARSERS.get(k, lambda v: v)(v) for k, v in given.items()})

        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        parameters = own + [one for one in added if one.name not in signature.parameters]
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {one.name: one.annotation for one in parameters}
        return command

    return decorate


def take(options: dict[str, Any], *classes: Any) -> dict[str, Any]:
    """Remove the options of these classes from those given, and return them."""
    return {name: options.pop(name) for name in options_of(*classes) if name in options}


def take_file(options: dict[str, Any], path: Path) -> File:
    """The file at `path`, with the reading options among those given."""
    return File(path, **take(options, File))
