"""The commands, and how every one of them ends."""

import errno
import gc
import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Parameter

from bayescut import __version__
from bayescut.core.errors import InputError
from bayescut.core.state import off_screen
from bayescut.core.summary import printable

# Each is the function of that name in the module of that name, loaded only when it runs. Its
# help opens with this text, and lists the parameters of its docstring.
_COMMANDS = {
    "demo": "Print and draw a cutpoint and a Bayes boundary, from made-up data.",
    "cut": "Find the cutpoint of a marker, with its interval and validated performance.",
    "compare": "Find the cutpoint by each method, side by side.",
    "markers": "Compare markers on the same rows: cuts, and paired differences in AUC and more.",
    "panel": "Combine markers into one score with a cut, and validate it as a whole.",
    "apply": "Classify new rows with a saved rule, panel or model, and validate it on them.\n\n"
    "The table gains a column of predicted classes, and goes to --out. With none of --out, --y and "
    "--json, it goes to standard output.",
    "screen": "Find a cutpoint for each of many features, with false discoveries controlled.",
    "sample-size": "Find how many cases and controls a study needs.",
    "boundary": "Fit a classifier to points and trace its boundary.\n\n"
    "Prints the cross-validated error and the Bayes error, and finds the band in which the "
    "predicted class is unsure.",
    "simulate": "Draw Gaussian mixtures with their Bayes boundaries.\n\n"
    "By the recipe of The Elements of Statistical Learning, 10 blue centres come from N((1, 0), I) "
    "and 10 orange ones from N((0, 1), I). Each point picks a centre and adds N(0, I/5).",
}

app = App(
    name="bayescut",
    help="Find where classes divide, and how sure that is.",
    version=__version__,
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
)
_APP = "Open bayescut in a browser, served from this computer with no network."
app.command("bayescut.app.command:app", name="app", help=_APP, sort_key=-1)
for order, (name, purpose) in enumerate(_COMMANDS.items()):
    home = name.replace("-", "_")
    app.command(f"bayescut.cli.{home}:{home}", name=name, help=purpose, sort_key=order)


@off_screen()
def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (InputError, CycloptsError) as error:
        from bayescut.cli.options import spell

        message = error.spelled(spell) if isinstance(error, InputError) else str(error)
        lines = map(printable, message.split("\n"))
        print("bayescut:", "\n".join(lines), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def main() -> None:
    # Searching the libraries' objects for garbage, as they load and at exit, takes up to 0.4 s.
    gc.set_threshold(100_000)
    # Idle OpenBLAS threads spin for 2^n cycles, by default a tenth of a second that polars needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    if isinstance(sys.stdout, TextIOWrapper):  # a label may hold what the terminal cannot encode
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = run(sys.argv[1:])
        print(end="", flush=True)
    except OSError as error:
        # Python would try again to write what is left, as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        status = 0  # a reader that closed its pipe, such as head, has all that it wants
        if not _is_closed_pipe(error):
            print("bayescut:", printable(error), file=sys.stderr)
            status = 2
    gc.freeze()
    sys.exit(status)


def _is_closed_pipe(error: OSError) -> bool:
    """Windows may report one as an invalid argument. A bad path would have a `filename`."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or is_invalid
