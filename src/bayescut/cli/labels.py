"""A file of features in rows, beside a file of labels."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from bayescut.cli.options import take_file
from bayescut.display.report.commands import OF_BOTH_FILES
from bayescut.io.options import File


def take_files(options: dict[str, Any], path: Path) -> File:
    """The file at `path`. The reading options about labels go to the file that has them."""
    data = take_file(options, path)
    if "labels" not in options:
        return data
    shared = {name: getattr(data, name) for name in OF_BOTH_FILES}
    options["labels"] = File(options["labels"], **shared)
    return replace(data, ignore=(), classes=(), match_case=False)
