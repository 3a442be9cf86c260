"""Printing a result."""

import json
import sys
from collections.abc import Callable
from contextvars import ContextVar

from bayescut.core.summary import Result, printable

# Given the result in place of standard output, where a command is run for the app.
receiver: ContextVar[Callable[[Result], None] | None] = ContextVar("receiver", default=None)


def show(result: Result, as_json: bool) -> None:
    """Print the summary, or strict JSON and nothing else, on standard output."""
    if receive := receiver.get():
        receive(result)
        return
    print(json.dumps(result.to_dict(), allow_nan=False, indent=2) if as_json else result)


def note(text: str) -> None:
    """Say something beside the result, on standard error."""
    if not receiver.get():
        print(printable(text), file=sys.stderr)
