"""The calls that a report gives to reproduce its result."""

import html
import json
import re
import shlex


def _block(tag, page_text):
    found = re.search(f"<{tag}>(.*?)</{tag}>", page_text, re.DOTALL)
    return html.unescape(found[1]) if found else ""


def calls_in(path):
    """A report's Python call and its shell command. One that it lacks is empty."""
    text = path.read_text("utf-8")
    return _block("code", text), _block("kbd", text)


def call_faults(python, shell, wanted, cli, **variables):
    """Run both calls in the current folder, and hold them to the JSON of the result, `wanted`."""
    exec(python, variables)
    found = {"Python": variables["result"].to_dict()}
    if "sweep" in variables:
        found["Python"]["sweep"] = variables["sweep"].to_dict()
    if shell:
        program, *arguments = shlex.split(shell, comments=True)
        outcome = cli(*arguments, "--json")
        if program != "bayescut" or outcome.status:
            return [f"the command fails: {outcome.err}"]
        found["the shell"] = outcome.json()
    wanted, found = json.loads(json.dumps([wanted, found]))
    return [
        f"{where} gives another {key}"
        for where, own in found.items()
        for key in sorted(wanted.keys() | own.keys())
        if own.get(key) != wanted.get(key)
    ]
