"""The Python call that reproduces a result, with the command that does the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import bayescut as bc
from bayescut.display.report.commands import command
from bayescut.display.report.page import Code
from bayescut.io.kinds import OutcomeKind
from bayescut.io.options import File


@dataclass(frozen=True)
class Variable:
    """An argument that the page cannot hold, and that the reader supplies under this name.

    One without a `meaning` is an expression that needs nothing of the reader.
    """

    name: str
    meaning: str


_MEANINGS = {"X": "features", "y": "labels", "data": "table", "labels": "table of labels"}
_MEANINGS |= {"saved": "rule"}
# A rule's paths stay private, and a call states its trial's outcome for itself.
_UNSTATED = "sources", "trial"
_PIPED = Variable("path", "a file with the table that was read from standard input")


def call(function: str, arguments: Sequence[Any], options: Mapping[str, Any]) -> Code:
    """Write a call of a public function. Options that are None are left out.

    >>> columns = [Variable("x", "the marker"), [0, 0, 1, 1]]
    >>> print(call("cutpoint", columns, {"method": bc.Kde("sj")}).text)
    import bayescut as bc
    <BLANKLINE>
    # x: the marker
    result = bc.cutpoint(
        x,
        [0, 0, 1, 1],
        method=bc.Kde(bandwidth='sj'),
    )
    """
    variables: list[Variable] = []
    lines = [_code(argument, "argument", variables) for argument in arguments]
    lines += [f"{k}={_code(v, k, variables)}" for k, v in options.items() if v is not None]
    comments = [
        f"# {variable.name}: {variable.meaning}" for variable in variables if variable.meaning
    ]
    opening = ["import bayescut as bc", "", *comments, f"result = bc.{function}("]
    text = "\n".join([*opening, *(f"    {line}," for line in lines), ")"])
    return Code(text, command(function, arguments, options))


def column(given: Any, name: Any, file: File | None, variable: str) -> Any:
    """A file's column as it was `given`, such as "#3". Any other is a variable that holds it."""
    return given if file and given is not ... else Variable(variable, f"the values of {name!r}")


def data(file: File | None) -> File | str | None:
    """A file by its name alone, with its reading options: a report says nothing of folders."""
    if file is None or file.source is None:
        return file
    name = Path(file.path).name
    return name if file == File(file.path) else replace(file, path=name)


def stated(name: str, value: Any) -> Any:
    """An argument that a result kept as a file, as names, or as `...` for what was in memory."""
    if isinstance(value, OutcomeKind):
        roles = {"y": "status"} if "time" in value.columns else {}
        return value.with_columns({k: stated(roles.get(k, k), v) for k, v in value.columns.items()})
    if value is ...:
        return Variable(name, f"the {_MEANINGS.get(name, name)}, as given")
    return data(value) if isinstance(value, File) else value


def _code(value: Any, role: str, variables: list[Variable]) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value

    def inner(item: Any) -> str:
        return _code(item, role, variables)

    if isinstance(value, float) and abs(value) == float("inf"):
        return f"float('{value}')"
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, tuple):
        return f"({inner(value[0])},)" if len(value) == 1 else f"({', '.join(map(inner, value))})"
    if isinstance(value, list):
        return f"[{', '.join(map(inner, value))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inner(k)}: {inner(v)}" for k, v in value.items()) + "}"
    if isinstance(value, File) and not value.source:
        value = replace(value, path=_PIPED)  # type: ignore[arg-type]
    kind = type(value)
    if is_dataclass(value) and getattr(bc, kind.__name__, None) is kind:
        given = (prefix + inner(item) for prefix, item in _given(value))
        return f"bc.{kind.__name__}({', '.join(given)})"
    if not isinstance(value, Variable):
        value = Variable(f"your_{role}", f"the {role} that was given, which is your own code")
    variables.append(value)
    return str(value.name)


def _given(options: Any) -> Iterator[tuple[str, Any]]:
    """The fields that differ from their defaults, each with what precedes it in a call."""
    for field in fields(options):
        value = getattr(options, field.name)
        if field.default is MISSING:
            yield "", value
        elif value != field.default and field.name not in _UNSTATED:
            yield f"{field.name}=", value
