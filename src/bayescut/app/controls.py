"""A form's controls, made from the options that the library declares."""

from collections.abc import Collection, Sequence
from dataclasses import Field, replace
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal, get_args, get_origin

import bayescut as bc
from bayescut.app.questions import QUESTIONS, Control, ControlKind, Question
from bayescut.app.wording import in_words
from bayescut.core.options import flag, options_of

# No request may name a path, or say how the work is shared out. `labels` is an upload instead.
_NEVER = ("labels", "jobs", "block-size")
_AT = Control("at", "Stated cuts", "lines", "Assess these, and search for none. One on each line.")

# Where an option's type does not say what it takes, or its flag would make a poor title.
_KINDS: dict[str, ControlKind] = {
    **dict.fromkeys(["counts", "weights", "cluster", "by", "time", "entry"], "column"),
    **dict.fromkeys(["reference", "id", "arm"], "column"),
    "treated": "label",
    "order": "order",
    **dict.fromkeys(["adjust", "exclude", "base"], "columns"),
    **dict.fromkeys(["competing", "censored"], "labels"),
    **dict.fromkeys(["above", "below", "grey-zone", "costs", "prevalences"], "lines"),
}
_OF = {"competing": "y", "censored": "y", "order": "y", "treated": "arm", "better": "y"}
_OF |= dict.fromkeys(["header-row", "footer-rows"], "sheet")
_TITLES = {
    "n-groups": "Groups",
    "competing": "Competing events",
    "adjust": "Adjust for",
    "treated": "Treated arm",
    "continuous": "The outcome is a measurement",
    "better": "Better values",
    "missing": "Missing-value codes",
    "ignore": "Labels to leave out",
    "classes": "Labels to keep",
    "above": "Above a limit",
    "below": "Below a limit",
    "decimal": "Decimal mark",
    "cost-fn": "Cost of a miss",
    "cost-fp": "Cost of a false alarm",
    "max-cuts": "Most cuts",
    "max-markers": "Most markers",
    "min-share": "Smallest group (proportion)",
    "by": "Subgroups",
    "fdr": "False discovery rate",
    "id": "Sample names",
    "log": "Logarithms",
}
# The declared help of these lists what the control does, or speaks of a shell's quotes.
_HELP = {
    "order": "For stages. 1 is the least severe, and labels with one number are merged.",
    "continuous": "",
    "treated": "The other is the control.",
    "arm": "In a trial, the column with each row's treatment.",
    "time": "For a time to an event. The outcome is then the status.",
    "better": "Of a measured outcome in a trial: lower for pain, say.",
    "method": "How it is estimated.",
    "criterion": "What makes one cut better than another. Costs are for bayes.",
    "floor": "Such as sensitivity>=0.9 or fpr<=0.01. One on each line.",
}


@cache
def reading_controls() -> list[Control]:
    return [_control(own) for own in options_of(bc.File).values()]


@cache
def controls_of(name: str) -> tuple[list[Control], list[Control]]:
    """A question's main controls, and its further ones."""
    question = QUESTIONS[name]
    classes, idle, methods = _declared(question)
    made = [_control(own, methods) for key, own in options_of(*classes).items() if key not in idle]
    if question.command == "cut":
        made.append(_AT)
    further = {own.name: own for own in made}
    for left_out in (*_NEVER, "positive", *(own[2:] for own in question.fixed)):
        further.pop(left_out, None)
    main = [_with_help(own, further.pop(own.name, own)) for own in question.main]
    titles = {own.name: own.title for own in (*main, *further.values())}
    return main, [replace(own, help=in_words(own.help, titles)) for own in further.values()]


def _with_help(control: Control, declared: Control) -> Control:
    return replace(control, help=control.help or declared.help)


def _declared(question: Question) -> tuple[list[Any], Collection[str], Sequence[str]]:
    """The classes of options, those of them that have no effect here, and the methods."""
    from bayescut.analyses.kinds import KINDS, TWO_CLASSES

    classes = [resolve_name(f"bayescut.{name}") for name in question.options]
    if question.command == "boundary":
        return classes, (), list(resolve_name("bayescut.boundaries.fitting.fit:METHODS"))
    if not question.outcome:
        return classes, (), list(TWO_CLASSES.methods)
    outcome = getattr(bc, question.outcome)
    kind = KINDS[outcome]
    widest = TWO_CLASSES if question.outcome == "Survival" else kind  # as it is at a horizon
    return [outcome, *kind.options, *classes], widest.idle, list(widest.methods)


def _control(own: Field[Any], methods: Sequence[str] = ()) -> Control:
    name, types = flag(own.name)[2:], (own.type, *get_args(own.type))
    choices = _choices(name, types, methods)
    is_list = any(get_origin(kind) is Sequence for kind in types)
    plain: ControlKind = "switch" if own.type is bool else "lines" if is_list else "text"
    kind = _KINDS.get(name, "choice" if choices else plain)
    text = own.metadata["help"] + (" One on each line." if kind == "lines" else "")
    default = getattr(own.default, "name", own.default)
    return Control(
        name,
        _TITLES.get(name, name.replace("-", " ").capitalize()),
        kind,
        _HELP.get(name, text) if (name, kind) != ("floor", "text") else text,
        of=_OF.get(name, ""),
        default="" if default in (None, ()) or default is False else str(default),
        choices=choices,
    )


def _choices(name: str, types: Sequence[Any], methods: Sequence[str]) -> Sequence[str]:
    if name == "criterion":
        return list(bc.CRITERIA)
    if name == "max-cuts":  # a number, or a word
        return ()
    literal = [value for kind in types if get_origin(kind) is Literal for value in get_args(kind)]
    return methods if name == "method" else [".", ","] if name == "decimal" else literal
