"""`bayescut app`."""

from pathlib import Path

from bayescut.app.server import serve
from bayescut.core.errors import whole_number


def app(file: Path | None = None, /, *, port: int = 0, no_browser: bool = False) -> None:
    """Open bayescut in a browser, served from this computer with no network.

    Parameters
    ----------
    file
        A table to start with: CSV, TSV, Excel, Parquet, SPSS, Stata or SAS.
    port
        The port on 127.0.0.1. By default, any free one.
    no_browser
        Only print the address.
    """
    if file:
        from bayescut.core.output import expanded

        file = expanded(file)
    serve(file, whole_number("port", port, 0, 65535), not no_browser)
