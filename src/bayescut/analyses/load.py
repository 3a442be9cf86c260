"""Loading a saved rule or model."""

from importlib import import_module
from typing import Any

from bayescut.core.errors import InputError, choose
from bayescut.core.output import expanded
from bayescut.core.saved import read_saved
from bayescut.core.types import FilePath

# The class whose `from_dict` builds each kind. Only the one that a file needs is imported.
_KINDS = {
    "rule": ("rules.rule", "Rule"),
    "panel": ("rules.panel", "PanelRule"),
    "mixture": ("boundaries.models.mixture", "Mixture"),
    "fitted": ("boundaries.models.fitted", "Fitted"),
}


def load(path: FilePath) -> Any:
    """Read a rule or a model that `.save(path)` or `--save` wrote.

    Parameters
    ----------
    path
        The file. It is JSON, and nothing in it is run.

    Returns
    -------
    Rule, PanelRule, Mixture or Fitted
        Whichever was saved.

    Raises
    ------
    InputError
        If the file cannot be read or is damaged, with the cause.

    Examples
    --------
    >>> import tempfile
    >>> import bayescut as bc
    >>> rule = bc.Rule((126,), False, "glucose", positive="diabetic", negative="not diabetic")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rule.save(f"{folder}/rule.json")
    ...     print(bc.load(f"{folder}/rule.json"))
    diabetic if glucose >= 126, otherwise not diabetic
    """
    document = read_saved(path)
    try:
        module, name = choose("kind", document["kind"], _KINDS)
        loaded = getattr(import_module(f"bayescut.{module}"), name).from_dict(document)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = f"it lacks the entry {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"'{path}' is damaged: {cause.rstrip('.')}. Save it again.") from error
    object.__setattr__(loaded, "sources", (expanded(path).absolute(),))
    return loaded
