"""The JSON envelope of saved rules and models."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from bayescut.core.errors import Argument, InputError
from bayescut.core.output import expanded, whole_file
from bayescut.core.summary import plain
from bayescut.core.types import FilePath

# A rule of version 1 has no grades, grey zone, ordered classes, trial or development.
FORMAT_VERSION = 2


def write_saved(
    path: FilePath, kind: str, content: Mapping[str, Any], inputs: Sequence[FilePath] = ()
) -> None:
    """Save `content` under its `kind`, which tells `load` what to build."""
    document = {"format": "bayescut", "format_version": FORMAT_VERSION, "kind": kind}
    text = json.dumps(document | plain(content), indent=1, allow_nan=False) + "\n"
    with suppress(OSError, ValueError):  # what was loaded may be saved back, as that loses nothing
        if inputs and expanded(path).is_file() and expanded(path).read_text("utf-8") == text:
            inputs = ()
    with whole_file(path, [".json"], inputs) as scratch:
        scratch.write_text(text, encoding="utf-8")


def read_saved(path: FilePath) -> dict[str, Any]:
    """Read a saved file and check its envelope."""
    try:
        document = json.loads(expanded(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"'{path}' is not valid JSON ({error}). Give a file that bayescut saved."
        ) from error
    if not isinstance(document, dict) or document.get("format") != "bayescut":
        raise InputError(
            f"'{path}' is not a saved rule or model. Make one with ", Argument("save"), "."
        )
    version = document.get("format_version")
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"'{path}' has format version {version!r}, and this bayescut reads versions 1 to "
            f"{FORMAT_VERSION}. Upgrade bayescut, or save the file again."
        )
    return document
